// Pops an empty queue. It must fail, which shows that assertions are on.
module underflow_bench (
    input  logic clk_i,
    output logic done_o
);

  logic run;
  logic unused_room, unused_valid, unused_data, unused_more;

  veil_fifo u_fifo (
      .clk_i,
      .run_i  (run),
      .wipe_i (1'b0),
      .push_i (1'b0),
      .data_i (1'b0),
      .room_o (unused_room),
      .valid_o(unused_valid),
      .data_o (unused_data),
      .pop_i  (1'b1),
      .more_o (unused_more)
  );

  initial begin
    {done_o, run} = '0;
    repeat (2) @(negedge clk_i);
    run = 1'b1;
    repeat (2) @(negedge clk_i);
    done_o = 1'b1;
  end

endmodule
