// Centred binomial errors, one a cycle, ErrorLatency cycles after each is taken.
//
// Each needs 32 bits of attempt 0 and 10 of attempt 1. So 32 of them take three blocks, which the
// cipher makes in 30 cycles.
module veil_errors
  import veil_pkg::*;
#(
    parameter int Preset = 1,
    parameter int LogN   = 15
) (
    input  logic               clk_i,
    input  logic               run_i,
    input  logic               wipe_i,
    input  logic               en_i,
    input  logic               public_i,   // each ciphertext has N for c1, before those for c0
    input  logic        [63:0] counter_i,
    input  seed_t              seed_i,
    output logic               ready_o,
    input  logic               take_i,
    output logic signed [ 5:0] error_o
);

  localparam logic [5:0] Eta = 6'd21;

  // Which of a group's three blocks, one-hot: attempt 1's, then the two of attempt 0.
  logic [2:0] asked_q, arriving_q;
  logic [LogN-6:0] group_q;
  logic c1_q;
  logic [63:0] index_q;
  logic [4:0] slot_q, read_slot_q;
  logic pop_words_q, pop_extras_q;
  logic taken, block_valid;
  nonce_t nonce;

  assign nonce = '{
          index: index_q,
          attempt: 16'(asked_q[0]),
          preset: 8'(Preset),
          purpose: c1_q ? PurposeC1Error : PurposeC0Error,
          block: asked_q[0] ? 32'(group_q) : 32'({group_q, asked_q[2]})
      };

  always_ff @(posedge clk_i) begin
    if (!run_i) begin
      asked_q    <= 3'b001;
      arriving_q <= 3'b001;
      group_q    <= '0;
      c1_q       <= public_i;
      index_q    <= counter_i;
      slot_q     <= '0;
    end else begin
      if (taken) asked_q <= {asked_q[1:0], asked_q[2]};
      if (taken && asked_q[2]) begin
        group_q <= group_q + 1'b1;
        if (&group_q) c1_q <= public_i && !c1_q;
        if (&group_q && !c1_q) index_q <= index_q + 1'b1;
      end
      if (block_valid) arriving_q <= {arriving_q[1:0], arriving_q[2]};
      if (take_i) slot_q <= slot_q + 1'b1;
    end
  end

  logic [31:0][15:0] block;
  logic [31:0][9:0] cut, extras;
  logic [15:0][31:0] words;
  logic room, words_valid, more_words;
  logic unused_room, unused_valid, unused_more;

  for (genvar i = 0; i < 32; i++) begin : g_cut
    logic [5:0] unused_bits;
    assign {unused_bits, cut[i]} = block[i];
  end

  veil_chacha u_chacha (
      .clk_i,
      .run_i,
      .wipe_i,
      .en_i   (room),
      .seed_i,
      .nonce_i(nonce),
      .taken_o(taken),
      .valid_o(block_valid),
      .block_o(block)
  );

  veil_fifo #(
      .Width ($bits(words)),
      .Depth (8),
      .Margin(2)
  ) u_words (
      .clk_i,
      .run_i,
      .wipe_i,
      .push_i (block_valid && !arriving_q[0]),
      .data_i (block),
      .room_o (room),
      .valid_o(words_valid),
      .data_o (words),
      .pop_i  (pop_words_q),
      .more_o (more_words)
  );

  // This one fills at half the pace of the other.
  veil_fifo #(
      .Width($bits(extras)),
      .Depth(8)
  ) u_extras (
      .clk_i,
      .run_i,
      .wipe_i,
      .push_i (block_valid && arriving_q[0]),
      .data_i (cut),
      .room_o (unused_room),
      .valid_o(unused_valid),
      .data_o (extras),
      .pop_i  (pop_extras_q),
      .more_o (unused_more)
  );

  // With a second block in hand, a few more errors can be taken whatever became of the last few.
  always_ff @(posedge clk_i) begin
    ready_o      <= run_i && words_valid && more_words;
    pop_words_q  <= run_i && take_i && &slot_q[3:0];
    pop_extras_q <= run_i && take_i && &slot_q;
    read_slot_q  <= slot_q;
  end

  logic [2:0][13:0] bits_q;
  logic [2:0][ 3:0] ones_q;

  always_ff @(posedge clk_i) begin
    if (en_i) begin
      bits_q <= {extras[read_slot_q], words[read_slot_q[3:0]]};
      for (int i = 0; i < 3; i++) ones_q[i] <= 4'($countones(bits_q[i]));
      error_o <= 6'(ones_q[0]) + 6'(ones_q[1]) + 6'(ones_q[2]) - Eta;
    end
  end

endmodule
