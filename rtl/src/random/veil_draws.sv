// The random words of each polynomial that the loader makes, 64 bits at a time, in its order.
//
// A uniform residue of q or more is drawn again from the next attempt's stream. That restarts the
// cipher twice, which the queue hides. Only public streams are ever redrawn.
module veil_draws
  import veil_pkg::*;
#(
    parameter int Preset = 1,
    parameter int LogN   = 15,
    parameter int K      = 30
) (
    input  logic          clk_i,
    input  logic          run_i,
    input  logic          wipe_i,
    input  logic          secret_i,   // one polynomial: a secret
    input  logic          main_i,     // the main one, not the sparse
    input  logic          public_i,   // u and a by turns; with neither, one c1 after another
    input  logic   [63:0] counter_i,
    input  seeds_t        seeds_i,
    output logic          valid_o,
    output logic   [63:0] word_o,
    input  logic          pop_i
);

  localparam int W = word_bits(K);
  localparam int PerWord = 64 / W;
  localparam int N = 2 ** LogN;
  // One residue in 2^(K − 18) is redrawn. Under a wide prime that is too seldom to hide.
  localparam int Depth = W == 32 ? 512 : 32;

  // For a cycle before each start, the cipher is emptied and aimed at `position_q`.
  logic aiming_q;
  logic ephemeral_q, uniform_q, redrawing_q, ends_q, spent_q, flowing, room;
  logic [63:0] index_q;
  logic [15:0] attempt_q;
  logic [LogN-1:0] position_q, penultimate_q;
  logic [LogN-4:0] block_q;
  seed_t seed_q;
  purpose_e purpose_q;
  logic indexed_q;

  assign flowing = run_i && !aiming_q;

  logic taken, block_valid;
  logic [7:0][63:0] block;

  always_ff @(posedge clk_i) begin
    seed_q <= secret_i ? seeds_i.key : ephemeral_q ? seeds_i.error : seeds_i.series;
    if (aiming_q) begin
      uniform_q <= !secret_i && !ephemeral_q;
      penultimate_q <= LogN'((secret_i ? N : ephemeral_q ? N / 32 : N / PerWord) - 2);
      indexed_q <= !secret_i && (ephemeral_q || !public_i);
      if (secret_i) purpose_q <= main_i ? PurposeMainSecret : PurposeSparseSecret;
      else if (public_i) purpose_q <= ephemeral_q ? PurposeEphemeral : PurposePublicMask;
      else purpose_q <= PurposeMask;
      block_q <= position_q[LogN-1:3];
    end else if (taken) begin
      block_q <= block_q + 1'b1;
    end
  end

  veil_chacha u_chacha (
      .clk_i,
      .run_i  (flowing),
      .wipe_i,
      .en_i   (room),
      .seed_i (seed_q),
      .nonce_i({indexed_q ? index_q : 64'd0, attempt_q, 8'(Preset), purpose_q, 32'(block_q)}),
      .taken_o(taken),
      .valid_o(block_valid),
      .block_o(block)
  );

  // A block leaves in eight cycles. After a restart, the words before `position_q` are skipped.
  logic [2:0] slot_q, skip_q;
  logic reading, picked_q, checked_q;
  logic [PerWord-1:0][W-1:0] picked_word_q, word_q;
  logic [PerWord-1:0] wanted_q, rejected_q;
  logic accept, restart;

  assign reading = block_valid || slot_q != '0;
  assign accept  = flowing && checked_q && rejected_q == '0;
  assign restart = checked_q && (rejected_q != '0 || redrawing_q || ends_q);

  always_ff @(posedge clk_i) begin
    if (!flowing) begin
      slot_q    <= '0;
      skip_q    <= position_q[2:0];
      picked_q  <= 1'b0;
      checked_q <= 1'b0;
    end else begin
      if (reading) slot_q <= slot_q + 1'b1;
      if (reading && slot_q == skip_q) skip_q <= skip_q + 1'b1;
      picked_q  <= reading && slot_q == skip_q;
      checked_q <= picked_q;
    end

    if (reading || wipe_i) picked_word_q <= block[slot_q];
    if (wipe_i || (flowing && picked_q && !restart)) begin
      for (int i = 0; i < PerWord; i++) begin
        if (wanted_q[i]) word_q[i] <= picked_word_q[i];
        rejected_q[i] <= uniform_q && wanted_q[i] && picked_word_q[i][K-1:0] >= K'(prime(K));
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (!run_i) begin
      aiming_q    <= 1'b1;
      ephemeral_q <= public_i;
      index_q     <= counter_i;
      attempt_q   <= '0;
      position_q  <= '0;
      wanted_q    <= '1;
      redrawing_q <= 1'b0;
      ends_q      <= 1'b0;
      spent_q     <= 1'b0;
    end else begin
      aiming_q <= !aiming_q && restart;
      spent_q  <= accept && ends_q && !ephemeral_q;
      if (spent_q) index_q <= index_q + 1'b1;
      if (accept) begin
        attempt_q   <= '0;
        wanted_q    <= '1;
        redrawing_q <= 1'b0;
        ends_q      <= position_q == penultimate_q;
        position_q  <= ends_q ? '0 : position_q + 1'b1;
        if (ends_q) ephemeral_q <= public_i && !ephemeral_q;
      end else if (flowing && checked_q) begin
        attempt_q   <= attempt_q + 1'b1;
        wanted_q    <= rejected_q;
        redrawing_q <= 1'b1;
      end
    end
  end

  logic unused_more;

  veil_fifo #(
      .Width (64),
      .Depth (Depth),
      .Margin(14)
  ) u_queue (
      .clk_i,
      .run_i,
      .wipe_i,
      .push_i(accept),
      .data_i(word_q),
      .room_o(room),
      .valid_o,
      .data_o(word_o),
      .pop_i,
      .more_o(unused_more)
  );

endmodule
