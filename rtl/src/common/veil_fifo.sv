// A queue whose head is always on show. The writer has no handshake: it watches `room_o`, and may
// push `Margin` more after that falls, so a pipeline can feed it without stalling.
module veil_fifo #(
    parameter int Width  = 1,
    parameter int Depth  = 4,
    parameter int Margin = 0
) (
    input  logic             clk_i,
    input  logic             run_i,    // empties it when low
    input  logic             wipe_i,   // writes `data_i` over every entry in turn
    input  logic             push_i,
    input  logic [Width-1:0] data_i,
    output logic             room_o,
    output logic             valid_o,
    output logic [Width-1:0] data_o,
    input  logic             pop_i,
    output logic             more_o    // there is an entry behind the head
);

  localparam int AddressBits = $clog2(Depth);

  logic [AddressBits:0] write_q, read_q, stored;
  logic advance;

  assign stored  = write_q - read_q;
  assign advance = more_o && (!valid_o || pop_i);

  veil_ram #(
      .Width(Width),
      .Depth(Depth)
  ) u_ram (
      .clk_i,
      .write_i        (push_i || wipe_i),
      .write_address_i(write_q[AddressBits-1:0]),
      .write_data_i   (data_i),
      .read_i         (advance || wipe_i),
      .read_address_i (read_q[AddressBits-1:0]),
      .read_data_o    (data_o)
  );

  always_ff @(posedge clk_i) begin
    if (!run_i && !wipe_i) write_q <= '0;
    else if (push_i || wipe_i) write_q <= write_q + 1'b1;

    if (!run_i) begin
      read_q  <= '0;
      valid_o <= 1'b0;
      room_o  <= 1'b0;
      more_o  <= 1'b0;
    end else begin
      if (advance) read_q <= read_q + 1'b1;
      valid_o <= advance || (valid_o && !pop_i);
      room_o  <= int'(stored) < Depth - Margin - 1;
      more_o  <= push_i || stored > 1 || (more_o && !advance);
    end
  end

  no_overflow :
  assert property (@(posedge clk_i) run_i && push_i |-> int'(stored) < Depth);
  no_underflow :
  assert property (@(posedge clk_i) run_i && pop_i |-> valid_o);

endmodule
