// Errors for both kinds of ciphertext, taken with pauses and then one in every cycle.
module errors_bench
  import veil_pkg::*;
  import bench_pkg::*;
(
    input  logic clk_i,
    output logic done_o
);

  localparam int LogN = 8;
  localparam int N = 2 ** LogN;
  localparam int Count = 8 * N;

  logic run, with_public, ready, take;
  logic signed [5:0] error;
  word_t counter;
  seed_t seed;

  veil_errors #(
      .LogN(LogN)
  ) u_errors (
      .clk_i,
      .run_i    (run),
      .wipe_i   (1'b0),
      .en_i     (1'b1),
      .public_i (with_public),
      .counter_i(counter),
      .seed_i   (seed),
      .ready_o  (ready),
      .take_i   (take),
      .error_o  (error)
  );

  function automatic int wanted(int at);
    int polynomial = at / N;
    byte purpose = with_public && polynomial % 2 == 0 ? 11 : 7;
    word_t index = counter + word_t'(int'(with_public ? polynomial / 2 : polynomial));
    return $countones(
        stream_word(seed, purpose, 0, index, 32, at % N)
    ) + $countones(
        stream_word(seed, purpose, 1, index, 16, at % N) & 64'h3ff
    ) - 21;
  endfunction

  initial begin
    done_o = 1'b0;
    for (int kind = 0; kind < 2; kind++) begin
      automatic int taken = 0, seen = 0;
      automatic logic [ErrorLatency-1:0] due = '0;
      {run, take, with_public} = {2'b00, 1'(kind)};
      repeat (3) @(negedge clk_i) {seed, counter} = {random_seed(), $urandom, 32'hfffffffe};
      @(negedge clk_i) run = 1'b1;
      while (seen < Count) begin
        if (taken >= Count / 2) check("ready at full pace", word_t'(ready), 1);
        take = ready && (taken >= Count / 2 || chance(40));
        taken += int'(take);
        due = {due[ErrorLatency-2:0], take};
        @(negedge clk_i);
        if (due[ErrorLatency-1]) begin
          check("an error", word_t'(error), word_t'(wanted(seen)));
          seen++;
        end
      end
    end
    {done_o, take} = 2'b10;
  end

endmodule
