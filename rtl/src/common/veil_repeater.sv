// A register that synthesis may not merge with its twins. It gives one corner of the chip its own
// copy of a signal that would otherwise have thousands of loads.
module veil_repeater #(
    parameter int Width = 1
) (
    input  logic             clk_i,
    input  logic [Width-1:0] data_i,
    output logic [Width-1:0] data_o
);

  (* keep *)
  always_ff @(posedge clk_i) data_o <= data_i;

endmodule
