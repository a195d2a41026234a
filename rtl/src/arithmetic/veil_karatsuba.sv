// a·b on 3^Levels small multipliers, in 1 + 3·Levels cycles.
module veil_karatsuba #(
    parameter int Width  = 30,
    parameter int Levels = 1
) (
    input  logic               clk_i,
    input  logic               en_i,
    input  logic [  Width-1:0] a_i,
    input  logic [  Width-1:0] b_i,
    output logic [2*Width-1:0] product_o
);

  if (Levels == 0) begin : g_leaf
    always_ff @(posedge clk_i) if (en_i) product_o <= (2 * Width)'(a_i) * (2 * Width)'(b_i);
  end else begin : g_split
    localparam int Low = (Width + 1) / 2;
    localparam int High = Width - Low;
    localparam int Sum = Low + 1;

    logic [Width-1:0] a_q, b_q;
    logic [Sum-1:0] a_sum_q, b_sum_q;
    logic [2*Low-1:0] low;
    logic [2*High-1:0] high;
    logic [2*Sum-1:0] both;
    logic [2*Width-1:0] outer_q;
    logic [Width:0] middle_q;

    veil_karatsuba #(
        .Width (Low),
        .Levels(Levels - 1)
    ) u_low (
        .clk_i,
        .en_i,
        .a_i      (a_q[Low-1:0]),
        .b_i      (b_q[Low-1:0]),
        .product_o(low)
    );

    veil_karatsuba #(
        .Width (High),
        .Levels(Levels - 1)
    ) u_high (
        .clk_i,
        .en_i,
        .a_i      (a_q[Width-1:Low]),
        .b_i      (b_q[Width-1:Low]),
        .product_o(high)
    );

    veil_karatsuba #(
        .Width (Sum),
        .Levels(Levels - 1)
    ) u_both (
        .clk_i,
        .en_i,
        .a_i      (a_sum_q),
        .b_i      (b_sum_q),
        .product_o(both)
    );

    always_ff @(posedge clk_i) begin
      if (en_i) begin
        a_q       <= a_i;
        b_q       <= b_i;
        a_sum_q   <= Sum'(a_i[Low-1:0]) + Sum'(a_i[Width-1:Low]);
        b_sum_q   <= Sum'(b_i[Low-1:0]) + Sum'(b_i[Width-1:Low]);

        outer_q   <= {high, low};
        // Two products of Low and High bits.
        middle_q  <= (Width + 1)'(both - (2 * Sum)'(low) - (2 * Sum)'(high));

        product_o <= {outer_q[2*Width-1:Low] + (Width + High)'(middle_q), outer_q[Low-1:0]};
      end
    end
  end

endmodule
