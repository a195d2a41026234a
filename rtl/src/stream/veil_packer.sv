// Lays the top `bits_i` bits of each word end to end in beats, and queues them. It takes a word a
// cycle, and `Margin` more after `room_o` falls. A packet that does not end on a whole beat needs
// an idle cycle after it.
module veil_packer
  import veil_pkg::*;
#(
    parameter int W      = 32,
    parameter int Margin = 0
) (
    input logic clk_i,
    input logic run_i,
    input logic wipe_i,
    input logic en_i,

    input  logic         valid_i,
    input  logic         last_i,
    input  logic [  5:0] bits_i,
    input  logic [W-1:0] turn_i,
    output logic         room_o,
    output logic         idle_o,

    output logic  tvalid_o,
    input  logic  tready_i,
    output beat_t beat_o
);

  localparam int Stages = 5;

  typedef struct packed {
    logic        valid;
    logic        last;
    logic        full;    // the value reaches the end of a beat
    logic [5:0]  ending;  // where in a beat the next one would start
    logic [63:0] data;
  } value_t;

  function automatic logic [63:0] rotate(logic [63:0] data, logic [5:0] places);
    return data << places | data >> 6'(-places);
  endfunction

  logic [5:0] fill_q;
  logic [6:0] ending;
  value_t masked_q, coarse_q, placed_q;
  logic [63:0] spilt_q, held_q;
  logic [7:0] keep_q, tail_keep_q;
  logic push_q, tail_q, spills;
  beat_t beat_q;

  assign ending = 7'(fill_q) + 7'(bits_i);
  assign spills = placed_q.full && placed_q.ending != '0;

  always_ff @(posedge clk_i) begin
    if (!run_i) fill_q <= '0;
    else if (valid_i) fill_q <= last_i ? '0 : ending[5:0];

    // Rotating left to where it ends puts a value in place, with what spills over at the bottom.
    if (en_i) begin
      masked_q <= '{
          valid: valid_i && run_i,
          last: last_i,
          full: ending[6],
          ending: ending[5:0],
          data: (64'(turn_i) << 64 - W) & ~({64{1'b1}} >> bits_i)
      };

      coarse_q <= masked_q;
      coarse_q.data <= rotate(masked_q.data, {masked_q.ending[5:3], 3'd0});

      placed_q <= coarse_q;
      placed_q.data <= rotate(coarse_q.data, {3'd0, coarse_q.ending[2:0]});
      spilt_q <= coarse_q.full ? ~({64{1'b1}} << coarse_q.ending) : '0;
      for (int i = 0; i < 8; i++) keep_q[i] <= coarse_q.ending > 6'(8 * i);

      tail_keep_q <= keep_q;
      if (tail_q) beat_q <= '{last: 1'b1, keep: tail_keep_q, data: held_q};
      else begin
        beat_q <= '{
            last: placed_q.last && !spills,
            keep: placed_q.full ? '1 : keep_q,
            data: held_q | (placed_q.data & ~spilt_q)
        };
      end
    end

    if (!run_i) begin
      held_q <= '0;
      push_q <= 1'b0;
      tail_q <= 1'b0;
    end else begin
      push_q <= tail_q || (placed_q.valid && (placed_q.full || placed_q.last));
      tail_q <= placed_q.valid && placed_q.last && spills;
      if (tail_q) held_q <= '0;
      else if (placed_q.valid) begin
        held_q <= placed_q.full || placed_q.last ? placed_q.data & spilt_q : held_q | placed_q.data;
      end
    end
  end

  logic queued, more;

  veil_fifo #(
      .Width ($bits(beat_t)),
      .Depth (64),
      .Margin(Margin + Stages)
  ) u_queue (
      .clk_i,
      .run_i,
      .wipe_i,
      .push_i (push_q),
      .data_i (beat_q),
      .room_o,
      .valid_o(queued),
      .data_o (beat_o),
      .pop_i  (tvalid_o && tready_i),
      .more_o (more)
  );

  assign tvalid_o = queued && run_i;
  assign idle_o =
      !(masked_q.valid || coarse_q.valid || placed_q.valid || tail_q || push_q || more || queued);

  tail_has_its_cycle :
  assert property (@(posedge clk_i) run_i && tail_q |-> !placed_q.valid);
  beat_holds_until_taken :
  assert
      property (@(posedge clk_i) disable iff (!run_i) tvalid_o && !tready_i |=> tvalid_o && $stable(
      beat_o
  ));

endmodule
