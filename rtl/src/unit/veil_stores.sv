// A unit's polynomials, in rows of `Lanes` values.
//
// A row lies in the half that its number's parity names. A butterfly's two rows differ in one bit,
// so plain dual-port RAMs can give two rows and take two in each cycle. Every port names a pair of
// rows of unlike parity, and no two ports use one store at once.
module veil_stores
  import veil_pkg::*;
#(
    parameter  int LogN    = 15,
    parameter  int K       = 30,
    parameter  int Lanes   = 8,
    parameter  int Stores  = 4,
    parameter  int Readers = 3,
    localparam int RowBits = LogN - $clog2(Lanes)
) (
    input logic clk_i,
    input logic run_i,
    input logic wipe_i, // writes `load_data_i` over every row in turn

    // Data follows in StoreLatency cycles.
    input  logic                      read_i      [Readers],
    input  store_t                    read_store_i[Readers],
    input  logic   [1:0][RowBits-1:0] read_rows_i [Readers],
    output logic   [1:0][Lanes*K-1:0] read_data_o [Readers],

    // For either writer, data comes a cycle after the rest.
    input logic   [1:0]              write_i,
    input store_t                    write_store_i,
    input logic   [1:0][RowBits-1:0] write_rows_i,
    input logic   [1:0][Lanes*K-1:0] write_data_i,

    input logic                 load_i,
    input store_t               load_store_i,
    input logic   [RowBits-1:0] load_row_i,
    input logic   [Lanes*K-1:0] load_data_i
);

  typedef logic [RowBits-2:0] address_t;
  typedef logic [Lanes*K-1:0] row_t;

  // Of a pair of rows, the address of the one in this half.
  function automatic address_t address_in(logic half, logic [1:0][RowBits-1:0] rows);
    return ^rows[0] == half ? rows[0][RowBits-1:1] : rows[1][RowBits-1:1];
  endfunction

  row_t written_q[2], fetched_q[Stores][2];
  address_t sweep_q;
  logic [1:0] write_halves_q;
  logic writing_q, crossed_q;
  store_t   write_store_q;
  address_t write_addresses_q[2];

  always_ff @(posedge clk_i) begin
    sweep_q       <= wipe_i ? sweep_q + 1'b1 : '0;
    writing_q     <= write_i[1] || wipe_i;
    crossed_q     <= ^write_rows_i[0];
    write_store_q <= write_store_i;
    for (int h = 0; h < 2; h++) begin
      write_halves_q[h]    <= write_i[1'(h)^(^write_rows_i[0])] && !wipe_i;
      write_addresses_q[h] <= address_in(1'(h), write_rows_i);
    end

    if (writing_q) begin
      written_q[0] <= crossed_q ? write_data_i[1] : write_data_i[0];
      written_q[1] <= crossed_q ? write_data_i[0] : write_data_i[1];
    end
  end

  for (genvar s = 0; s < Stores; s++) begin : g_store
    logic [Readers-1:0] readers;
    logic [1:0][RowBits-1:0] rows;
    logic [1:0] reading_q;
    logic from_engine, from_loader, from_engine_q;

    always_comb begin
      rows = '0;
      for (int r = 0; r < Readers; r++) begin
        readers[r] = read_i[r] && read_store_i[r] == store_t'(s);
        if (readers[r]) rows |= read_rows_i[r];
      end
    end

    assign from_engine = write_halves_q != '0 && write_store_q == store_t'(s);
    assign from_loader = load_i && load_store_i == store_t'(s);

    always_ff @(posedge clk_i) begin
      reading_q     <= {reading_q[0], readers != '0 || wipe_i};
      from_engine_q <= from_engine;
    end

    for (genvar h = 0; h < 2; h++) begin : g_half
      address_t read_address_q, write_address_q;
      logic write_q;
      row_t data;

      always_ff @(posedge clk_i) begin
        read_address_q <= address_in(1'(h), rows);
        if (from_engine) begin
          write_q         <= write_halves_q[h];
          write_address_q <= write_addresses_q[h];
        end else begin
          write_q         <= wipe_i || (from_loader && ^load_row_i == 1'(h));
          write_address_q <= wipe_i ? sweep_q : load_row_i[RowBits-1:1];
        end
        if (reading_q[1]) fetched_q[s][h] <= data;
      end

      veil_ram #(
          .Width(Lanes * K),
          .Depth(2 ** (RowBits - 1))
      ) u_ram (
          .clk_i,
          .write_i        (write_q),
          .write_address_i(write_address_q),
          .write_data_i   (from_engine_q ? written_q[h] : load_data_i),
          .read_i         (reading_q[0]),
          .read_address_i (read_address_q),
          .read_data_o    (data)
      );
    end

    one_reader :
    assert property (@(posedge clk_i) run_i |-> $onehot0(readers));
    one_writer :
    assert property (@(posedge clk_i) run_i |-> !(from_engine && from_loader));
  end

  for (genvar r = 0; r < Readers; r++) begin : g_reader
    typedef struct packed {
      logic   valid;
      logic   crossed;
      store_t store;
    } route_t;

    route_t route;
    row_t   halves[2];

    veil_delay #(
        .Width ($bits(route_t)),
        .Cycles(StoreLatency - 1)
    ) u_route (
        .clk_i,
        .en_i  (1'b1),
        .data_i({read_i[r] || wipe_i, ^read_rows_i[r][0], read_store_i[r]}),
        .data_o(route)
    );

    assign halves = fetched_q[route.store];

    always_ff @(posedge clk_i) begin
      if (route.valid)
        read_data_o[r] <= route.crossed ? {halves[0], halves[1]} : {halves[1], halves[0]};
    end

    rows_in_both_halves :
    assert property (@(posedge clk_i) run_i && read_i[r] |-> ^read_rows_i[r]);
  end

endmodule
