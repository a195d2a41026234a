// Takes a turn to its residue, ⌊x·q/R⌋, or a residue to its turn, ⌊x·⌊R²/q⌋/R⌋, in ScalerLatency
// cycles. Either constant has three or four signed binary digits, so this needs no multiplier.
module veil_scaler
  import veil_pkg::*;
#(
    parameter  int K       = 30,
    parameter  bit ToTurn  = 1'b0,
    localparam int W       = word_bits(K),
    localparam int InBits  = ToTurn ? K : W,
    localparam int OutBits = ToTurn ? W : K
) (
    input  logic               clk_i,
    input  logic               en_i,
    input  logic [ InBits-1:0] value_i,
    output logic [OutBits-1:0] value_o
);

  typedef logic [W+OutBits-1:0] wide_t;
  typedef logic [7:0][7:0] places_t;

  localparam wide_t Factor = wide_t'(ToTurn ? (129'd1 << 2 * W) / 129'(prime(K)) : 129'(prime(K)));

  // The non-adjacent form: Factor = Plus − Minus.
  localparam wide_t Triple = Factor + (Factor << 1);
  localparam wide_t Plus = (Triple & ~Factor) >> 1;
  localparam wide_t Minus = (~Triple & Factor) >> 1;

  function automatic places_t places_of(wide_t digits);
    places_t places = '0;
    for (int at = 0; at < $bits(wide_t); at++) if (digits[at]) places = {places[6:0], 8'(at)};
    return places;
  endfunction

  localparam places_t PlusPlaces = places_of(Plus);
  localparam places_t MinusPlaces = places_of(Minus);

  wide_t plus_d, plus_q, minus_d, minus_q;

  always_comb begin
    plus_d  = '0;
    minus_d = '0;
    for (int i = 0; i < $countones(Plus); i++) plus_d += wide_t'(value_i) << PlusPlaces[i];
    for (int i = 0; i < $countones(Minus); i++) minus_d += wide_t'(value_i) << MinusPlaces[i];
  end

  always_ff @(posedge clk_i) begin
    if (en_i) begin
      plus_q  <= plus_d;
      minus_q <= minus_d;
      value_o <= OutBits'((plus_q - minus_q) >> W);
    end
  end

endmodule
