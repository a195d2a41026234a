// Cuts a stream into values of `bits_i` bits. Each comes UnpackerLatency cycles after it is taken,
// at the top of a word: as a turn. A beat is accepted only for a value that needs it.
module veil_unpacker #(
    parameter int W = 32
) (
    input logic       clk_i,
    input logic       run_i,
    input logic       wipe_i,
    input logic       en_i,
    input logic [5:0] bits_i,  // holds from the cycle before `run_i`

    input  logic        tvalid_i,
    output logic        tready_o,
    input  logic [63:0] tdata_i,

    input  logic         want_i,
    output logic         ready_o,  // a value is taken when this and `want_i` are high
    output logic [W-1:0] turn_o
);

  // The bits that will be left after the next value. If that is negative, it needs a new beat.
  logic [6:0] spare_q;
  logic [5:0] shift_q;
  logic [2:0] fine_q;
  logic [63:0] newer_q, older_q;
  logic [W+6:0] coarse_q;
  logic [W-1:0] mask_q;

  assign tready_o = want_i && spare_q[6];
  assign ready_o  = tvalid_i || !spare_q[6];

  always_ff @(posedge clk_i) begin
    if (!run_i) spare_q <= -7'(bits_i);
    else if (want_i && ready_o) spare_q <= 7'(spare_q[5:0]) - 7'(bits_i);

    if (wipe_i) {newer_q, older_q} <= '0;
    else if (tvalid_i && tready_o) {newer_q, older_q} <= {tdata_i, newer_q};

    if (en_i) begin
      shift_q  <= spare_q[5:0];
      mask_q   <= ~({W{1'b1}} >> bits_i);
      coarse_q <= (W + 7)'({newer_q, older_q} << {shift_q[5:3], 3'd0} >> 128 - (W + 7));
      fine_q   <= shift_q[2:0];
      turn_o   <= W'(coarse_q << fine_q >> 7) & mask_q;
    end
  end

endmodule
