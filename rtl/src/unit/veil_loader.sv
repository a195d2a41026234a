// Fills one store after another, a value a cycle, with what each job starts from:
//
//   load_secret      the secret over N, which spares every inverse transform its division
//   load_public      b, from the stream
//   encrypt          c1 times the key, both in NTT form
//   encrypt_public   u over N, a whole row a cycle; and then a, in a second buffer
//   decrypt          c1 from the stream, expanded to residues
module veil_loader
  import veil_pkg::*;
#(
    parameter  int Preset  = 1,
    parameter  int LogN    = 15,
    parameter  int K       = 30,
    parameter  int Lanes   = 8,
    localparam int RowBits = LogN - $clog2(Lanes)
) (
    input logic               clk_i,
    input logic               run_i,
    input logic               wipe_i,
    input logic               en_i,
    input job_t               job_i,
    input logic               main_i,
    input logic   [31-LogN:0] final_ciphertext_i,
    input logic   [      5:0] bits_i,
    input logic   [     63:0] counter_i,
    input seeds_t             seeds_i,

    input  logic        tvalid_i,
    output logic        tready_o,
    input  logic [63:0] tdata_i,
    output logic        bad_residue_o,

    input  logic   free_i,
    input  store_t free_store_i,
    output logic   claim_o,
    output logic   filled_o,      // `load_store_o` is whole

    output logic                      key_read_o,
    output logic [RowBits-1:0]        key_row_o,
    input  logic [  Lanes-1:0][K-1:0] key_i,

    output logic                        load_o,
    output store_t                      load_store_o,
    output logic   [RowBits-1:0]        load_row_o,
    output logic   [  Lanes-1:0][K-1:0] load_data_o    // a cycle after the rest
);

  localparam int W = word_bits(K);
  localparam int LaneBits = $clog2(Lanes);
  localparam logic [K-1:0] Q = K'(prime(K));
  // N divides q − 1.
  localparam logic [K-1:0] MinusOverN = Q >> LogN;
  localparam logic [K-1:0] OverN = Q - MinusOverN;
  // Cycles from taking a value to choosing the multiplier's operands.
  localparam int Front = UnpackerLatency + ScalerLatency;

  function automatic logic [K-1:0] ternary(logic plus, logic minus);
    return plus == minus ? '0 : plus ? OverN : MinusOverN;
  endfunction

  typedef struct packed {
    logic            valid;
    logic            whole_row;
    store_t          store;
    logic [LogN-1:0] index;
  } step_t;

  logic streamed_q, drawing_q, open_q, more_q, ephemeral_q, ends_q, spent_q, take;
  logic stream_ready, draw_valid, pop;
  logic [31-LogN:0] left_q;
  logic [LogN-1:0] index_q, stride;
  logic [63:0] draw;
  store_t store_q;

  assign take    = open_q && (streamed_q ? stream_ready : draw_valid);
  assign claim_o = more_q && free_i && (!open_q || (take && ends_q));
  assign stride  = ephemeral_q ? LogN'(Lanes) : LogN'(1);

  always_comb begin
    if (ephemeral_q) pop = &(index_q[4:0] | 5'(Lanes - 1));
    else pop = job_i.load_secret || W == 64 || index_q[0];
  end

  always_ff @(posedge clk_i) begin
    streamed_q <= job_i.load_public || job_i.decrypt;
    drawing_q  <= run_i && !streamed_q;
    if (!run_i) begin
      open_q      <= 1'b0;
      more_q      <= 1'b1;
      ephemeral_q <= 1'b0;
      ends_q      <= 1'b0;
      spent_q     <= 1'b0;
      left_q      <= job_i.load_secret || job_i.load_public ? '0 : final_ciphertext_i;
      index_q     <= '0;
      store_q     <= KeyStore;
    end else begin
      if (take) begin
        index_q <= index_q + stride;
        ends_q  <= index_q == -(stride << 1);
        if (ends_q) open_q <= 1'b0;
      end
      if (claim_o) begin
        open_q      <= 1'b1;
        store_q     <= free_store_i;
        ephemeral_q <= job_i.encrypt_public && !ephemeral_q;
      end
      // A ciphertext's last buffer has been claimed.
      spent_q <= claim_o && (!job_i.encrypt_public || ephemeral_q);
      if (spent_q) begin
        left_q <= left_q - 1'b1;
        more_q <= left_q != '0;
      end
    end
  end

  logic [W-1:0] turn;
  logic [K-1:0] expanded, residue;

  veil_unpacker #(
      .W(W)
  ) u_unpacker (
      .clk_i,
      .run_i,
      .wipe_i,
      .en_i,
      .bits_i (job_i.load_public ? 6'(K) : bits_i),
      .tvalid_i,
      .tready_o,
      .tdata_i,
      .want_i (run_i && open_q && streamed_q),
      .ready_o(stream_ready),
      .turn_o (turn)
  );

  veil_scaler #(
      .K(K)
  ) u_expand (
      .clk_i,
      .en_i,
      .value_i(turn),
      .value_o(expanded)
  );

  veil_draws #(
      .Preset(Preset),
      .LogN  (LogN),
      .K     (K)
  ) u_draws (
      .clk_i,
      .run_i   (drawing_q),
      .wipe_i,
      .secret_i(job_i.load_secret),
      .main_i,
      .public_i(job_i.encrypt_public),
      .counter_i,
      .seeds_i,
      .valid_o (draw_valid),
      .word_o  (draw),
      .pop_i   (take && pop)
  );

  step_t step_q, at_operands, at_product;
  logic [63:0] draw_q;
  logic [K-1:0] uniform;
  logic [Lanes-1:0][1:0] pairs;
  logic plus, minus;

  always_ff @(posedge clk_i) begin
    if (en_i) begin
      step_q <= '{valid: take && run_i, whole_row: ephemeral_q, store: store_q, index: index_q};
      draw_q <= draw;
    end
  end

  veil_secret_sampler #(
      .LogN(LogN)
  ) u_secret (
      .clk_i,
      .run_i,
      .en_i,
      .main_i,
      .valid_i(step_q.valid && job_i.load_secret),
      .draw_i (draw_q),
      .plus_o (plus),
      .minus_o(minus)
  );

  veil_delay #(
      .Width (K),
      .Cycles(UnpackerLatency - 1)
  ) u_uniform (
      .clk_i,
      .en_i,
      .data_i(W == 32 && step_q.index[0] ? K'(draw_q >> 32) : K'(draw_q)),
      .data_o(uniform)
  );

  veil_delay #(
      .Width (K),
      .Cycles(ScalerLatency)
  ) u_residue (
      .clk_i,
      .en_i,
      .data_i(job_i.load_public ? turn[W-1-:K] : uniform),
      .data_o(residue)
  );

  veil_delay #(
      .Width ($bits(step_t)),
      .Cycles(Front - 1)
  ) u_to_operands (
      .clk_i,
      .en_i,
      .data_i(step_q),
      .data_o(at_operands)
  );

  // The secret's coefficient and the key's row are both due with `at_operands`.
  if (SecretLatency != Front - 1 || StoreLatency != Front - 1) begin : g_misaligned
    $error("The loader's sources take unequal times.");
  end

  assign key_read_o = job_i.encrypt && step_q.valid && step_q.index[LaneBits-1:0] == '0;
  assign key_row_o  = step_q.index[LogN-1:LaneBits];

  logic [K-1:0] value_q, factor_q, product;

  always_ff @(posedge clk_i) begin
    if (en_i) begin
      value_q  <= job_i.load_secret ? ternary(plus, minus) : job_i.decrypt ? expanded : residue;
      factor_q <= job_i.encrypt ? key_i[at_operands.index[LaneBits-1:0]] : K'(1);
    end
    bad_residue_o <= job_i.load_public && at_operands.valid && residue >= Q;
  end

  veil_mod_multiplier #(
      .K(K)
  ) u_multiplier (
      .clk_i,
      .en_i,
      .a_i      (value_q),
      .b_i      (factor_q),
      .product_o(product)
  );

  veil_delay #(
      .Width ($bits(step_t)),
      .Cycles(1 + multiplier_latency(K))
  ) u_to_product (
      .clk_i,
      .en_i,
      .data_i(at_operands),
      .data_o(at_product)
  );

  veil_delay #(
      .Width ($bits(pairs)),
      .Cycles(Front + multiplier_latency(K))
  ) u_pairs (
      .clk_i,
      .en_i,
      .data_i((2 * Lanes)'(draw_q >> {step_q.index[4:0] & ~5'(Lanes - 1), 1'b0})),
      .data_o(pairs)
  );

  assign load_o = at_product.valid && (at_product.whole_row || &at_product.index[LaneBits-1:0]);
  assign load_store_o = at_product.store;
  assign load_row_o = at_product.index[LogN-1:LaneBits];
  assign filled_o = load_o && &load_row_o;

  always_ff @(posedge clk_i) begin
    if (wipe_i) load_data_o <= '0;
    else if (at_product.valid) begin
      if (!at_product.whole_row) load_data_o <= {product, load_data_o[Lanes-1:1]};
      else for (int i = 0; i < Lanes; i++) load_data_o[i] <= ternary(pairs[i][0], pairs[i][1]);
    end
  end

endmodule
