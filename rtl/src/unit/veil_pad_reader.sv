// Gives any coefficient of a buffer, in pad_latency(K) cycles. It does the inverse transform's last
// stage on the way. That saves the engine a pass, without which it would fall behind the streams.
module veil_pad_reader
  import veil_pkg::*;
#(
    parameter  int          LogN    = 15,
    parameter  int          K       = 30,
    parameter  logic [63:0] Root    = 64'd15589,
    parameter  int          Lanes   = 8,
    localparam int          RowBits = LogN - $clog2(Lanes)
) (
    input  logic                                clk_i,
    input  logic                                en_i,
    input  logic [LogN-1:0]                     coefficient_i,
    output logic [     1:0][RowBits-1:0]        rows_o,
    input  logic [     1:0][  Lanes-1:0][K-1:0] data_i,
    output logic [   K-1:0]                     pad_o
);

  localparam int LaneBits = $clog2(Lanes);
  localparam logic [K-1:0] Twiddle = K'(twiddle(1, Root, LogN, K));

  logic [LaneBits-1:0] lane;
  logic [K-1:0] a_q, b_q, x, y;
  logic second_half;

  assign rows_o = {1'b1, coefficient_i[LogN-2:LaneBits], 1'b0, coefficient_i[LogN-2:LaneBits]};

  veil_delay #(
      .Width (LaneBits),
      .Cycles(StoreLatency)
  ) u_lane (
      .clk_i,
      .en_i,
      .data_i(coefficient_i[LaneBits-1:0]),
      .data_o(lane)
  );

  veil_delay #(
      .Cycles(pad_latency(K) - 1)
  ) u_half (
      .clk_i,
      .en_i,
      .data_i(coefficient_i[LogN-1]),
      .data_o(second_half)
  );

  veil_butterfly #(
      .K(K)
  ) u_butterfly (
      .clk_i,
      .en_i,
      .phase_i(PhaseInverse),
      .a_i    (a_q),
      .b_i    (b_q),
      .w_i    (Twiddle),
      .x_o    (x),
      .y_o    (y)
  );

  always_ff @(posedge clk_i) begin
    if (en_i) begin
      a_q   <= data_i[0][lane];
      b_q   <= data_i[1][lane];
      pad_o <= second_half ? y : x;
    end
  end

endmodule
