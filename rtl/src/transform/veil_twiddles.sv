// Makes a twiddle for each lane, in twiddle_latency(K) cycles: lane i gets number
// `base_i | (i & spread_i)`. Two ROMs of about √N entries stand in for a table of N.
module veil_twiddles
  import veil_pkg::*;
#(
    parameter int          LogN  = 15,
    parameter int          K     = 30,
    parameter logic [63:0] Root  = 64'd15589,
    parameter int          Lanes = 8
) (
    input  logic                     clk_i,
    input  logic                     en_i,
    input  logic [         LogN-1:0] base_i,
    input  logic [$clog2(Lanes)-1:0] spread_i,
    output logic [            K-1:0] twiddles_o[Lanes]
);

  localparam int LaneBits = $clog2(Lanes);
  localparam int LowBits = LogN / 2;
  localparam int Latency = multiplier_latency(K);

  (* rom_style = "logic" *) logic [K-1:0] high_rom[2**(LogN-LowBits)];
  (* rom_style = "logic" *) logic [K-1:0] low_rom[2**LowBits];
  logic [K-1:0] lane_rom[Lanes];

  for (genvar i = 0; i < $size(high_rom); i++) begin : g_high
    localparam logic [K-1:0] Entry = K'(twiddle(i << LowBits, Root, LogN, K));
    initial high_rom[i] = Entry;
  end

  for (genvar i = 0; i < $size(low_rom); i++) begin : g_low
    localparam logic [K-1:0] Entry = K'(twiddle(i, Root, LogN, K));
    initial low_rom[i] = Entry;
    if (i < Lanes) begin : g_lane
      assign lane_rom[i] = Entry;
    end
  end

  logic [K-1:0] high_q, low_q, base;
  logic [LaneBits-1:0] spread;

  always_ff @(posedge clk_i) begin
    if (en_i) begin
      high_q <= high_rom[base_i[LogN-1:LowBits]];
      low_q  <= low_rom[base_i[LowBits-1:0]];
    end
  end

  veil_mod_multiplier #(
      .K(K)
  ) u_base (
      .clk_i,
      .en_i,
      .a_i      (high_q),
      .b_i      (low_q),
      .product_o(base)
  );

  veil_delay #(
      .Width (LaneBits),
      .Cycles(Latency)
  ) u_spread (
      .clk_i,
      .en_i,
      .data_i(spread_i),
      .data_o(spread)
  );

  veil_delay #(
      .Width (K),
      .Cycles(Latency)
  ) u_first_lane (
      .clk_i,
      .en_i,
      .data_i(base),
      .data_o(twiddles_o[0])
  );

  for (genvar i = 1; i < Lanes; i++) begin : g_lane
    logic [K-1:0] step_q;
    logic en;

    veil_repeater u_en (
        .clk_i,
        .data_i(en_i),
        .data_o(en)
    );

    always_ff @(posedge clk_i) if (en) step_q <= lane_rom[LaneBits'(i)&spread];

    veil_mod_multiplier #(
        .K(K)
    ) u_multiplier (
        .clk_i,
        .en_i     (en),
        .a_i      (base),
        .b_i      (step_q),
        .product_o(twiddles_o[i])
    );
  end

endmodule
