// The Veilcast accelerator. docs/rtl.md has its ports, registers and timing.
module veilcast
  import veil_pkg::*;
#(
    parameter int          Preset       = 1,
    parameter int          LogN         = 15,
    parameter int          PrimeBits    = 30,
    parameter logic [63:0] Root         = 64'd15589,
    parameter int          FinestBits   = 24,
    parameter int          EncryptLanes = 16,
    parameter int          DecryptLanes = 16,
    parameter int          Duplex       = 0,
    parameter int          Buffers      = 3
) (
    input logic aclk,
    input logic aresetn,

    input  logic        s_axil_awvalid,
    output logic        s_axil_awready,
    input  logic [11:0] s_axil_awaddr,
    input  logic        s_axil_wvalid,
    output logic        s_axil_wready,
    input  logic [31:0] s_axil_wdata,
    input  logic [ 3:0] s_axil_wstrb,
    output logic        s_axil_bvalid,
    input  logic        s_axil_bready,
    output logic [ 1:0] s_axil_bresp,
    input  logic        s_axil_arvalid,
    output logic        s_axil_arready,
    input  logic [11:0] s_axil_araddr,
    output logic        s_axil_rvalid,
    input  logic        s_axil_rready,
    output logic [31:0] s_axil_rdata,
    output logic [ 1:0] s_axil_rresp,

    input  logic        s_axis_key_tvalid,
    output logic        s_axis_key_tready,
    input  logic [63:0] s_axis_key_tdata,

    input  logic        s_axis_plain_tvalid,
    output logic        s_axis_plain_tready,
    input  logic [63:0] s_axis_plain_tdata,

    output logic        m_axis_cipher_tvalid,
    input  logic        m_axis_cipher_tready,
    output logic [63:0] m_axis_cipher_tdata,
    output logic [ 7:0] m_axis_cipher_tkeep,
    output logic        m_axis_cipher_tlast,

    input  logic        s_axis_c1_tvalid,
    output logic        s_axis_c1_tready,
    input  logic [63:0] s_axis_c1_tdata,

    input  logic        s_axis_c0_tvalid,
    output logic        s_axis_c0_tready,
    input  logic [63:0] s_axis_c0_tdata,

    output logic        m_axis_plain_tvalid,
    input  logic        m_axis_plain_tready,
    output logic [63:0] m_axis_plain_tdata,
    output logic [ 7:0] m_axis_plain_tkeep,
    output logic        m_axis_plain_tlast
);

  localparam bit Encrypts = EncryptLanes != 0;
  localparam bit Decrypts = DecryptLanes != 0;
  localparam int Units = Duplex != 0 ? 2 : 1;
  // The encryptor is unit 0.
  localparam int Decryptor = Units - 1;

  function automatic int lanes_of(int unit);
    if (Units == 2) return unit == 0 ? EncryptLanes : DecryptLanes;
    return EncryptLanes > DecryptLanes ? EncryptLanes : DecryptLanes;
  endfunction

  // Twice what a sweep of the deepest RAM takes, so that the pipelines then drain what it wrote.
  localparam int FewestLanes = lanes_of(
      0
  ) < lanes_of(
      Decryptor
  ) ? lanes_of(
      0
  ) : lanes_of(
      Decryptor
  );
  localparam int WipeCycles = 2 ** LogN / FewestLanes > 1024 ? 2 ** LogN / FewestLanes : 1024;

  localparam logic [63:0] RootOfMinusOne = twiddle(1, Root, LogN, PrimeBits);

  if (!(PrimeBits inside {[24 : 62]})) begin : g_bad_prime
    $error("PrimeBits must be 24 to 62.");
  end
  if (mod_product(
          RootOfMinusOne, RootOfMinusOne, PrimeBits
      ) != prime(
          PrimeBits
      ) - 1) begin : g_bad_root
    $error("Root must be a primitive 2N-th root of unity.");
  end
  if (!(Buffers inside {2, 3})) begin : g_bad_buffers
    $error("Buffers must be 2 or 3.");
  end

  logic write, write_whole, answer, refused, readable;
  logic [11:0] write_address, read_address;
  logic [31:0] write_data, read_data;

  veil_axi_lite u_axi_lite (
      .clk_i          (aclk),
      .rst_ni         (aresetn),
      .awvalid_i      (s_axil_awvalid),
      .awready_o      (s_axil_awready),
      .awaddr_i       (s_axil_awaddr),
      .wvalid_i       (s_axil_wvalid),
      .wready_o       (s_axil_wready),
      .wdata_i        (s_axil_wdata),
      .wstrb_i        (s_axil_wstrb),
      .bvalid_o       (s_axil_bvalid),
      .bready_i       (s_axil_bready),
      .bresp_o        (s_axil_bresp),
      .arvalid_i      (s_axil_arvalid),
      .arready_o      (s_axil_arready),
      .araddr_i       (s_axil_araddr),
      .rvalid_o       (s_axil_rvalid),
      .rready_i       (s_axil_rready),
      .rdata_o        (s_axil_rdata),
      .rresp_o        (s_axil_rresp),
      .write_o        (write),
      .write_address_o(write_address),
      .write_data_o   (write_data),
      .write_whole_o  (write_whole),
      .answer_i       (answer),
      .refused_i      (refused),
      .read_address_o (read_address),
      .read_data_i    (read_data),
      .readable_i     (readable)
  );

  logic wipe;
  logic [1:0] start;
  command_t command;
  seeds_t seeds;
  table_write_t table_write;

  logic [Units-1:0] busy, decrypting, bad_residue, early_tready, late_tready, tvalid;
  key_e  keys [Units];
  beat_t beats[Units];

  veil_registers #(
      .Preset    (Preset),
      .LogN      (LogN),
      .K         (PrimeBits),
      .FinestBits(FinestBits),
      .Encrypts  (Encrypts),
      .Decrypts  (Decrypts),
      .Duplex    (Units == 2),
      .WipeCycles(WipeCycles)
  ) u_registers (
      .clk_i          (aclk),
      .rst_ni         (aresetn),
      .write_i        (write),
      .write_address_i(write_address),
      .write_data_i   (write_data),
      .write_whole_i  (write_whole),
      .answer_o       (answer),
      .refused_o      (refused),
      .read_address_i (read_address),
      .read_data_o    (read_data),
      .readable_o     (readable),
      .wipe_o         (wipe),
      .start_o        (start),
      .command_o      (command),
      .seeds_o        (seeds),
      .table_write_o  (table_write),
      .busy_i         ({busy[Decryptor], busy[0]}),
      .keys_i         ({keys[Decryptor], keys[0]}),
      .bad_residue_i  (bad_residue != '0)
  );

  for (genvar u = 0; u < Units; u++) begin : g_unit
    localparam logic [1:0] Serves = {Decrypts && u == Decryptor, Encrypts && u == 0};

    if (!(lanes_of(u) inside {2, 4, 8, 16, 32})) begin : g_bad_lanes
      $error("A unit must have 2, 4, 8, 16 or 32 lanes.");
    end

    // Data has a selector of its own, which keeps its loads off the handshakes.
    logic for_decryptor, repeated, data_for_decryptor;
    assign for_decryptor = !Serves[0] || decrypting[u];
    assign data_for_decryptor = &Serves ? repeated : Serves[1];

    veil_repeater u_direction (
        .clk_i (aclk),
        .data_i(decrypting[u]),
        .data_o(repeated)
    );

    veil_unit #(
        .Preset  (Preset),
        .LogN    (LogN),
        .K       (PrimeBits),
        .Root    (Root),
        .Lanes   (lanes_of(u)),
        .Buffers (Buffers),
        .Encrypts(Serves[0]),
        .Decrypts(Serves[1])
    ) u_unit (
        .clk_i         (aclk),
        .rst_ni        (aresetn),
        .wipe_i        (wipe),
        .start_i       ((start & Serves) != '0),
        .command_i     (command),
        .seeds_i       (seeds),
        .table_write_i (table_write),
        .busy_o        (busy[u]),
        .decrypting_o  (decrypting[u]),
        .key_o         (keys[u]),
        .bad_residue_o (bad_residue[u]),
        .early_tvalid_i(for_decryptor ? s_axis_c1_tvalid : s_axis_key_tvalid),
        .early_tready_o(early_tready[u]),
        .early_tdata_i (data_for_decryptor ? s_axis_c1_tdata : s_axis_key_tdata),
        .late_tvalid_i (for_decryptor ? s_axis_c0_tvalid : s_axis_plain_tvalid),
        .late_tready_o (late_tready[u]),
        .late_tdata_i  (data_for_decryptor ? s_axis_c0_tdata : s_axis_plain_tdata),
        .tvalid_o      (tvalid[u]),
        .tready_i      (for_decryptor ? m_axis_plain_tready : m_axis_cipher_tready),
        .beat_o        (beats[u])
    );
  end

  assign s_axis_key_tready = early_tready[0] && !decrypting[0];
  assign s_axis_plain_tready = late_tready[0] && !decrypting[0];
  assign m_axis_cipher_tvalid = tvalid[0] && !decrypting[0];

  assign s_axis_c1_tready = early_tready[Decryptor] && decrypting[Decryptor];
  assign s_axis_c0_tready = late_tready[Decryptor] && decrypting[Decryptor];
  assign m_axis_plain_tvalid = tvalid[Decryptor] && decrypting[Decryptor];

  // An idle stream shows zeros. A shared unit's results must never be on the ciphertext's wires.
  assign {m_axis_cipher_tlast, m_axis_cipher_tkeep, m_axis_cipher_tdata} = m_axis_cipher_tvalid ?
      beats[0] : '0;
  assign {m_axis_plain_tlast, m_axis_plain_tkeep, m_axis_plain_tdata} = m_axis_plain_tvalid ?
      beats[Decryptor] : '0;

endmodule
