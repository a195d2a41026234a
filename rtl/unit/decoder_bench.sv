// Bytes from turns, over the whole range of `span` and `low`.
module decoder_bench
  import veil_pkg::*;
  import bench_pkg::*;
(
    input  logic clk_i,
    output logic done_o
);

  logic [15:0] span;
  logic signed [15:0] low;
  logic [31:0] turn;
  logic [7:0] decoded;

  veil_decoder u_decoder (
      .clk_i,
      .en_i  (1'b1),
      .span_i(span),
      .low_i (low),
      .turn_i(turn),
      .byte_o(decoded)
  );

  initial begin
    done_o = 1'b0;
    repeat (5000) begin
      longint level;
      @(negedge clk_i);
      span  = 16'(awkward_below(1 << 16));
      turn  = 32'(awkward_below(64'd1 << 32));
      level = longint'(64'(span) * 64'(turn) >> 32);
      // Half of the results fall in or just outside 0..255.
      low   = 16'(chance(50) ? awkward_below(1 << 16) : awkward_below(260) - 2 - level);
      level += longint'(low);
      repeat (DecoderLatency) @(negedge clk_i);
      check("a byte", word_t'(decoded), level < 0 ? 0 : level > 255 ? 255 : level);
    end
    done_o = 1'b1;
  end

endmodule
