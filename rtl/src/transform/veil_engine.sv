// Runs one phase on a polynomial, in place. The polynomial lies in rows of `Lanes` values.
//
// A transform makes a pass for each stage, and takes two rows a cycle. While a stage's stride is a
// row or more, lane i pairs the rows' values i. From there on it works on neighbouring rows, and
// shuffles them as it writes, which brings the next stage's pairs to the same lanes. The last
// shuffle restores the order. The inverse undoes all this, but for stage 0: veil_pad_reader does
// that one. Neither divides by N. A product takes one row a cycle, and one of the factor.
module veil_engine
  import veil_pkg::*;
#(
    parameter  int          LogN    = 15,
    parameter  int          K       = 30,
    parameter  logic [63:0] Root    = 64'd15589,
    parameter  int          Lanes   = 8,
    localparam int          RowBits = LogN - $clog2(Lanes)
) (
    input  logic   clk_i,
    input  logic   run_i,
    input  logic   wipe_i,
    input  logic   start_i,
    input  phase_e phase_i,  // holds from `start_i` to `done_o`
    output logic   done_o,

    output logic                            read_o,
    output logic [        1:0][RowBits-1:0] read_rows_o,
    input  logic [2*Lanes-1:0][      K-1:0] read_data_i,

    output logic                      factor_read_o,
    output logic [RowBits-1:0]        factor_row_o,
    input  logic [  Lanes-1:0][K-1:0] factor_i,

    output logic [        1:0]              write_o,
    output logic [        1:0][RowBits-1:0] write_rows_o,
    output logic [2*Lanes-1:0][      K-1:0] write_data_o   // a cycle after the rest
);

  localparam int LaneBits = $clog2(Lanes);
  localparam int PairBits = RowBits - 1;

  // Twiddles take longest, so each read starts this much later than they do.
  localparam int Lead = twiddle_latency(K) + 1 - (StoreLatency + 1 + AdderLatency);

  // Passes follow each other with no gap. A row is next read a quarter of the rows later at the
  // soonest, and must be back in its store by then.
  if (2 ** RowBits / 4 <= StoreLatency + butterfly_latency(K) + 2) begin : g_too_few_rows
    $error("The ring is too small for so many lanes.");
  end

  typedef struct packed {
    logic                    valid;
    logic                    last;
    logic                    shuffled;
    logic [1:0][RowBits-1:0] rows;
  } step_t;

  logic en_q, active_q, busy_q;
  logic forward, inverse, multiply_q;
  phase_e phase_q;

  // In stage s, the low LogN − 1 − s bits of `stride_q` are set: it is the stride less one.
  logic [LogN-2:0] stride_q;
  logic [$clog2(LogN)-1:0] stride_bits_q;
  logic [RowBits-1:0] count_q;
  logic [PairBits-1:0] pair, below;
  logic pass_ends, last;

  assign {inverse, forward} = phase_q;

  assign pair = count_q[PairBits-1:0];
  assign below = stride_q[LogN-2:LaneBits];
  assign pass_ends = &pair && (count_q[PairBits] || !multiply_q);
  assign last = pass_ends && (multiply_q || (forward ? !stride_q[0] : stride_q[LogN-3]));

  always_ff @(posedge clk_i) begin
    if (!run_i) begin
      active_q <= 1'b0;
      busy_q   <= 1'b0;
    end else begin
      active_q <= start_i || (active_q && !last);
      busy_q   <= start_i || (busy_q && !done_o);
    end
    en_q <= start_i || busy_q || wipe_i;

    if (start_i || !run_i) begin
      phase_q       <= phase_i;
      multiply_q    <= phase_i == PhaseMultiply;
      count_q       <= '0;
      stride_q      <= phase_i == PhaseForward ? '1 : '0;
      stride_bits_q <= phase_i == PhaseForward ? $bits(stride_bits_q)'(LogN - 1) : '0;
    end else if (active_q) begin
      count_q <= count_q + 1'b1;
      if (pass_ends) begin
        stride_q      <= forward ? stride_q >> 1 : {stride_q[LogN-3:0], 1'b1};
        stride_bits_q <= forward ? stride_bits_q - 1'b1 : stride_bits_q + 1'b1;
      end
    end
  end

  // `at_data` and `at_write` are each a cycle ahead of their values.
  step_t step_q, at_read, at_factor, at_data, at_write;
  logic [RowBits-1:0] upper_row;
  logic [LogN-1:0] base_q;
  logic [LaneBits-1:0] spread_q;

  assign upper_row = {pair & ~below, 1'b0} | {1'b0, pair & below};

  always_ff @(posedge clk_i) begin
    if (en_q) begin
      step_q.valid    <= active_q;
      step_q.last     <= active_q && last;
      step_q.shuffled <= !multiply_q && !below[0];
      step_q.rows[0]  <= multiply_q ? count_q ^ RowBits'(1) : upper_row;
      step_q.rows[1]  <= multiply_q ? count_q : upper_row | ({below, 1'b1} ^ {1'b0, below});

      // A twiddle's inverse is minus the one as far from the other end of its stage.
      base_q          <= {1'b1, inverse ? ~pair : pair, LaneBits'(0)} >> stride_bits_q;
      for (int i = 0; i < LaneBits; i++) spread_q[i] <= !stride_q[LaneBits-1-i];
    end
  end

  veil_delay #(
      .Width ($bits(step_t)),
      .Cycles(Lead)
  ) u_to_read (
      .clk_i,
      .en_i  (en_q),
      .data_i(step_q),
      .data_o(at_read)
  );

  veil_delay #(
      .Width ($bits(step_t)),
      .Cycles(AdderLatency)
  ) u_to_factor (
      .clk_i,
      .en_i  (en_q),
      .data_i(at_read),
      .data_o(at_factor)
  );

  veil_delay #(
      .Width ($bits(step_t)),
      .Cycles(StoreLatency - AdderLatency - 1)
  ) u_to_data (
      .clk_i,
      .en_i  (en_q),
      .data_i(at_factor),
      .data_o(at_data)
  );

  veil_delay #(
      .Width ($bits(step_t)),
      .Cycles(1 + butterfly_latency(K))
  ) u_to_write (
      .clk_i,
      .en_i  (en_q),
      .data_i(at_data),
      .data_o(at_write)
  );

  assign read_o        = at_read.valid;
  assign read_rows_o   = at_read.rows;
  assign factor_read_o = at_factor.valid && multiply_q;
  assign factor_row_o  = at_factor.rows[1];
  assign write_o       = {at_write.valid, at_write.valid && !multiply_q};
  assign write_rows_o  = at_write.rows;
  assign done_o        = at_write.last;

  logic [K-1:0] twiddles[Lanes];

  veil_twiddles #(
      .LogN (LogN),
      .K    (K),
      .Root (Root),
      .Lanes(Lanes)
  ) u_twiddles (
      .clk_i,
      .en_i      (en_q),
      .base_i    (base_q),
      .spread_i  (spread_q),
      .twiddles_o(twiddles)
  );

  logic [K-1:0] results[2*Lanes];

  for (genvar i = 0; i < Lanes; i++) begin : g_lane
    logic [K-1:0] a_q, b_q, w_q;
    logic en, unshuffle;
    logic [1:0] phase;

    veil_repeater #(
        .Width(4)
    ) u_control (
        .clk_i,
        .data_i({en_q, inverse && at_data.shuffled, phase_q}),
        .data_o({en, unshuffle, phase})
    );

    always_ff @(posedge clk_i) begin
      if (en) begin
        a_q <= unshuffle ? read_data_i[2*i] : read_data_i[i];
        b_q <= unshuffle ? read_data_i[2*i+1] : read_data_i[Lanes+i];
        w_q <= phase[0] ? twiddles[i] : phase[1] ? twiddles[Lanes-1-i] : factor_i[i];
      end
    end

    veil_butterfly #(
        .K(K)
    ) u_butterfly (
        .clk_i,
        .en_i   (en),
        .phase_i(phase_e'(phase)),
        .a_i    (a_q),
        .b_i    (b_q),
        .w_i    (w_q),
        .x_o    (results[i]),
        .y_o    (results[Lanes+i])
    );
  end

  logic shuffle_q;
  always_ff @(posedge clk_i) shuffle_q <= forward && at_write.shuffled;

  for (genvar i = 0; i < 2 * Lanes; i++) begin : g_shuffle
    assign write_data_o[i] = shuffle_q ? results[i%2*Lanes+i/2] : results[i];
  end

  for (genvar i = 0; i < Lanes; i++) begin : g_reduced
    results_are_reduced :
    assert property (@(posedge clk_i) run_i && write_o[0] |=> results[i] < K'(prime(
        K
    )) && results[Lanes+i] < K'(prime(
        K
    )));
  end

  starts_when_idle :
  assert property (@(posedge clk_i) run_i && start_i |-> !busy_q);

endmodule
