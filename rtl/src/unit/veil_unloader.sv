// Meets each finished buffer, the pad, with the incoming samples or c0, a value a cycle:
//
//   encrypt          round(sample + error − pad)
//   encrypt_public   round(error + pad) for c1, and then round(sample + error + pad) for c0
//   decrypt          c0 + pad + origin, as a turn or a byte
//
// A value starts only when all it needs is there and the packer has room, so nothing later stalls.
module veil_unloader
  import veil_pkg::*;
#(
    parameter  int          Preset  = 1,
    parameter  int          LogN    = 15,
    parameter  int          K       = 30,
    parameter  logic [63:0] Root    = 64'd15589,
    parameter  int          Lanes   = 8,
    localparam int          RowBits = LogN - $clog2(Lanes)
) (
    input  logic         clk_i,
    input  logic         run_i,
    input  logic         wipe_i,
    input  logic         en_i,
    input  command_t     command_i,
    input  seed_t        error_seed_i,
    input  table_write_t table_write_i,
    output logic         done_o,

    input  logic pad_valid_i,
    output logic release_o,

    output logic                    read_o,
    output logic [1:0][RowBits-1:0] read_rows_o,
    input  logic [1:0][Lanes*K-1:0] read_data_i,

    input  logic        tvalid_i,
    output logic        tready_o,
    input  logic [63:0] tdata_i,

    output logic  tvalid_o,
    input  logic  tready_i,
    output beat_t beat_o
);

  localparam int W = word_bits(K);

  // When each quantity is ready, in cycles after its value starts.
  localparam int AtPad = 1 + pad_latency(K);
  localparam int AtResidue = AtPad - AdderLatency;
  localparam int AtSample = AtResidue - ScalerLatency;
  localparam int AtInput = AtSample - 2;
  localparam int AtTurn = AtPad + AdderLatency + ScalerLatency;
  localparam int AtSum = AtTurn + 1;
  localparam int AtPacker = AtSum + DecoderLatency + 1;

  job_t job;
  logic encrypting, unrounded;

  assign job        = command_i.job;
  assign encrypting = job.encrypt || job.encrypt_public;
  assign unrounded  = W == 64 && job.encrypt_public;

  // Starting values.

  logic more_q, supplied_q, c1_q, final_q, top_q;
  logic error_ready, input_ready, room, want, take, ends;
  logic [31:0] left_q;
  logic [LogN-1:0] index_q, reversed, coefficient_q;

  assign want             = run_i && more_q && pad_valid_i && supplied_q;
  assign take             = want && (c1_q || input_ready);
  assign ends             = top_q || (final_q && !c1_q);
  assign release_o        = take && ends;

  // The boot lane's order reverses all bits but the top one.
  assign reversed[LogN-1] = index_q[LogN-1];
  for (genvar i = 0; i < LogN - 1; i++) begin : g_reverse
    assign reversed[i] = index_q[LogN-2-i];
  end

  always_ff @(posedge clk_i) begin
    if (!run_i) begin
      more_q  <= 1'b1;
      c1_q    <= job.encrypt_public;
      left_q  <= command_i.final_sample;
      final_q <= command_i.final_sample == '0;
      index_q <= '0;
      top_q   <= 1'b0;
    end else if (take) begin
      index_q <= index_q + 1'b1;
      top_q   <= index_q == -LogN'(2);
      if (top_q) c1_q <= job.encrypt_public && !c1_q;
      if (!c1_q) begin
        left_q  <= left_q - 1'b1;
        final_q <= left_q == 32'd1;
        more_q  <= !final_q;
      end
    end

    supplied_q    <= room && (error_ready || !encrypting);
    read_o        <= take;
    coefficient_q <= command_i.live || c1_q ? index_q : reversed;
  end

  logic sampled, rounding_c1, packing_c1, valid, last, finishing, finished_q;

  veil_delay #(
      .Cycles(AtSample - 1)
  ) u_sampled (
      .clk_i,
      .en_i,
      .data_i(encrypting && !c1_q),
      .data_o(sampled)
  );

  veil_delay #(
      .Cycles(AtTurn - 1)
  ) u_rounding_c1 (
      .clk_i,
      .en_i,
      .data_i(c1_q),
      .data_o(rounding_c1)
  );

  veil_delay #(
      .Cycles(AtPacker - AtTurn)
  ) u_packing_c1 (
      .clk_i,
      .en_i,
      .data_i(rounding_c1),
      .data_o(packing_c1)
  );

  veil_delay #(
      .Width (3),
      .Cycles(AtPacker)
  ) u_marks (
      .clk_i,
      .en_i,
      .data_i({take, ends, take && final_q && !c1_q}),
      .data_o({valid, last, finishing})
  );

  // The sample, or c0.

  logic [W-1:0] unpacked, incoming, sample_q, c0;
  logic [31:0] looked_up, raw_q;
  logic [K-1:0] residue;

  veil_unpacker #(
      .W(W)
  ) u_unpacker (
      .clk_i,
      .run_i,
      .wipe_i,
      .en_i,
      .bits_i (job.decrypt ? command_i.c0_bits : command_i.turns ? 6'd32 : 6'd8),
      .tvalid_i,
      .tready_o,
      .tdata_i,
      .want_i (want && !c1_q),
      .ready_o(input_ready),
      .turn_o (unpacked)
  );

  veil_delay #(
      .Width (W),
      .Cycles(AtInput - UnpackerLatency)
  ) u_incoming (
      .clk_i,
      .en_i,
      .data_i(unpacked),
      .data_o(incoming)
  );

  veil_ram #(
      .Width(32),
      .Depth(256)
  ) u_table (
      .clk_i,
      .write_i        (table_write_i.valid),
      .write_address_i(table_write_i.index),
      .write_data_i   (table_write_i.turn),
      .read_i         (en_i),
      .read_address_i (incoming[W-1-:8]),
      .read_data_o    (looked_up)
  );

  always_ff @(posedge clk_i) begin
    if (en_i) begin
      raw_q    <= incoming[W-1-:32];
      sample_q <= sampled ? W'(command_i.turns ? raw_q : looked_up) << W - 32 : '0;
    end
  end

  veil_scaler #(
      .K(K)
  ) u_to_residue (
      .clk_i,
      .en_i,
      .value_i(sample_q),
      .value_o(residue)
  );

  veil_delay #(
      .Width (W),
      .Cycles(AtTurn - 1 - AtInput)
  ) u_c0 (
      .clk_i,
      .en_i,
      .data_i(incoming),
      .data_o(c0)
  );

  // The error.

  logic signed [5:0] drawn, error;
  logic [K-1:0] error_q, noisy;

  logic drawing_q;
  always_ff @(posedge clk_i) drawing_q <= run_i && encrypting;

  veil_errors #(
      .Preset(Preset),
      .LogN  (LogN)
  ) u_errors (
      .clk_i,
      .run_i    (drawing_q),
      .wipe_i,
      .en_i,
      .public_i (job.encrypt_public),
      .counter_i(command_i.counter),
      .seed_i   (error_seed_i),
      .ready_o  (error_ready),
      .take_i   (take),
      .error_o  (drawn)
  );

  veil_delay #(
      .Width (6),
      .Cycles(AtResidue - 1 - ErrorLatency)
  ) u_error (
      .clk_i,
      .en_i,
      .data_i(drawn),
      .data_o(error)
  );

  always_ff @(posedge clk_i) begin
    if (en_i) error_q <= encrypting ? K'(error) + (error < 0 ? K'(prime(K)) : '0) : '0;
  end

  veil_mod_adder #(
      .K(K)
  ) u_add_error (
      .clk_i,
      .en_i,
      .subtract_i(1'b0),
      .a_i       (residue),
      .b_i       (error_q),
      .result_o  (noisy)
  );

  // The pad.

  logic [K-1:0] pad, padded, whole;
  logic [W-1:0] turn;
  logic pad_en;

  veil_repeater u_pad_en (
      .clk_i,
      .data_i(en_i),
      .data_o(pad_en)
  );

  veil_pad_reader #(
      .LogN (LogN),
      .K    (K),
      .Root (Root),
      .Lanes(Lanes)
  ) u_pad (
      .clk_i,
      .en_i         (pad_en),
      .coefficient_i(coefficient_q),
      .rows_o       (read_rows_o),
      .data_i       (read_data_i),
      .pad_o        (pad)
  );

  veil_mod_adder #(
      .K(K)
  ) u_add_pad (
      .clk_i,
      .en_i,
      .subtract_i(job.encrypt),
      .a_i       (noisy),
      .b_i       (pad),
      .result_o  (padded)
  );

  veil_scaler #(
      .K     (K),
      .ToTurn(1'b1)
  ) u_to_turn (
      .clk_i,
      .en_i,
      .value_i(padded),
      .value_o(turn)
  );

  veil_delay #(
      .Width (K),
      .Cycles(ScalerLatency)
  ) u_whole (
      .clk_i,
      .en_i,
      .data_i(padded),
      .data_o(whole)
  );

  // Rounding, decoding and packing.

  logic [W-1:0] addend_q, sum_q, sum, result_q;
  logic [7:0] decoded;
  logic [5:0] bits_q;
  logic packer_en, packer_idle;

  veil_repeater u_packer_en (
      .clk_i,
      .data_i(en_i),
      .data_o(packer_en)
  );

  always_ff @(posedge clk_i) begin
    if (en_i) begin
      if (job.decrypt) addend_q <= c0 + (W'(command_i.origin) << W - 32);
      else addend_q <= W'(1) << W - 1 >> (rounding_c1 ? command_i.c1_bits : command_i.c0_bits);
      sum_q    <= unrounded ? W'(whole) << W - K : turn + addend_q;
      result_q <= job.decrypt && !command_i.turns ? W'(decoded) << W - 8 : sum;

      if (job.decrypt) bits_q <= command_i.turns ? 6'd32 : 6'd8;
      else bits_q <= packing_c1 ? command_i.c1_bits : command_i.c0_bits;
    end
    finished_q <= run_i && (finished_q || finishing);
  end

  veil_decoder u_decoder (
      .clk_i,
      .en_i,
      .span_i(command_i.span),
      .low_i (command_i.low),
      .turn_i(sum_q[W-1-:32]),
      .byte_o(decoded)
  );

  veil_delay #(
      .Width (W),
      .Cycles(DecoderLatency)
  ) u_sum (
      .clk_i,
      .en_i,
      .data_i(sum_q),
      .data_o(sum)
  );

  veil_packer #(
      .W     (W),
      .Margin(AtPacker + 1)
  ) u_packer (
      .clk_i,
      .run_i,
      .wipe_i,
      .en_i   (packer_en),
      .valid_i(valid),
      .last_i (last),
      .bits_i (bits_q),
      .turn_i (result_q),
      .room_o (room),
      .idle_o (packer_idle),
      .tvalid_o,
      .tready_i,
      .beat_o
  );

  assign done_o = finished_q && packer_idle;

  only_the_final_packet_is_short :
  assert property (@(posedge clk_i) run_i && release_o && !(&index_q) |=> !more_q);

endmodule
