// Passes buffers from the loader to the engine, to the unloader and back, and gives the engine its
// phases:
//
//   load_secret      forward
//   encrypt          inverse
//   decrypt          forward, times the key, inverse
//   encrypt_public   u: forward.  a: times u, inverse.  u: times the key, inverse.
module veil_scheduler
  import veil_pkg::*;
#(
    parameter int Buffers = 3
) (
    input  logic clk_i,
    input  logic run_i,
    input  job_t job_i,
    output logic key_loaded_o,

    output logic   free_o,
    output store_t free_store_o,
    input  logic   claim_i,
    input  logic   filled_i,
    input  store_t filled_store_i,

    output logic   start_o,
    output phase_e phase_o,
    output store_t target_o,
    output store_t factor_o,
    input  logic   done_i,

    output logic   pad_valid_o,
    output store_t pad_store_o,
    input  logic   release_i
);

  logic loading_key;
  logic [Buffers:1] free_q;

  assign loading_key = job_i.load_secret || job_i.load_public;
  assign free_o = free_q != '0;

  always_comb begin
    free_store_o = KeyStore;
    for (int i = Buffers; i >= 1; i--) if (free_q[i] && !loading_key) free_store_o = store_t'(i);
  end

  always_ff @(posedge clk_i) begin
    for (int i = 1; i <= Buffers; i++) begin
      if (!run_i || (release_i && pad_store_o == store_t'(i))) free_q[i] <= 1'b1;
      else if (claim_i && free_store_o == store_t'(i)) free_q[i] <= 1'b0;
    end
  end

  typedef struct packed {
    logic   working;
    logic   start;
    phase_e phase;
    store_t target;
    store_t factor;   // the key, unless a transformed u is waiting
  } state_t;

  state_t state_d, state_q;
  logic filled, finished;
  store_t filled_store;

  always_comb begin
    state_d       = state_q;
    state_d.start = 1'b0;
    finished      = 1'b0;

    if (!state_q.working) begin
      if (filled && !job_i.load_public) begin
        state_d.working = 1'b1;
        state_d.start   = 1'b1;
        state_d.target  = filled_store;
        if (job_i.encrypt) state_d.phase = PhaseInverse;
        else state_d.phase = state_q.factor == KeyStore ? PhaseForward : PhaseMultiply;
      end
    end else if (done_i) begin
      unique case (state_q.phase)
        PhaseForward: begin
          state_d.working = job_i.decrypt;
          state_d.phase   = PhaseMultiply;
          state_d.factor  = job_i.encrypt_public ? state_q.target : KeyStore;
        end
        PhaseMultiply: state_d.phase = PhaseInverse;
        default: begin
          finished        = 1'b1;
          state_d.working = state_q.factor != KeyStore;
          state_d.phase   = PhaseMultiply;
          state_d.target  = state_q.factor;
          state_d.factor  = KeyStore;
        end
      endcase
      state_d.start = state_d.working;
    end
  end

  always_ff @(posedge clk_i) state_q <= run_i ? state_d : '0;

  assign start_o      = state_q.start;
  assign phase_o      = state_q.phase;
  assign target_o     = state_q.target;
  assign factor_o     = state_q.factor;
  assign key_loaded_o = job_i.load_public ? filled : job_i.load_secret && done_i;

  // Neither queue can fill: there are only so many buffers.
  logic [1:0] unused_room, unused_more;

  veil_fifo #(
      .Width($bits(store_t))
  ) u_filled (
      .clk_i,
      .run_i,
      .wipe_i (1'b0),
      .push_i (filled_i),
      .data_i (filled_store_i),
      .room_o (unused_room[0]),
      .valid_o(filled),
      .data_o (filled_store),
      .pop_i  (filled && !state_q.working),
      .more_o (unused_more[0])
  );

  veil_fifo #(
      .Width($bits(store_t))
  ) u_pads (
      .clk_i,
      .run_i,
      .wipe_i (1'b0),
      .push_i (finished),
      .data_i (state_q.target),
      .room_o (unused_room[1]),
      .valid_o(pad_valid_o),
      .data_o (pad_store_o),
      .pop_i  (release_i),
      .more_o (unused_more[1])
  );

endmodule
