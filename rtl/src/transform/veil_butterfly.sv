// One butterfly for every phase, in butterfly_latency(K) cycles.
//
//   forward    x = a + w·b   y = a − w·b
//   inverse    x = a + b     y = w·(b − a)
//   multiply                 y = w·b
//
// `w_i` comes AdderLatency cycles after `a_i` and `b_i`. The phase must hold until the result is out.
module veil_butterfly
  import veil_pkg::*;
#(
    parameter int K = 30
) (
    input  logic           clk_i,
    input  logic           en_i,
    input  phase_e         phase_i,
    input  logic   [K-1:0] a_i,
    input  logic   [K-1:0] b_i,
    input  logic   [K-1:0] w_i,
    output logic   [K-1:0] x_o,
    output logic   [K-1:0] y_o
);

  logic forward, inverse;
  logic [K-1:0] sum, difference, product, upper, term;

  assign {inverse, forward} = phase_i;
  assign term = forward ? product : '0;

  veil_mod_adder #(
      .K(K)
  ) u_sum (
      .clk_i,
      .en_i,
      .subtract_i(1'b0),
      .a_i,
      .b_i       (inverse ? b_i : '0),
      .result_o  (sum)
  );

  veil_mod_adder #(
      .K(K)
  ) u_difference (
      .clk_i,
      .en_i,
      .subtract_i(1'b1),
      .a_i       (b_i),
      .b_i       (inverse ? a_i : '0),
      .result_o  (difference)
  );

  veil_mod_multiplier #(
      .K(K)
  ) u_multiplier (
      .clk_i,
      .en_i,
      .a_i      (difference),
      .b_i      (w_i),
      .product_o(product)
  );

  veil_delay #(
      .Width (K),
      .Cycles(multiplier_latency(K))
  ) u_upper (
      .clk_i,
      .en_i,
      .data_i(sum),
      .data_o(upper)
  );

  veil_mod_adder #(
      .K(K)
  ) u_x (
      .clk_i,
      .en_i,
      .subtract_i(1'b0),
      .a_i       (upper),
      .b_i       (term),
      .result_o  (x_o)
  );

  veil_mod_adder #(
      .K(K)
  ) u_y (
      .clk_i,
      .en_i,
      .subtract_i(1'b1),
      .a_i       (forward ? upper : product),
      .b_i       (term),
      .result_o  (y_o)
  );

endmodule
