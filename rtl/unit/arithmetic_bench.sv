// The multiplier, both scalers and the butterfly in each phase, against `*`, `/` and `%`.
module arithmetic_bench
  import veil_pkg::*;
  import bench_pkg::*;
#(
    parameter int K = 30
) (
    input  logic clk_i,
    output logic done_o
);

  localparam int W = word_bits(K);
  localparam int Cases = 4000;
  localparam word_t Q = modulus(K);

  phase_e phase;
  logic [K-1:0] a, b, w, any_a, any_b, product, residue, x, y;
  logic [W-1:0] turn_in, turn_out;

  veil_mod_multiplier #(
      .K(K)
  ) u_multiplier (
      .clk_i,
      .en_i     (1'b1),
      .a_i      (any_a),
      .b_i      (any_b),
      .product_o(product)
  );

  veil_scaler #(
      .K(K)
  ) u_to_residue (
      .clk_i,
      .en_i   (1'b1),
      .value_i(turn_in),
      .value_o(residue)
  );

  veil_scaler #(
      .K     (K),
      .ToTurn(1'b1)
  ) u_to_turn (
      .clk_i,
      .en_i   (1'b1),
      .value_i(a),
      .value_o(turn_out)
  );

  veil_butterfly #(
      .K(K)
  ) u_butterfly (
      .clk_i,
      .en_i   (1'b1),
      .phase_i(phase),
      .a_i    (a),
      .b_i    (b),
      .w_i    (w),
      .x_o    (x),
      .y_o    (y)
  );

  function automatic word_t turn_of(word_t value);
    logic [127:0] r = 128'd1 << W;
    return word_t'(128'(value) * (r / 128'(Q)) + 128'(value) * (r % 128'(Q) * r / 128'(Q)) / r);
  endfunction

  word_t as[Cases], bs[Cases], ws[Cases], lefts[Cases], rights[Cases], turns[Cases];

  function automatic void check_butterfly(word_t upper, word_t lower, word_t factor);
    word_t term = times(factor, lower, Q);
    if (phase == PhaseForward) begin
      check("a + w·b", word_t'(x), (upper + term) % Q);
      check("a − w·b", word_t'(y), (upper + Q - term) % Q);
    end else if (phase == PhaseInverse) begin
      check("a + b", word_t'(x), (upper + lower) % Q);
      check("w·(b − a)", word_t'(y), times(factor, lower + Q - upper, Q));
    end else check("w·b", word_t'(y), term);
  endfunction

  initial begin
    done_o = 1'b0;
    @(negedge clk_i);
    for (int p = 0; p < phase.num(); p++) begin
      phase = phase_e'(p);
      for (int now = 0; now < Cases; now++) begin
        int at;
        {as[now], bs[now], ws[now]} = {awkward_below(Q), awkward_below(Q), awkward_below(Q)};
        lefts[now] = awkward_below(chance(50) ? Q : 64'd1 << K);
        rights[now] = awkward_below(chance(50) ? Q : 64'd1 << K);
        turns[now] = awkward_below(W == 64 ? '1 : 64'd1 << W);
        {a, b, any_a, any_b} = {K'(as[now]), K'(bs[now]), K'(lefts[now]), K'(rights[now])};
        turn_in = W'(turns[now]);
        if (now >= AdderLatency) w = K'(ws[now-AdderLatency]);
        @(negedge clk_i);

        at = now + 1 - multiplier_latency(K);
        if (at >= 0) check("a product", word_t'(product), times(lefts[at], rights[at], Q));
        at = now + 1 - ScalerLatency;
        if (at >= 0) begin
          check("a turn's residue", word_t'(residue), word_t'(128'(turns[at]) * 128'(Q) >> W));
          check("a residue's turn", word_t'(turn_out), turn_of(as[at]));
        end
        at = now + 1 - butterfly_latency(K);
        if (at >= 0) check_butterfly(as[at], bs[at], ws[at]);
      end
    end
    done_o = 1'b1;
  end

endmodule
