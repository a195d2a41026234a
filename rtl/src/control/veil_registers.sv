// The register map. Each write is judged in one cycle and takes effect in the next, or not at all.
// Where two things are paired, [0] is the encryptor's and [1] the decryptor's.
module veil_registers
  import veil_pkg::*;
#(
    parameter int Preset     = 1,
    parameter int LogN       = 15,
    parameter int K          = 30,
    parameter int FinestBits = 24,
    parameter bit Encrypts   = 1'b1,
    parameter bit Decrypts   = 1'b1,
    parameter bit Duplex     = 1'b0,
    parameter int WipeCycles = 4096
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic        write_i,
    input  logic [11:0] write_address_i,
    input  logic [31:0] write_data_i,
    input  logic        write_whole_i,
    output logic        answer_o,
    output logic        refused_o,
    input  logic [11:0] read_address_i,
    output logic [31:0] read_data_o,
    output logic        readable_o,

    output logic               wipe_o,
    output logic         [1:0] start_o,
    output command_t           command_o,
    output seeds_t             seeds_o,
    output table_write_t       table_write_o,
    input  logic         [1:0] busy_i,
    input  key_e         [1:0] keys_i,
    input  logic               bad_residue_i
);

  localparam logic [11:0] AtId = 12'h000;
  localparam logic [11:0] AtBuild = 12'h004;
  localparam logic [11:0] AtStatus = 12'h008;
  localparam logic [11:0] AtError = 12'h00c;
  localparam logic [11:0] AtCommand = 12'h010;
  localparam logic [11:0] AtSamples = 12'h014;
  localparam logic [11:0] AtBits = 12'h018;
  localparam logic [11:0] AtOrigin = 12'h01c;
  localparam logic [11:0] AtRange = 12'h020;
  localparam logic [11:0] AtFirstLow = 12'h028;
  localparam logic [11:0] AtFirstHigh = 12'h02c;
  localparam logic [11:0] AtCounterLow = 12'h030;
  localparam logic [11:0] AtCounterHigh = 12'h034;
  localparam logic [11:0] AtEncryptCycles = 12'h038;
  localparam logic [11:0] AtDecryptCycles = 12'h03c;
  localparam logic [11:0] AtKeySeed = 12'h040;
  localparam logic [11:0] AtPublicSeed = 12'h060;
  localparam logic [11:0] AtErrorSeed = 12'h080;
  localparam logic [11:0] AtTable = 12'h400;

  typedef enum logic [3:0] {
    ErrorNone,
    ErrorAddress,
    ErrorCommand,
    ErrorBusy,
    ErrorNoKey,
    ErrorNoSeries,
    ErrorNoTable,
    ErrorRange,
    ErrorCounter
  } error_e;

  typedef enum logic [1:0] {
    SeriesNone,
    SeriesSecret,
    SeriesPublic
  } series_e;

  typedef enum logic [2:0] {
    Idle,
    Judge,
    Search,
    Apply,
    Refuse
  } state_e;

  // Which register a write is for. At most one is set.
  typedef struct packed {
    logic command;
    logic samples;
    logic bits;
    logic origin;
    logic range;
    logic first_low;
    logic first_high;
    logic key_seed;
    logic public_seed;
    logic error_seed;
    logic table_entry;
  } target_t;

  state_e state_d, state_q;
  error_e verdict, error_q;
  series_e series_q;
  target_t target_q;
  op_e op_q;

  logic [31:0] samples_q, origin_q, range_q;
  logic [1:0][7:0] bits_q;
  logic [1:0][31:0] first_q, counter_q, cycles_q;
  logic [7:0] key_written_q, public_written_q, error_written_q;
  logic [8:0] table_fill_q;
  logic [1:0] busy, timing_q;
  logic clearing_q;
  logic [$clog2(WipeCycles)-1:0] wipe_count_q;

  assign busy = busy_i | {2{wipe_o}};

  // What the write asks for.

  logic live, turns, starts_series, encrypts, apply;
  logic [2:0] word;
  logic [7:0] entry;
  key_e lane_key;

  assign {turns, live} = write_data_i[9:8];
  assign word          = write_address_i[4:2];
  assign entry         = write_address_i[9:2];
  assign lane_key      = live ? KeySparse : KeyMain;
  assign starts_series = op_q inside {OpStartSeries, OpStartPublicSeries};
  assign encrypts      = op_q inside {OpEncrypt, OpEncryptPublic};
  assign apply         = state_q == Apply;

  function automatic op_e op_of(logic [31:0] data);
    logic decrypting = data[3:0] inside {OpLoadDecryptKey, OpDecrypt};
    if ((data & ~32'h30f) != '0 || data[3:0] > OpDecrypt) return OpNone;
    return data[3:0] == OpWipe || (decrypting ? Decrypts : Encrypts) ? op_e'(data[3:0]) : OpNone;
  endfunction

  always_ff @(posedge clk_i) begin
    if (state_q == Idle && write_i) begin
      target_q <= '{
          command: write_address_i == AtCommand,
          samples: write_address_i == AtSamples,
          bits: write_address_i == AtBits,
          origin: write_address_i == AtOrigin,
          range: write_address_i == AtRange,
          first_low: write_address_i == AtFirstLow,
          first_high: write_address_i == AtFirstHigh,
          key_seed: (write_address_i & ~12'h01c) == AtKeySeed,
          public_seed: (write_address_i & ~12'h01c) == AtPublicSeed,
          error_seed: (write_address_i & ~12'h01c) == AtErrorSeed,
          table_entry: (write_address_i & ~12'h3fc) == AtTable
      };
      op_q <= write_address_i == AtCommand ? op_of(write_data_i) : OpNone;
    end
  end

  // These follow the settings by up to two cycles, which is sooner than a command can.

  logic [31:0] final_sample_q;
  logic [64:0] next_counter_q;
  logic [ 1:0] rounded_q;
  logic unrounded_q, some_samples_q;

  always_ff @(posedge clk_i) begin
    final_sample_q <= samples_q - 1'b1;
    some_samples_q <= samples_q != '0;
    next_counter_q <= 65'(counter_q) + 65'(final_sample_q[31:LogN]) + 1'b1;
    unrounded_q    <= word_bits(K) == 64 && bits_q == {2{8'(K)}};
    for (int i = 0; i < 2; i++) rounded_q[i] <= bits_q[i] inside {[1 : 8'(FinestBits)]};
  end

  // Whether it may be done.

  logic blocked, keyed, seeded, in_range;

  always_comb begin
    blocked  = busy[0];
    keyed    = 1'b1;
    seeded   = 1'b1;
    in_range = 1'b1;
    unique case (op_q)
      OpWipe: blocked = 1'b0;
      OpLoadEncryptKey: keyed = &key_written_q;
      OpLoadDecryptKey: begin
        blocked = busy[1];
        keyed   = &key_written_q;
      end
      OpLoadPublicKey: ;
      OpStartSeries, OpStartPublicSeries: seeded = &public_written_q && &error_written_q;
      OpEncrypt: begin
        keyed    = keys_i[0] == KeySparse;
        seeded   = series_q == SeriesSecret;
        in_range = some_samples_q && rounded_q[0];
      end
      OpEncryptPublic: begin
        keyed    = keys_i[0] == KeyPublic;
        seeded   = series_q == SeriesPublic;
        in_range = some_samples_q && (word_bits(K) == 64 ? unrounded_q : &rounded_q);
      end
      OpDecrypt: begin
        blocked  = busy[1];
        keyed    = keys_i[1] == lane_key;
        in_range = some_samples_q && (&rounded_q || unrounded_q);
      end
      default: begin
        blocked = target_q.key_seed ? busy != '0 :
            busy[0] && (target_q.public_seed || target_q.error_seed || target_q.table_entry);
      end
    endcase

    if (target_q == '0 || !write_whole_i) verdict = ErrorAddress;
    else if (target_q.command && op_q == OpNone) verdict = ErrorCommand;
    else if (blocked) verdict = ErrorBusy;
    else if (!keyed) verdict = ErrorNoKey;
    else if (!seeded) verdict = ErrorNoSeries;
    else if (encrypts && !turns && !table_fill_q[8]) verdict = ErrorNoTable;
    else if (!in_range) verdict = ErrorRange;
    else if (encrypts && next_counter_q[64]) verdict = ErrorCounter;
    else verdict = ErrorNone;
  end

  logic searched, rewinds, record_q;

  veil_seed_history u_history (
      .clk_i,
      .rst_ni,
      .search_i  (Encrypts && state_q == Search),
      .seed_i    (op_q == OpStartPublicSeries ? seeds_o.error : seeds_o.series),
      .first_i   (first_q),
      .searched_o(searched),
      .rewinds_o (rewinds),
      .adopt_i   (apply && starts_series),
      .record_i  (record_q),
      .counter_i (counter_q)
  );

  always_comb begin
    state_d = state_q;
    unique case (state_q)
      Idle:    if (write_i) state_d = Judge;
      Judge:   state_d = verdict != ErrorNone ? Refuse : starts_series ? Search : Apply;
      Search:  if (searched) state_d = rewinds ? Refuse : Apply;
      default: state_d = Idle;
    endcase
  end

  assign refused_o = state_q == Refuse;
  assign answer_o = apply || refused_o;

  // Doing it.

  assign start_o = {
    apply && op_q inside {OpLoadDecryptKey, OpDecrypt},
    apply && (encrypts || op_q inside {OpLoadEncryptKey, OpLoadPublicKey})
  };

  assign command_o = '{
          job: '{
              load_secret: op_q inside {OpLoadEncryptKey, OpLoadDecryptKey},
              load_public: op_q == OpLoadPublicKey,
              encrypt: op_q == OpEncrypt,
              encrypt_public: op_q == OpEncryptPublic,
              decrypt: op_q == OpDecrypt
          },
          key:
          op_q
          ==
          OpLoadPublicKey
          ?
          KeyPublic
          :
          op_q
          ==
          OpLoadDecryptKey
          ?
          lane_key
          :
          KeySparse,
          live: live,
          turns: turns,
          final_sample: final_sample_q,
          c0_bits: bits_q[0][5:0],
          c1_bits: bits_q[1][5:0],
          origin: origin_q,
          span: range_q[15:0],
          low: range_q[31:16],
          counter: counter_q
      };

  assign table_write_o = '{
          valid: apply && target_q.table_entry,
          index: entry,
          turn: write_data_i
      };

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      state_q      <= Idle;
      error_q      <= ErrorNone;
      samples_q    <= '0;
      bits_q       <= '0;
      origin_q     <= '0;
      range_q      <= '0;
      first_q      <= '0;
      counter_q    <= '0;
      table_fill_q <= '0;
      record_q     <= 1'b0;
      cycles_q     <= '0;
      timing_q     <= '0;
    end else begin
      state_q  <= state_d;
      record_q <= apply && (starts_series || encrypts);
      if (state_q == Judge) error_q <= verdict;
      if (state_q == Search && searched && rewinds) error_q <= ErrorCounter;

      if (apply) begin
        if (target_q.samples) samples_q <= write_data_i;
        if (target_q.bits) bits_q <= write_data_i[15:0];
        if (target_q.origin) origin_q <= write_data_i;
        if (target_q.range) range_q <= write_data_i;
        if (target_q.first_low) first_q[0] <= write_data_i;
        if (target_q.first_high) first_q[1] <= write_data_i;
        if (target_q.table_entry && table_fill_q == 9'(entry)) table_fill_q <= table_fill_q + 1'b1;
        if (starts_series) counter_q <= first_q;
        if (encrypts) counter_q <= next_counter_q[63:0];
      end

      for (int i = 0; i < 2; i++) begin
        timing_q[i] <= start_o[i] || (timing_q[i] && busy_i[i]);
        if (start_o[i]) cycles_q[i] <= '0;
        else if (timing_q[i] && busy_i[i]) cycles_q[i] <= cycles_q[i] + 1'b1;
      end
    end

    if (!rst_ni || (apply && op_q == OpWipe)) begin
      wipe_o       <= 1'b1;
      wipe_count_q <= '0;
    end else if (wipe_o) begin
      wipe_o       <= !(&wipe_count_q);
      wipe_count_q <= wipe_count_q + 1'b1;
    end

    clearing_q <= wipe_o;
    if (clearing_q) begin
      seeds_o          <= '0;
      key_written_q    <= '0;
      public_written_q <= '0;
      error_written_q  <= '0;
      series_q         <= SeriesNone;
    end else if (apply) begin
      for (int i = 0; i < 8; i++) begin
        if (word == 3'(i)) begin
          if (target_q.key_seed) {key_written_q[i], seeds_o.key[i]} <= {1'b1, write_data_i};
          if (target_q.public_seed)
            {public_written_q[i], seeds_o.series[i]} <= {1'b1, write_data_i};
          if (target_q.error_seed) {error_written_q[i], seeds_o.error[i]} <= {1'b1, write_data_i};
        end
      end
      // A word written over a whole key begins a new one. Were it to change only part, the key
      // could be searched for a word at a time.
      if (target_q.key_seed && &key_written_q) key_written_q <= 8'd1 << word;
      if (target_q.public_seed || target_q.error_seed) series_q <= SeriesNone;
      if (starts_series) begin
        series_q         <= op_q == OpStartSeries ? SeriesSecret : SeriesPublic;
        public_written_q <= '0;
        error_written_q  <= '0;
      end
    end
  end

  always_comb begin
    readable_o = (read_address_i & ~12'h03c) == '0;
    unique case (read_address_i & 12'h03c)
      AtId: read_data_o = 32'h4c494556;
      AtBuild: read_data_o = {5'd0, Duplex, Decrypts, Encrypts, 8'(K), 8'(LogN), 8'(Preset)};
      AtStatus: read_data_o = 32'({bad_residue_i, table_fill_q[8], series_q, keys_i, busy});
      AtError: read_data_o = 32'(error_q);
      AtSamples: read_data_o = samples_q;
      AtBits: read_data_o = 32'(bits_q);
      AtOrigin: read_data_o = origin_q;
      AtRange: read_data_o = range_q;
      AtFirstLow: read_data_o = first_q[0];
      AtFirstHigh: read_data_o = first_q[1];
      AtCounterLow: read_data_o = counter_q[0];
      AtCounterHigh: read_data_o = counter_q[1];
      AtEncryptCycles: read_data_o = cycles_q[0];
      AtDecryptCycles: read_data_o = cycles_q[1];
      default: begin
        read_data_o = '0;
        readable_o  = 1'b0;
      end
    endcase
  end

  counter_only_rises_in_a_series :
  assert property (@(posedge clk_i) disable iff (!rst_ni) apply && encrypts |=> counter_q > $past(
      counter_q
  ));

endmodule
