// Every kind of polynomial that the loader draws. A modulus far short of 2^K makes redraws common:
// twice for one word, for both halves of a word, and at the ends of blocks and polynomials.
module draws_bench
  import veil_pkg::*;
  import bench_pkg::*;
#(
    parameter int LogN    = 8,
    parameter int K       = 20,
    parameter int Deepest = 3    // the attempt that some residue must reach
) (
    input  logic clk_i,
    output logic done_o
);

  localparam int N = 2 ** LogN;
  localparam int W = word_bits(K);
  localparam word_t Mask = (64'd1 << K) - 1;

  logic run, secret, main, with_public, valid, pop;
  word_t counter, word, taken;
  seeds_t  seeds;
  shortint deepest;

  veil_draws #(
      .LogN(LogN),
      .K   (K)
  ) u_draws (
      .clk_i,
      .run_i    (run),
      .wipe_i   (1'b0),
      .secret_i (secret),
      .main_i   (main),
      .public_i (with_public),
      .counter_i(counter),
      .seeds_i  (seeds),
      .valid_o  (valid),
      .word_o   (word),
      .pop_i    (pop)
  );

  task automatic restart(logic [2:0] kind);
    {run, pop, secret, main, with_public} = {2'b00, kind};
    seeds = {random_seed(), random_seed(), random_seed()};
    // The second ciphertext carries into the counter's high word.
    counter = {$urandom, 32'hffffffff};
    repeat (2) @(negedge clk_i);
    run = 1'b1;
    // Long enough for the queue to fill, when nothing is redrawn.
    repeat (1000) @(negedge clk_i);
  endtask

  task automatic next();
    while (!valid || chance(20)) @(negedge clk_i);
    {taken, pop} = {word, 1'b1};
    @(negedge clk_i) pop = 1'b0;
  endtask

  task automatic expect_plain(seed_t seed, byte purpose, word_t index, int words);
    for (int i = 0; i < words; i++) begin
      next();
      check("a word", taken, stream_word(seed, purpose, 0, index, 64, i));
    end
  endtask

  task automatic expect_uniform(byte purpose, word_t index);
    for (int i = 0; i < N; i++) begin
      word_t wanted = '1;
      if (i * W % 64 == 0) next();
      for (shortint attempt = 0; wanted >= modulus(K); attempt++) begin
        wanted = stream_word(seeds.series, purpose, attempt, index, W, i) & Mask;
        if (attempt > deepest) deepest = attempt;
      end
      check("a residue", taken >> i * W % 64 & Mask, wanted);
    end
  endtask

  initial begin
    {done_o, run, deepest} = '0;
    @(negedge clk_i);
    // The model gives the block of RFC 8439, section 2.3.2.
    for (int i = 0; i < 8; i++) seeds.key[i] = 32'h03020100 + 32'h04040404 * i;
    check("the model's first words", word_t'(chacha20(seeds.key, 96'h4a00000009000000, 1)),
          64'h15593bd1e4e7f110);

    for (int is_main = 0; is_main < 2; is_main++) begin
      restart({1'b1, 1'(is_main), 1'b0});
      expect_plain(seeds.key, 8'(2 - is_main), 0, N);
    end
    restart(3'b000);
    for (word_t i = 0; i < 4; i++) expect_uniform(6, counter + i);
    restart(3'b001);
    for (word_t i = 0; i < 2; i++) begin
      expect_plain(seeds.error, 10, counter + i, N / 32);
      expect_uniform(8, 0);
    end
    if (int'(deepest) < Deepest) $fatal(1, "No residue reached attempt %0d.", Deepest);
    done_o = 1'b1;
  end

endmodule
