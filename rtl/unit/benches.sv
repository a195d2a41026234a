// Every unit bench in one program, which compiles once. `+bench=NAME` gives one of them a clock.
module benches;

  // Powers of the presets' roots, for rings of 2^9 and 2^8.
  localparam logic [63:0] VideoRoot = 64'd366912808;
  localparam logic [63:0] DeepRoot = 64'd618915752697240546;

  localparam int Count = 13;
  localparam string Names[Count] = '{
      "arithmetic-30",
      "arithmetic-60",
      "transform-30",
      "transform-60",
      "draws-32",
      "draws-64",
      "errors",
      "secret",
      "packing-32",
      "packing-64",
      "decoder",
      "history",
      "underflow"
  };

  logic clk[Count], done[Count];

  arithmetic_bench #(
      .K(30)
  ) u_arithmetic_30 (
      .clk_i (clk[0]),
      .done_o(done[0])
  );
  arithmetic_bench #(
      .K(60)
  ) u_arithmetic_60 (
      .clk_i (clk[1]),
      .done_o(done[1])
  );
  transform_bench #(
      .LogN(9),
      .K(30),
      .Root(VideoRoot),
      .Lanes(4)
  ) u_transform_30 (
      .clk_i (clk[2]),
      .done_o(done[2])
  );
  transform_bench #(
      .LogN(8),
      .K(60),
      .Root(DeepRoot),
      .Lanes(2)
  ) u_transform_60 (
      .clk_i (clk[3]),
      .done_o(done[3])
  );
  draws_bench #(
      .LogN(8),
      .K(20),
      .Deepest(3)
  ) u_draws_32 (
      .clk_i (clk[4]),
      .done_o(done[4])
  );
  draws_bench #(
      .LogN(13),
      .K(31),
      .Deepest(1)
  ) u_draws_64 (
      .clk_i (clk[5]),
      .done_o(done[5])
  );
  errors_bench u_errors (
      .clk_i (clk[6]),
      .done_o(done[6])
  );
  secret_bench u_secret (
      .clk_i (clk[7]),
      .done_o(done[7])
  );
  packing_bench #(
      .W(32)
  ) u_packing_32 (
      .clk_i (clk[8]),
      .done_o(done[8])
  );
  packing_bench #(
      .W(64)
  ) u_packing_64 (
      .clk_i (clk[9]),
      .done_o(done[9])
  );
  decoder_bench u_decoder (
      .clk_i (clk[10]),
      .done_o(done[10])
  );
  history_bench u_history (
      .clk_i (clk[11]),
      .done_o(done[11])
  );
  underflow_bench u_underflow (
      .clk_i (clk[12]),
      .done_o(done[12])
  );

  initial begin
    string name;
    automatic int chosen = -1;
    foreach (clk[i]) clk[i] = 1'b0;
    if ($value$plusargs("bench=%s", name)) foreach (Names[i]) if (Names[i] == name) chosen = i;
    if (chosen < 0) $fatal(1, "Name a bench with +bench=NAME.");

    for (int edges = 0; edges < 2 || !done[chosen]; edges++) begin
      if (edges == 4_000_000) $fatal(1, "%s hangs.", name);
      #1 clk[chosen] = !clk[chosen];
    end
    $display("%s passed.", name);
    $finish;
  end

endmodule
