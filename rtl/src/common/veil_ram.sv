// A simple dual-port RAM with a registered read. Nothing uses what it reads from an address in the
// cycle that writes it, so synthesis need add no logic for that.
module veil_ram #(
    parameter int Width = 1,
    parameter int Depth = 2
) (
    input  logic                     clk_i,
    input  logic                     write_i,
    input  logic [$clog2(Depth)-1:0] write_address_i,
    input  logic [        Width-1:0] write_data_i,
    input  logic                     read_i,
    input  logic [$clog2(Depth)-1:0] read_address_i,
    output logic [        Width-1:0] read_data_o
);

  (* no_rw_check, ram_style = Depth > 64 ? "block" : "distributed" *)
  logic [Width-1:0] words[Depth];

  always_ff @(posedge clk_i) begin
    if (write_i) words[write_address_i] <= write_data_i;
    if (read_i) read_data_o <= words[read_address_i];
  end

endmodule
