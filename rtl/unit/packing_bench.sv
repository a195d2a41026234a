// Random bits through the unpacker and straight into the packer, at every width, with both ends
// stalling. Each value and each beat is compared with the bits themselves.
module packing_bench
  import veil_pkg::*;
  import bench_pkg::*;
#(
    parameter int W = 32
) (
    input  logic clk_i,
    output logic done_o
);

  localparam int MostValues = 400;

  logic run, in_valid, in_ready, want, ready, room, idle, out_valid, out_ready;
  logic [5:0] bits;
  logic [UnpackerLatency-1:0] valid_q, last_q;
  logic [W-1:0] turn;
  beat_t beat;

  word_t source[MostValues+1];
  int count, beats_in_q, values_in_q, values_out_q, beats_out_q;
  logic finished_q;

  assign want = run && room && values_in_q < count;

  veil_unpacker #(
      .W(W)
  ) u_unpacker (
      .clk_i,
      .run_i   (run),
      .wipe_i  (1'b0),
      .en_i    (1'b1),
      .bits_i  (bits),
      .tvalid_i(in_valid),
      .tready_o(in_ready),
      .tdata_i (source[beats_in_q]),
      .want_i  (want),
      .ready_o (ready),
      .turn_o  (turn)
  );

  veil_packer #(
      .W     (W),
      .Margin(UnpackerLatency)
  ) u_packer (
      .clk_i,
      .run_i   (run),
      .wipe_i  (1'b0),
      .en_i    (1'b1),
      .valid_i (valid_q[UnpackerLatency-1]),
      .last_i  (last_q[UnpackerLatency-1]),
      .bits_i  (bits),
      // The packer must ignore what lies below a value.
      .turn_i  (turn | {W{1'b1}} >> bits),
      .room_o  (room),
      .idle_o  (idle),
      .tvalid_o(out_valid),
      .tready_i(out_ready),
      .beat_o  (beat)
  );

  // So many bits of the source, with zeros above them.
  function automatic word_t slice(int from, int length);
    return word_t'({source[from/64+1], source[from/64]} >> from % 64) & ~({64{1'b1}} << length);
  endfunction

  always_ff @(posedge clk_i) begin
    valid_q <= {valid_q[UnpackerLatency-2:0], want && ready};
    last_q  <= {last_q[UnpackerLatency-2:0], values_in_q == count - 1};
    if (!run) begin
      {beats_in_q, values_in_q, values_out_q, beats_out_q, finished_q} <= '0;
    end else begin
      if (in_valid && in_ready) beats_in_q <= beats_in_q + 1;
      if (want && ready) values_in_q <= values_in_q + 1;
      if (valid_q[UnpackerLatency-1]) begin
        check("a value", word_t'(turn), slice(values_out_q * bits, int'(bits)) << W - int'(bits));
        values_out_q <= values_out_q + 1;
      end
      if (out_valid && out_ready) begin
        automatic int left = count * bits - 64 * beats_out_q;
        check("a beat", beat.data, slice(64 * beats_out_q, left));
        check("tlast", word_t'(beat.last), word_t'(left <= 64));
        check("tkeep", word_t'(beat.keep), ~({64{1'b1}} << (left + 7) / 8) & 64'hff);
        beats_out_q <= beats_out_q + 1;
        finished_q  <= beat.last;
      end
    end
  end

  initial begin
    {done_o, run} = '0;
    for (int trial = 0; trial < 8 * (W == 64 ? 60 : 32); trial++) begin
      automatic int pace = trial % 3 == 0 ? 10 : 90;
      repeat (2 * UnpackerLatency) @(negedge clk_i);
      bits  = 6'(trial / 8 + 1);
      count = trial % 8 == 0 ? 64 : $urandom_range(trial % 2 == 0 ? MostValues : 12, 1);
      foreach (source[i]) source[i] = random_word();
      @(negedge clk_i) run = 1'b1;
      while (!finished_q) begin
        {in_valid, out_ready} = {chance(80), chance(pace)};
        @(negedge clk_i);
      end
      check("the beats taken", word_t'(beats_in_q), word_t'(beats_out_q));
      check("idle", word_t'(idle), 1);
      run = 1'b0;
    end
    done_o = 1'b1;
  end

endmodule
