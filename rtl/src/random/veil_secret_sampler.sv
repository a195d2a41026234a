// A ternary secret of an exact weight, a coefficient for each draw, in SecretLatency cycles. Each
// is nonzero with the chance (still wanted)/(still left), so the time says nothing of where.
module veil_secret_sampler #(
    parameter int LogN = 15
) (
    input  logic             clk_i,
    input  logic             run_i,
    input  logic             en_i,
    input  logic             main_i,
    input  logic             valid_i,
    input  logic [3:0][15:0] draw_i,
    output logic             plus_o,
    output logic             minus_o
);

  localparam int MainWeight = 1024;
  localparam int SparseWeight = 32;
  localparam int CountBits = LogN + 1;

  typedef logic [CountBits+15:0] partial_t;
  typedef logic [CountBits+31:0] half_t;

  logic [CountBits-1:0] left_q, scaled_q;
  logic [$clog2(MainWeight):0] wanted_q;
  logic [2:0] valid_q, odd_q;
  logic [3:0][15:0] even;
  partial_t partials_q[4];
  half_t low_q, high_q;
  logic chosen;

  assign even   = draw_i & ~64'd1;
  assign chosen = valid_q[2] && 32'(scaled_q) < 32'(wanted_q);

  always_ff @(posedge clk_i) begin
    if (!run_i) begin
      left_q   <= CountBits'(2 ** LogN);
      wanted_q <= $bits(wanted_q)'(main_i ? MainWeight : SparseWeight);
      valid_q  <= '0;
    end else begin
      if (valid_i) left_q <= left_q - 1'b1;
      if (chosen) wanted_q <= wanted_q - 1'b1;
      valid_q <= {valid_q[1:0], valid_i};
    end

    if (en_i) begin
      for (int i = 0; i < 4; i++) partials_q[i] <= partial_t'(even[i]) * partial_t'(left_q);
      low_q    <= half_t'(partials_q[0]) + {partials_q[1], 16'd0};
      high_q   <= half_t'(partials_q[2]) + {partials_q[3], 16'd0};
      scaled_q <= CountBits'((high_q + (low_q >> 32)) >> 32);
      odd_q    <= {odd_q[1:0], draw_i[0][0]};
      plus_o   <= chosen && !odd_q[2];
      minus_o  <= chosen && odd_q[2];
    end
  end

endmodule
