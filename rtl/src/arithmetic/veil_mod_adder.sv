// a ± b mod q for a, b < q, in AdderLatency cycles. `subtract_i` must hold for both of them.
module veil_mod_adder
  import veil_pkg::*;
#(
    parameter int K = 30
) (
    input  logic         clk_i,
    input  logic         en_i,
    input  logic         subtract_i,
    input  logic [K-1:0] a_i,
    input  logic [K-1:0] b_i,
    output logic [K-1:0] result_o
);

  localparam logic [K:0] Q = (K + 1)'(prime(K));

  logic [K:0] raw_q, wrapped;
  logic wrap;

  assign wrapped = raw_q + (subtract_i ? Q : -Q);
  assign wrap = subtract_i ? raw_q[K] : !wrapped[K];

  always_ff @(posedge clk_i) begin
    if (en_i) begin
      raw_q    <= subtract_i ? {1'b0, a_i} - {1'b0, b_i} : {1'b0, a_i} + {1'b0, b_i};
      result_o <= wrap ? wrapped[K-1:0] : raw_q[K-1:0];
    end
  end

endmodule
