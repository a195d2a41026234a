// What the benches compare with: docs/formats.md, read slowly, sharing nothing with the design.
package bench_pkg;

  typedef logic [63:0] word_t;
  typedef logic [15:0][31:0] block_t;

  function automatic void check(string what, word_t got, word_t wanted);
    if (got !== wanted) $fatal(1, "%s is %0d, and should be %0d", what, got, wanted);
  endfunction

  function automatic word_t random_word();
    return {$urandom, $urandom};
  endfunction

  function automatic logic [255:0] random_seed();
    return {random_word(), random_word(), random_word(), random_word()};
  endfunction

  function automatic bit chance(int percent);
    return $urandom_range(99) < percent;
  endfunction

  function automatic word_t modulus(int k);
    return 64'd2 ** k - 64'd262143;
  endfunction

  function automatic word_t times(word_t a, word_t b, word_t q);
    return word_t'(128'(a) * 128'(b) % 128'(q));
  endfunction

  function automatic word_t power(word_t base, int exponent, word_t q);
    /*verilator no_inline_task*/
    word_t result = 1;
    repeat (exponent) result = times(result, base, q);
    return result;
  endfunction

  // Half are near 0, near the bound or near a power of two, where carries and reductions go wrong.
  function automatic word_t awkward_below(word_t bound);
    /*verilator no_inline_task*/
    word_t nudge = word_t'($urandom_range(3));
    case ($urandom_range(
        5
    ))
      0: return nudge;
      1: return bound - 1 - nudge;
      2: return ((64'd1 << $urandom_range(63)) - nudge) % bound;
      default: return random_word() % bound;
    endcase
  endfunction

  function automatic block_t chacha20(logic [255:0] seed, logic [95:0] nonce, int counter);
    /*verilator no_inline_task*/
    // "expand 32-byte k", with its first byte lowest.
    block_t first = {nonce, counter, seed, "k etyb-23 dnapxe"};
    block_t x = first;
    for (int quarter = 0; quarter < 80; quarter++) begin
      int slant = quarter / 4 % 2;
      logic [3:0] at[4];
      logic [31:0] a, b, c, d;
      foreach (at[row]) at[row] = 4'(4 * row + (quarter + row * slant) % 4);
      {a, b, c, d} = {x[at[0]], x[at[1]], x[at[2]], x[at[3]]};
      a += b;
      d = {d[15:0] ^ a[15:0], d[31:16] ^ a[31:16]};
      c += d;
      b = {b[19:0] ^ c[19:0], b[31:20] ^ c[31:20]};
      a += b;
      d = {d[23:0] ^ a[23:0], d[31:24] ^ a[31:24]};
      c += d;
      b = {b[24:0] ^ c[24:0], b[31:25] ^ c[31:25]};
      {x[at[0]], x[at[1]], x[at[2]], x[at[3]]} = {a, b, c, d};
    end
    foreach (x[i]) x[i] += first[i];
    return x;
  endfunction

  // Word `position` of a stream of preset 1, for words of `bits` bits.
  function automatic word_t stream_word(logic [255:0] seed, byte purpose, shortint attempt,
                                        word_t index, int bits, int position);
    /*verilator no_inline_task*/
    logic [575:0] block = 576'(chacha20(
        seed, {index, attempt, 8'd1, purpose}, position * bits / 512
    ));
    return block[position*bits%512+:64] & ~({64{1'b1}} << bits);
  endfunction

endpackage
