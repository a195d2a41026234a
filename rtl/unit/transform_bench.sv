// The engine, its stores and the pad reader on a small ring: the transform against evaluation at
// each root, and a product against the schoolbook's.
module transform_bench
  import veil_pkg::*;
  import bench_pkg::*;
#(
    parameter int          LogN  = 8,
    parameter int          K     = 30,
    parameter logic [63:0] Root  = 64'd1,
    parameter int          Lanes = 2
) (
    input  logic clk_i,
    output logic done_o
);

  localparam int N = 2 ** LogN;
  localparam int RowBits = LogN - $clog2(Lanes);
  localparam word_t Q = modulus(K);

  logic run, wipe, start, done, load, factor_read, engine_read, peeking;
  phase_e phase;
  store_t target, peeked;
  logic [1:0] write;
  logic [RowBits-1:0] load_row, factor_row, peek_row;
  logic [1:0][RowBits-1:0] engine_rows, write_rows, pad_rows;
  logic [1:0][Lanes*K-1:0] data[3], write_data;
  logic [Lanes-1:0][K-1:0] load_data;
  logic [LogN-1:0] coefficient;
  logic [K-1:0] pad;
  logic unpadded;

  veil_stores #(
      .LogN  (LogN),
      .K     (K),
      .Lanes (Lanes),
      .Stores(3)
  ) u_stores (
      .clk_i,
      .run_i(run),
      .wipe_i(wipe),
      .read_i('{engine_read, factor_read, peeking}),
      .read_store_i('{target, KeyStore, peeked}),
      .read_rows_i(
      '{
          engine_rows,
          {factor_row ^ RowBits'(1), factor_row},
          unpadded ? {peek_row ^ RowBits'(1), peek_row} : pad_rows
      }
      ),
      .read_data_o(data),
      .write_i(write),
      .write_store_i(target),
      .write_rows_i(write_rows),
      .write_data_i(write_data),
      .load_i(load),
      .load_store_i(target),
      .load_row_i(load_row),
      .load_data_i(load_data)
  );

  veil_engine #(
      .LogN (LogN),
      .K    (K),
      .Root (Root),
      .Lanes(Lanes)
  ) u_engine (
      .clk_i,
      .run_i        (run),
      .wipe_i       (wipe),
      .start_i      (start),
      .phase_i      (phase),
      .done_o       (done),
      .read_o       (engine_read),
      .read_rows_o  (engine_rows),
      .read_data_i  (data[0]),
      .factor_read_o(factor_read),
      .factor_row_o (factor_row),
      .factor_i     (data[1][0]),
      .write_o      (write),
      .write_rows_o (write_rows),
      .write_data_o (write_data)
  );

  veil_pad_reader #(
      .LogN (LogN),
      .K    (K),
      .Root (Root),
      .Lanes(Lanes)
  ) u_pad (
      .clk_i,
      .en_i         (1'b1),
      .coefficient_i(coefficient),
      .rows_o       (pad_rows),
      .data_i       (data[2]),
      .pad_o        (pad)
  );

  word_t polynomials[2][N];

  task automatic perform(phase_e wanted);
    {phase, start} = {wanted, 1'b1};
    @(negedge clk_i) start = 1'b0;
    while (!done) @(negedge clk_i);
    repeat (3) @(negedge clk_i);
  endtask

  function automatic word_t evaluation(logic which, logic [LogN-1:0] entry);
    logic [LogN-1:0] reversed = {<<{entry}};
    word_t point = power(Root, 2 * int'(reversed) + 1, Q);
    word_t value = 0;
    for (int i = N - 1; i >= 0; i--) value = (times(value, point, Q) + polynomials[which][i]) % Q;
    return value;
  endfunction

  function automatic word_t schoolbook(int at);
    word_t sum = 0;
    for (int i = 0; i < N; i++) begin
      word_t term = times(polynomials[0][i], polynomials[1][(at+N-i)%N], Q);
      sum = (sum + (i <= at ? term : Q - term)) % Q;
    end
    return sum;
  endfunction

  initial begin
    {done_o, run, start, load, peeking, wipe} = 6'b000001;
    {target, peeked, phase} = '0;
    repeat (100) @(negedge clk_i);
    wipe = 1'b0;
    repeat (3) @(negedge clk_i);
    run = 1'b1;

    for (int which = 0; which < 2; which++) begin
      target = store_t'(which);
      peeked = target;
      foreach (polynomials[0][i]) polynomials[which][i] = awkward_below(Q);
      for (int row = 0; row < N / Lanes; row++) begin
        {load, load_row} = {1'b1, RowBits'(row)};
        @(negedge clk_i) load = 1'b0;
        foreach (load_data[i]) load_data[i] = K'(polynomials[which][row*Lanes+i]);
        @(negedge clk_i);
      end

      perform(PhaseForward);
      {peeking, unpadded} = 2'b11;
      for (int i = 0; i < N; i++) begin
        peek_row = RowBits'(i / Lanes);
        repeat (StoreLatency) @(negedge clk_i);
        check("an entry", word_t'(data[2][0][i%Lanes*K+:K]), evaluation(1'(which), LogN'(i)));
      end
      peeking = 1'b0;
    end

    perform(PhaseMultiply);
    perform(PhaseInverse);
    {peeking, unpadded} = 2'b10;
    for (int i = 0; i < N; i++) begin
      coefficient = LogN'(i);
      repeat (pad_latency(K)) @(negedge clk_i);
      check("N times a coefficient", word_t'(pad), times(schoolbook(i), word_t'(N), Q));
    end
    done_o = 1'b1;
  end

endmodule
