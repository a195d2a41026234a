// More seeds than a small history holds, started in any order with resets between, against a list.
module history_bench
  import veil_pkg::*;
  import bench_pkg::*;
(
    input  logic clk_i,
    output logic done_o
);

  localparam int Entries = 8;
  localparam int Seeds = 12;

  logic rst_n, search, searched, rewinds, adopt, record;
  seed_t seed, seeds[Seeds];
  word_t first, counter, spent[Seeds];

  veil_seed_history #(
      .Entries(Entries)
  ) u_history (
      .clk_i,
      .rst_ni    (rst_n),
      .search_i  (search),
      .seed_i    (seed),
      .first_i   (first),
      .searched_o(searched),
      .rewinds_o (rewinds),
      .adopt_i   (adopt),
      .record_i  (record),
      .counter_i (counter)
  );

  // How many changes of seed came before each was last taken up, or long ago if it never was.
  int born[Seeds], births, refusals, forgotten;

  initial begin
    {done_o, search, adopt, record, births, refusals, forgotten} = '0;
    @(negedge clk_i) seed = random_seed();
    // Seeds that differ in a bit or two must still be told apart.
    foreach (seeds[i])
    {seeds[i], spent[i], born[i]} = {seed ^ 256'd1 << 23 * i, 64'd5, -Entries - 1};

    repeat (2000) begin
      automatic logic [3:0] which = 4'($urandom_range(Seeds - 1));
      automatic bit known = births - born[which] <= Entries;
      rst_n = chance(70);
      @(negedge clk_i) {rst_n, search} = 2'b11;
      seed  = seeds[which];
      first = spent[which] + word_t'($urandom_range(2)) - 1;
      do @(negedge clk_i); while (!searched);
      check("rewinds", word_t'(rewinds), word_t'(known && first < spent[which]));
      @(negedge clk_i) search = 1'b0;
      if (rewinds) refusals++;
      else begin
        if (born[which] != births - 1) born[which] = births++;
        if (!known) forgotten++;
        adopt = 1'b1;
        spent[which] = first + (word_t'($urandom_range(3)) << 16 * $urandom_range(3));
        @(negedge clk_i) {adopt, record, counter} = {2'b01, spent[which]};
        @(negedge clk_i) record = 1'b0;
      end
    end
    if (refusals < 100 || forgotten < 100) $fatal(1, "Too few seeds were refused or forgotten.");
    done_o = 1'b1;
  end

endmodule
