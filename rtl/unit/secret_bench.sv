// Both secrets, from draws that lie right at the threshold as often as not.
module secret_bench
  import veil_pkg::*;
  import bench_pkg::*;
(
    input  logic clk_i,
    output logic done_o
);

  localparam int LogN = 12;

  logic run, main, valid, plus, minus;
  word_t draw;

  veil_secret_sampler #(
      .LogN(LogN)
  ) u_sampler (
      .clk_i,
      .run_i  (run),
      .en_i   (1'b1),
      .main_i (main),
      .valid_i(valid),
      .draw_i (draw),
      .plus_o (plus),
      .minus_o(minus)
  );

  initial begin
    done_o = 1'b0;
    for (int kind = 0; kind < 2; kind++) begin
      automatic logic [127:0] wanted = kind == 1 ? 1024 : 32;
      automatic logic [127:0] left = 2 ** LogN;
      automatic logic [SecretLatency-1:0][1:0] due = '0;
      {run, valid, main} = {2'b00, 1'(kind)};
      repeat (2) @(negedge clk_i);
      run = 1'b1;
      while (left != 0 || due != '0) begin
        logic chosen;
        valid = left != 0 && chance(80);
        draw  = random_word();
        if (valid && chance(kind == 1 ? 50 : 1))
          draw = word_t'((wanted << 64) / left) + draw % 6 - 2;
        chosen = valid && 128'({draw[63:1], 1'b0}) * left >> 64 < wanted;
        wanted -= 128'(chosen);
        left -= 128'(valid);
        due = {due[SecretLatency-2:0], chosen && draw[0], chosen && !draw[0]};
        @(negedge clk_i);
        check("a coefficient", word_t'({minus, plus}), word_t'(due[SecretLatency-1]));
      end
      check("the weight still wanted", word_t'(wanted), 0);
    end
    done_o = 1'b1;
  end

endmodule
