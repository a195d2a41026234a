// An AXI4-Lite subordinate that passes on one write and one read at a time.
module veil_axi_lite (
    input logic clk_i,
    input logic rst_ni,

    input  logic        awvalid_i,
    output logic        awready_o,
    input  logic [11:0] awaddr_i,
    input  logic        wvalid_i,
    output logic        wready_o,
    input  logic [31:0] wdata_i,
    input  logic [ 3:0] wstrb_i,
    output logic        bvalid_o,
    input  logic        bready_i,
    output logic [ 1:0] bresp_o,
    input  logic        arvalid_i,
    output logic        arready_o,
    input  logic [11:0] araddr_i,
    output logic        rvalid_o,
    input  logic        rready_i,
    output logic [31:0] rdata_o,
    output logic [ 1:0] rresp_o,

    // A write holds until it is answered.
    output logic        write_o,
    output logic [11:0] write_address_o,
    output logic [31:0] write_data_o,
    output logic        write_whole_o,
    input  logic        answer_i,
    input  logic        refused_i,

    output logic [11:0] read_address_o,
    input  logic [31:0] read_data_i,
    input  logic        readable_i
);

  localparam logic [1:0] Okay = 2'b00;
  localparam logic [1:0] SlaveError = 2'b10;

  logic addressed_q, filled_q, reading_q;

  assign awready_o = !addressed_q;
  assign wready_o  = !filled_q;
  assign write_o   = addressed_q && filled_q && !bvalid_o;
  assign arready_o = !reading_q && !rvalid_o;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      addressed_q <= 1'b0;
      filled_q    <= 1'b0;
      bvalid_o    <= 1'b0;
      reading_q   <= 1'b0;
      rvalid_o    <= 1'b0;
    end else begin
      addressed_q <= addressed_q ? !answer_i : awvalid_i;
      filled_q    <= filled_q ? !answer_i : wvalid_i;
      bvalid_o    <= answer_i || (bvalid_o && !bready_i);
      reading_q   <= arvalid_i && arready_o;
      rvalid_o    <= reading_q || (rvalid_o && !rready_i);
    end

    if (awvalid_i && awready_o) write_address_o <= awaddr_i;
    if (wvalid_i && wready_o) write_whole_o <= &wstrb_i;
    // The word may be part of a seed, so it does not linger.
    if (!rst_ni || answer_i) write_data_o <= '0;
    else if (wvalid_i && wready_o) write_data_o <= wdata_i;
    if (answer_i) bresp_o <= refused_i ? SlaveError : Okay;

    if (arvalid_i && arready_o) read_address_o <= araddr_i;
    if (reading_q) begin
      rdata_o <= readable_i ? read_data_i : '0;
      rresp_o <= readable_i ? Okay : SlaveError;
    end
  end

  answers_only_writes :
  assert property (@(posedge clk_i) rst_ni && answer_i |-> write_o);

endmodule
