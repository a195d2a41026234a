// The design has more ports than a package has pins. For place and route, this drives every input
// from a register and catches every output in one, as the logic around it would.
module veil_harness #(
    parameter int          Preset       = 1,
    parameter int          LogN         = 15,
    parameter int          PrimeBits    = 30,
    parameter logic [63:0] Root         = 64'd15589,
    parameter int          FinestBits   = 24,
    parameter int          EncryptLanes = 16,
    parameter int          DecryptLanes = 16,
    parameter int          Duplex       = 0,
    parameter int          Buffers      = 2
) (
    input  logic aclk,
    input  logic serial_i,
    output logic serial_o
);

  logic aresetn;
  logic s_axil_awvalid, s_axil_wvalid, s_axil_bready, s_axil_arvalid, s_axil_rready;
  logic s_axil_awready, s_axil_wready, s_axil_bvalid, s_axil_arready, s_axil_rvalid;
  logic [11:0] s_axil_awaddr, s_axil_araddr;
  logic [31:0] s_axil_wdata, s_axil_rdata;
  logic [3:0] s_axil_wstrb;
  logic [1:0] s_axil_bresp, s_axil_rresp;
  logic s_axis_key_tvalid, s_axis_plain_tvalid, s_axis_c1_tvalid, s_axis_c0_tvalid;
  logic s_axis_key_tready, s_axis_plain_tready, s_axis_c1_tready, s_axis_c0_tready;
  logic [63:0] s_axis_key_tdata, s_axis_plain_tdata, s_axis_c1_tdata, s_axis_c0_tdata;
  logic m_axis_cipher_tvalid, m_axis_cipher_tready, m_axis_cipher_tlast;
  logic m_axis_plain_tvalid, m_axis_plain_tready, m_axis_plain_tlast;
  logic [63:0] m_axis_cipher_tdata, m_axis_plain_tdata;
  logic [7:0] m_axis_cipher_tkeep, m_axis_plain_tkeep;

  veilcast #(
      .Preset      (Preset),
      .LogN        (LogN),
      .PrimeBits   (PrimeBits),
      .Root        (Root),
      .FinestBits  (FinestBits),
      .EncryptLanes(EncryptLanes),
      .DecryptLanes(DecryptLanes),
      .Duplex      (Duplex),
      .Buffers     (Buffers)
  ) u_design (
      .*
  );

  logic [327:0] inputs_q;
  logic [192:0] outputs_q, gathered_q;

  assign {aresetn, s_axil_awvalid, s_axil_awaddr, s_axil_wvalid, s_axil_wdata, s_axil_wstrb,
          s_axil_bready, s_axil_arvalid, s_axil_araddr, s_axil_rready, s_axis_key_tvalid,
          s_axis_key_tdata, s_axis_c1_tvalid, s_axis_c1_tdata, s_axis_plain_tvalid,
          s_axis_plain_tdata, s_axis_c0_tvalid, s_axis_c0_tdata, m_axis_cipher_tready,
          m_axis_plain_tready} = inputs_q;

  always_ff @(posedge aclk) begin
    inputs_q <= {inputs_q[326:0], serial_i};
    outputs_q <= {
      s_axil_awready,
      s_axil_wready,
      s_axil_bvalid,
      s_axil_bresp,
      s_axil_arready,
      s_axil_rvalid,
      s_axil_rdata,
      s_axil_rresp,
      s_axis_key_tready,
      s_axis_c1_tready,
      s_axis_plain_tready,
      s_axis_c0_tready,
      m_axis_cipher_tvalid,
      m_axis_cipher_tdata,
      m_axis_cipher_tkeep,
      m_axis_cipher_tlast,
      m_axis_plain_tvalid,
      m_axis_plain_tdata,
      m_axis_plain_tkeep,
      m_axis_plain_tlast
    };
    {serial_o, gathered_q} <= {gathered_q, 1'b0} ^ {1'b0, outputs_q};
  end

endmodule
