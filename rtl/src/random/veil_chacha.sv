// ChaCha20, a block every ten cycles.
//
// A double round is eight steps of one addition each. With a register where blocks enter, they make
// a ring of nine, which a block goes round ten times. As 9 and 10 are coprime, every tenth cycle
// finds a finished block at the entrance, and a new one takes its place.
module veil_chacha
  import veil_pkg::*;
(
    input  logic   clk_i,
    input  logic   run_i,    // drops the blocks in flight when low
    input  logic   wipe_i,
    input  logic   en_i,
    input  seed_t  seed_i,   // holds while blocks are in flight
    input  nonce_t nonce_i,
    output logic   taken_o,  // `nonce_i` enters now

    output logic              valid_o,  // for one cycle; the block stays for ten
    output logic [15:0][31:0] block_o
);

  localparam int Steps = 8;
  localparam int Laps = 10;
  localparam logic [3:0][31:0] Sigma = {32'h6b206574, 32'h79622d32, 32'h3320646e, 32'h61707865};

  logic [3:0] phase_q;
  logic [Steps:0] filled_q;
  logic due_q, swap_q, choose_new_q;
  nonce_t leaving_nonce;
  logic [15:0][31:0] entering, leaving;

  assign entering = {nonce_i, seed_i, Sigma};
  assign leaving  = {leaving_nonce, seed_i, Sigma};

  always_ff @(posedge clk_i) begin
    if (!run_i) begin
      phase_q  <= '0;
      due_q    <= 1'b1;
      filled_q <= '0;
    end else begin
      if (en_i) begin
        phase_q <= phase_q == 4'(Laps - 1) ? '0 : phase_q + 1'b1;
        due_q   <= phase_q == 4'(Laps - 1);
      end
      if (taken_o) filled_q <= {filled_q[Steps-1:0], 1'b1};
    end

    // The ring follows a cycle behind, so that its many enables come straight from registers.
    taken_o      <= run_i && en_i && due_q;
    swap_q       <= (en_i && due_q) || wipe_i;
    choose_new_q <= due_q;
    valid_o      <= run_i && taken_o && filled_q[Steps];
  end

  veil_delay #(
      .Width ($bits(nonce_t)),
      .Cycles(Steps + 1)
  ) u_nonces (
      .clk_i,
      .en_i  (swap_q),
      .data_i(nonce_i),
      .data_o(leaving_nonce)
  );

  for (genvar s = 0; s <= Steps; s++) begin : g_stage
    logic [31:0] x[16];
    logic step;

    veil_repeater u_step (
        .clk_i,
        .data_i(en_i || wipe_i),
        .data_o(step)
    );

    if (s == 0) begin : g_entrance
      always_ff @(posedge clk_i) begin
        if (step)
          for (int i = 0; i < 16; i++) x[i] <= choose_new_q ? entering[i] : g_stage[Steps].x[i];
      end
    end else begin : g_step
      localparam int Part = (s - 1) % 4;
      localparam int Slant = (s - 1) / 4;
      localparam int Rotation = Part == 0 ? 16 : Part == 1 ? 12 : Part == 2 ? 8 : 7;

      for (genvar i = 0; i < 4; i++) begin : g_quarter
        localparam int A = i;
        localparam int B = 4 + (i + Slant) % 4;
        localparam int C = 8 + (i + 2 * Slant) % 4;
        localparam int D = 12 + (i + 3 * Slant) % 4;
        // Even parts do a += b and d ^= a. Odd ones do c += d and b ^= c.
        localparam int Summed = Part % 2 == 0 ? A : C;
        localparam int Added = Part % 2 == 0 ? B : D;
        localparam int Mixed = Part % 2 == 0 ? D : B;
        localparam int Idle = Part % 2 == 0 ? C : A;

        function automatic logic [31:0] rotate(logic [31:0] word);
          return word << Rotation | word >> 32 - Rotation;
        endfunction

        always_ff @(posedge clk_i) begin
          if (step) begin
            automatic logic [31:0] sum = g_stage[s-1].x[Summed] + g_stage[s-1].x[Added];
            x[Summed] <= sum;
            x[Mixed]  <= rotate(g_stage[s-1].x[Mixed] ^ sum);
            x[Added]  <= g_stage[s-1].x[Added];
            x[Idle]   <= g_stage[s-1].x[Idle];
          end
        end
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (swap_q) for (int i = 0; i < 16; i++) block_o[i] <= g_stage[Steps].x[i] + leaving[i];
  end

endmodule
