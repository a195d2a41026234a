// A result's byte: low + ⌊span·turn⌋, clamped to 0..255, in DecoderLatency cycles.
module veil_decoder (
    input  logic              clk_i,
    input  logic              en_i,
    input  logic [15:0]       span_i,
    input  logic [15:0]       low_i,
    input  logic [ 1:0][15:0] turn_i,
    output logic [ 7:0]       byte_o
);

  logic [1:0][31:0] partials_q;
  logic [15:0] scaled_q;
  logic [17:0] level_q;

  always_ff @(posedge clk_i) begin
    if (en_i) begin
      for (int i = 0; i < 2; i++) partials_q[i] <= 32'(turn_i[i]) * 32'(span_i);
      scaled_q <= 16'((partials_q[1] + (partials_q[0] >> 16)) >> 16);
      level_q  <= 18'(scaled_q) + 18'(signed'(low_i));
      byte_o   <= level_q[17] ? '0 : level_q[16:8] != '0 ? '1 : level_q[7:0];
    end
  end

endmodule
