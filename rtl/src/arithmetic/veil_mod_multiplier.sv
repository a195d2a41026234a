// a·b mod q for any K-bit a and b, in multiplier_latency(K) cycles. As 2^K ≡ 2^18 − 1, the bits
// above K fold down with a shift and a subtraction.
module veil_mod_multiplier
  import veil_pkg::*;
#(
    parameter int K = 30
) (
    input  logic         clk_i,
    input  logic         en_i,
    input  logic [K-1:0] a_i,
    input  logic [K-1:0] b_i,
    output logic [K-1:0] product_o
);

  localparam int Folds = fold_count(K);
  localparam logic [K:0] Q = (K + 1)'(prime(K));

  for (genvar i = 0; i <= Folds; i++) begin : g_fold
    localparam int Bits = folded_bits(K, i);
    logic [Bits-1:0] value;

    if (i == 0) begin : g_product
      veil_karatsuba #(
          .Width (K),
          .Levels(karatsuba_levels(K))
      ) u_karatsuba (
          .clk_i,
          .en_i,
          .a_i,
          .b_i,
          .product_o(value)
      );
    end else begin : g_narrower
      logic [Bits-1:0] low, high;
      assign low  = Bits'(g_fold[i-1].value[K-1:0]);
      assign high = Bits'(g_fold[i-1].value >> K);
      always_ff @(posedge clk_i) if (en_i) value <= low + (high << PrimeGap) - high;
    end
  end

  // The last fold leaves less than 1.5·2^K, so the top bit here is the sign.
  logic [K:0] excess;
  assign excess = g_fold[Folds].value - Q;

  always_ff @(posedge clk_i) begin
    if (en_i) product_o <= excess[K] ? g_fold[Folds].value[K-1:0] : excess[K-1:0];
  end

endmodule
