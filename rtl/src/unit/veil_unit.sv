// Runs one command at a time. Its ciphertexts overlap: while the engine transforms one, the loader
// fills the next one's buffer and the unloader empties the last one's.
//
// The datapath has no reset. During a wipe it runs, on zeros, until nothing of a secret is left.
module veil_unit
  import veil_pkg::*;
#(
    parameter int          Preset   = 1,
    parameter int          LogN     = 15,
    parameter int          K        = 30,
    parameter logic [63:0] Root     = 64'd15589,
    parameter int          Lanes    = 8,
    parameter int          Buffers  = 3,
    parameter bit          Encrypts = 1'b1,
    parameter bit          Decrypts = 1'b1
) (
    input logic clk_i,
    input logic rst_ni,
    input logic wipe_i,

    input  logic         start_i,
    input  command_t     command_i,
    input  seeds_t       seeds_i,
    input  table_write_t table_write_i,
    output logic         busy_o,
    output logic         decrypting_o,
    output key_e         key_o,
    output logic         bad_residue_o,

    // To the loader: a public key, or c1.
    input  logic        early_tvalid_i,
    output logic        early_tready_o,
    input  logic [63:0] early_tdata_i,

    // To the unloader: samples, or c0.
    input  logic        late_tvalid_i,
    output logic        late_tready_o,
    input  logic [63:0] late_tdata_i,

    output logic  tvalid_o,
    input  logic  tready_i,
    output beat_t beat_o
);

  localparam int RowBits = LogN - $clog2(Lanes);

  // Masking the jobs lets synthesis remove all that serves only the others.
  localparam job_t Possible = '{
      load_secret: 1'b1,
      load_public: Encrypts,
      encrypt: Encrypts,
      encrypt_public: Encrypts,
      decrypt: Decrypts
  };

  command_t command_q;
  logic run_q, wipe_q, loader_en, unloader_en, key_loaded, unloaded, done, bad_residue;

  assign done = run_q && (key_loaded || unloaded);
  assign decrypting_o = command_q.job.decrypt;

  always_ff @(posedge clk_i) begin
    if (!rst_ni || wipe_i) begin
      command_q     <= '0;
      busy_o        <= 1'b0;
      run_q         <= 1'b0;
      key_o         <= KeyNone;
      bad_residue_o <= 1'b0;
    end else begin
      busy_o <= start_i || (busy_o && !done);
      // The blocks take their first state from the command, in the cycle before they run.
      run_q  <= busy_o && !done;
      if (start_i) begin
        command_q     <= command_i;
        command_q.job <= command_i.job & Possible;
        bad_residue_o <= 1'b0;
        if (command_i.job.load_secret || command_i.job.load_public) key_o <= KeyNone;
      end
      if (run_q && bad_residue) bad_residue_o <= 1'b1;
      if (run_q && key_loaded && !bad_residue_o) key_o <= command_q.key;
    end
    wipe_q <= wipe_i;
  end

  veil_repeater u_loader_en (
      .clk_i,
      .data_i(wipe_i || busy_o),
      .data_o(loader_en)
  );

  veil_repeater u_unloader_en (
      .clk_i,
      .data_i(wipe_i || busy_o),
      .data_o(unloader_en)
  );

  typedef enum int {
    Operands,
    Factors,
    Pads,
    Readers
  } reader_e;

  logic read[Readers];
  store_t read_store[Readers];
  logic [1:0][RowBits-1:0] read_rows[Readers];
  logic [1:0][Lanes*K-1:0] read_data[Readers];

  logic [1:0] write;
  logic [1:0][RowBits-1:0] write_rows;
  logic [1:0][Lanes*K-1:0] write_data;

  logic load;
  store_t load_store;
  logic [RowBits-1:0] load_row;
  logic [Lanes*K-1:0] load_data;

  logic free, claim, filled, start, phase_done, pad_valid, released;
  store_t free_store, target, pad_store, pad_store_q;
  phase_e phase;

  // A job multiplies in the loader or in the engine, never both, so they share a port.
  logic key_read, factor_read;
  logic [RowBits-1:0] key_row, factor_row, shared_row;

  assign shared_row           = command_q.job.encrypt ? key_row : factor_row;
  assign read[Factors]        = key_read || factor_read;
  assign read_rows[Factors]   = {shared_row ^ RowBits'(1), shared_row};
  assign read_store[Operands] = target;
  assign read_store[Pads]     = pad_store_q;

  always_ff @(posedge clk_i) pad_store_q <= pad_valid ? pad_store : KeyStore;

  veil_stores #(
      .LogN   (LogN),
      .K      (K),
      .Lanes  (Lanes),
      .Stores (1 + Buffers),
      .Readers(Readers)
  ) u_stores (
      .clk_i,
      .run_i        (run_q),
      .wipe_i       (wipe_q),
      .read_i       (read),
      .read_store_i (read_store),
      .read_rows_i  (read_rows),
      .read_data_o  (read_data),
      .write_i      (write),
      .write_store_i(target),
      .write_rows_i (write_rows),
      .write_data_i (write_data),
      .load_i       (load),
      .load_store_i (load_store),
      .load_row_i   (load_row),
      .load_data_i  (load_data)
  );

  veil_scheduler #(
      .Buffers(Buffers)
  ) u_scheduler (
      .clk_i,
      .run_i         (run_q),
      .job_i         (command_q.job),
      .key_loaded_o  (key_loaded),
      .free_o        (free),
      .free_store_o  (free_store),
      .claim_i       (claim),
      .filled_i      (filled),
      .filled_store_i(load_store),
      .start_o       (start),
      .phase_o       (phase),
      .target_o      (target),
      .factor_o      (read_store[Factors]),
      .done_i        (phase_done),
      .pad_valid_o   (pad_valid),
      .pad_store_o   (pad_store),
      .release_i     (released)
  );

  veil_loader #(
      .Preset(Preset),
      .LogN  (LogN),
      .K     (K),
      .Lanes (Lanes)
  ) u_loader (
      .clk_i,
      .run_i             (run_q),
      .wipe_i            (wipe_q),
      .en_i              (loader_en),
      .job_i             (command_q.job),
      .main_i            (command_q.key == KeyMain),
      .final_ciphertext_i(command_q.final_sample[31:LogN]),
      .bits_i            (command_q.c1_bits),
      .counter_i         (command_q.counter),
      .seeds_i,
      .tvalid_i          (early_tvalid_i),
      .tready_o          (early_tready_o),
      .tdata_i           (early_tdata_i),
      .bad_residue_o     (bad_residue),
      .free_i            (free),
      .free_store_i      (free_store),
      .claim_o           (claim),
      .filled_o          (filled),
      .key_read_o        (key_read),
      .key_row_o         (key_row),
      .key_i             (read_data[Factors][0]),
      .load_o            (load),
      .load_store_o      (load_store),
      .load_row_o        (load_row),
      .load_data_o       (load_data)
  );

  veil_engine #(
      .LogN (LogN),
      .K    (K),
      .Root (Root),
      .Lanes(Lanes)
  ) u_engine (
      .clk_i,
      .run_i        (run_q),
      .wipe_i       (wipe_q),
      .start_i      (start),
      .phase_i      (phase),
      .done_o       (phase_done),
      .read_o       (read[Operands]),
      .read_rows_o  (read_rows[Operands]),
      .read_data_i  (read_data[Operands]),
      .factor_read_o(factor_read),
      .factor_row_o (factor_row),
      .factor_i     (read_data[Factors][0]),
      .write_o      (write),
      .write_rows_o (write_rows),
      .write_data_o (write_data)
  );

  veil_unloader #(
      .Preset(Preset),
      .LogN  (LogN),
      .K     (K),
      .Root  (Root),
      .Lanes (Lanes)
  ) u_unloader (
      .clk_i,
      .run_i       (run_q),
      .wipe_i      (wipe_q),
      .en_i        (unloader_en),
      .command_i   (command_q),
      .error_seed_i(seeds_i.error),
      .table_write_i,
      .done_o      (unloaded),
      .pad_valid_i (pad_valid),
      .release_o   (released),
      .read_o      (read[Pads]),
      .read_rows_o (read_rows[Pads]),
      .read_data_i (read_data[Pads]),
      .tvalid_i    (late_tvalid_i),
      .tready_o    (late_tready_o),
      .tdata_i     (late_tdata_i),
      .tvalid_o,
      .tready_i,
      .beat_o
  );

  starts_when_idle :
  assert property (@(posedge clk_i) rst_ni && start_i |-> !busy_o && $onehot(command_i.job));

endmodule
