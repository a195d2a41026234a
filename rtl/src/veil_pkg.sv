// Types that the blocks share, and the arithmetic that gives their constants at elaboration.
package veil_pkg;

  typedef enum logic [3:0] {
    OpNone              = 4'd0,
    OpWipe              = 4'd1,
    OpLoadEncryptKey    = 4'd2,
    OpLoadDecryptKey    = 4'd3,
    OpLoadPublicKey     = 4'd4,
    OpStartSeries       = 4'd5,
    OpStartPublicSeries = 4'd6,
    OpEncrypt           = 4'd7,
    OpEncryptPublic     = 4'd8,
    OpDecrypt           = 4'd9
  } op_e;

  typedef enum logic [1:0] {
    KeyNone,
    KeySparse,
    KeyMain,
    KeyPublic
  } key_e;

  // What a unit is doing. Exactly one is set.
  typedef struct packed {
    logic load_secret;
    logic load_public;
    logic encrypt;
    logic encrypt_public;
    logic decrypt;
  } job_t;

  typedef struct packed {
    job_t        job;
    key_e        key;           // the one to load
    logic        live;
    logic        turns;
    logic [31:0] final_sample;  // one less than their number
    logic [5:0]  c0_bits;
    logic [5:0]  c1_bits;
    logic [31:0] origin;
    logic [15:0] span;
    logic [15:0] low;
    logic [63:0] counter;       // of the first ciphertext
  } command_t;

  typedef logic [7:0][31:0] seed_t;

  typedef struct packed {
    seed_t key;
    seed_t series;
    seed_t error;
  } seeds_t;

  typedef enum logic [7:0] {
    PurposeMainSecret   = 8'd1,
    PurposeSparseSecret = 8'd2,
    PurposeMask         = 8'd6,
    PurposeC0Error      = 8'd7,
    PurposePublicMask   = 8'd8,
    PurposeEphemeral    = 8'd10,
    PurposeC1Error      = 8'd11
  } purpose_e;

  // Names a ChaCha block under a seed: it is the state's last row.
  typedef struct packed {
    logic [63:0] index;
    logic [15:0] attempt;
    logic [7:0]  preset;
    purpose_e    purpose;
    logic [31:0] block;
  } nonce_t;

  typedef struct packed {
    logic        last;
    logic [7:0]  keep;
    logic [63:0] data;
  } beat_t;

  typedef struct packed {
    logic        valid;
    logic [7:0]  index;
    logic [31:0] turn;
  } table_write_t;

  // Each bit steers the butterflies with no decoding.
  typedef enum logic [1:0] {
    PhaseMultiply = 2'b00,
    PhaseForward  = 2'b01,
    PhaseInverse  = 2'b10
  } phase_e;

  // Store 0 holds the key, and the others are buffers.
  typedef logic [1:0] store_t;
  localparam store_t KeyStore = '0;

  // q = 2^K - 2^PrimeGap + 1
  localparam int PrimeGap = 18;

  // Cycles from input to output, for the blocks whose parameters do not change that.
  localparam int AdderLatency = 2;
  localparam int ScalerLatency = 2;
  localparam int StoreLatency = 4;
  localparam int UnpackerLatency = 3;
  localparam int SecretLatency = 4;
  localparam int ErrorLatency = 4;
  localparam int DecoderLatency = 4;

  function automatic logic [63:0] prime(int k);
    return (64'd1 << k) - (64'd1 << PrimeGap) + 64'd1;
  endfunction

  function automatic int word_bits(int k);
    return k <= 30 ? 32 : 64;
  endfunction

  function automatic logic [63:0] mod_product(logic [63:0] a, logic [63:0] b, int k);
    return 64'(128'(a) * 128'(b) % 128'(prime(k)));
  endfunction

  // Twiddle i is root^rev(i). So the twiddle of i | j, with no bit in both, is their product.
  function automatic logic [63:0] twiddle(int index, logic [63:0] root, int log_n, int k);
    logic [63:0] result = 64'd1;
    logic [63:0] power = root;
    for (int place = log_n - 1; place >= 0; place--) begin
      if (index[place]) result = mod_product(result, power, k);
      power = mod_product(power, power, k);
    end
    return result;
  endfunction

  // How often Karatsuba must halve operands for them to fit a signed 18-bit multiplier.
  function automatic int karatsuba_levels(int width);
    int levels = 0;
    for (int part = width; part > 17; part = (part + 1) / 2 + 1) levels++;
    return levels;
  endfunction

  // The bits in a product after so many folds.
  function automatic int folded_bits(int k, int folds);
    int bits = 2 * k;
    for (int fold = 0; fold < folds; fold++) begin
      bits = (bits - k + PrimeGap > k ? bits - k + PrimeGap : k) + 1;
    end
    return bits;
  endfunction

  // The last fold must add less than 2^(k-1), to leave less than 2q.
  function automatic int fold_count(int k);
    int folds = 1;
    while (folded_bits(k, folds - 1) - k + PrimeGap >= k) folds++;
    return folds;
  endfunction

  function automatic int multiplier_latency(int k);
    return 1 + 3 * karatsuba_levels(k) + fold_count(k) + 1;
  endfunction

  function automatic int butterfly_latency(int k);
    return multiplier_latency(k) + 2 * AdderLatency;
  endfunction

  function automatic int twiddle_latency(int k);
    return 1 + 2 * multiplier_latency(k);
  endfunction

  function automatic int pad_latency(int k);
    return StoreLatency + 1 + butterfly_latency(k) + 1;
  endfunction

endpackage
