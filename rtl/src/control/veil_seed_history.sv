// The last seeds that were started, each as a digest with its next counter. A seed that is taken up
// again gets a new entry, so that the one in use is the last to be forgotten.
//
// No reset touches it: firmware that restarts with a stuck seed is what it is there to catch.
// Whatever the RAM holds at power-up is harmless, as a false match can only refuse a seed.
module veil_seed_history
  import veil_pkg::*;
#(
    parameter int Entries = 512
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic         search_i,    // holds until `searched_o`
    input  seed_t        seed_i,
    input  logic  [63:0] first_i,
    output logic         searched_o,  // always after the same number of cycles
    output logic         rewinds_o,

    input logic        adopt_i,   // makes the seed just searched for the current one
    input logic        record_i,  // stores the current seed's next counter
    input logic [63:0] counter_i
);

  localparam int DigestBits = 44;
  localparam int SlotBits = $clog2(Entries);
  // An entry is read, registered, compared and judged.
  localparam int Lag = 3;

  typedef logic [DigestBits-1:0] digest_t;
  typedef logic [SlotBits-1:0] slot_t;

  typedef struct packed {
    digest_t     digest;
    logic [63:0] counter;
  } entry_t;

  function automatic digest_t digest_of(logic [255:0] seed);
    digest_t digest = '0;
    for (int at = 0; at < 256; at++) digest[at%DigestBits] ^= seed[at];
    return digest;
  endfunction

  logic [SlotBits:0] scan_q;
  logic [Lag-1:0] scanning_q;
  logic match_q, ahead_q, changes_q;
  digest_t sought_q;
  digest_t current_q = '0;
  slot_t   slot_q = '0;
  entry_t entry, entry_q;

  veil_ram #(
      .Width($bits(entry_t)),
      .Depth(Entries)
  ) u_ram (
      .clk_i,
      .write_i        (record_i),
      .write_address_i(slot_q),
      .write_data_i   ({current_q, counter_i}),
      .read_i         (search_i),
      .read_address_i (slot_t'(scan_q)),
      .read_data_o    (entry)
  );

  assign searched_o = scan_q == (SlotBits + 1)'(Entries + Lag);

  always_ff @(posedge clk_i) begin
    if (!rst_ni || !search_i) begin
      scan_q     <= '0;
      scanning_q <= '0;
    end else begin
      scan_q     <= scan_q + 1'b1;
      scanning_q <= {scanning_q[Lag-2:0], !scan_q[SlotBits]};
      sought_q   <= digest_of(seed_i);
      entry_q    <= entry;
      match_q    <= entry_q.digest == sought_q;
      ahead_q    <= entry_q.counter > first_i;
      changes_q  <= sought_q != current_q;
      rewinds_o  <= scan_q != '0 && (rewinds_o || (scanning_q[Lag-1] && match_q && ahead_q));
    end

    if (rst_ni && adopt_i && changes_q) begin
      current_q <= sought_q;
      slot_q    <= slot_q + 1'b1;
    end
  end

endmodule
