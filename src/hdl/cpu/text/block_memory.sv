// A memory in block RAMs. Cell n lies in bank n % BANKS, so any run of cells takes one clock.
// Addresses wrap at DEPTH.
module block_memory #(
  parameter int BITS = 8, ADDRESS_BITS = 16, READS = 1, WRITES = 1, DEPTH = 4096,
  parameter NAME = "ram"  // bank 3 is loaded from NAME.03.hex
) (
  input  logic clk, ready, read, write,
  input  logic [ADDRESS_BITS-1:0] address,
  input  logic [$clog2(READS+1)-1:0] count,
  input  logic [WRITES*BITS-1:0] write_data,
  output logic [READS*BITS-1:0] read_data
);
  localparam int SHIFT = $clog2(READS), BANKS = 1 << SHIFT, ROW_BITS = $clog2(DEPTH) - SHIFT;
  localparam logic [SHIFT:0] LAST = (SHIFT + 1)'(BANKS - 1);

  wire [SHIFT:0] first = (SHIFT + 1)'(address) & LAST;
  wire [ROW_BITS-1:0] row = ROW_BITS'(address >> SHIFT), next_row = row + 1'b1;
  wire [BANKS*BITS-1:0] padded = (BANKS * BITS)'(write_data);
  logic [SHIFT:0] first_read;
  logic [BANKS*BITS-1:0] words;

  for (genvar i = 0; i < BANKS; i++) begin : bank
    (* no_rw_check *) logic [BITS-1:0] cells [0:DEPTH/BANKS-1];
    logic [BITS-1:0] word;
    wire [SHIFT:0] lane = ((SHIFT + 1)'(i) - first) & LAST;
    wire [ROW_BITS-1:0] at = (SHIFT + 1)'(i) < first ? next_row : row;
    initial $readmemh({NAME, ".", 8'(48 + i / 10), 8'(48 + i % 10), ".hex"}, cells);
    always_ff @(posedge clk) begin
      if (ready && write && 8'(lane) < 8'(count)) cells[at] <= padded[lane*BITS +: BITS];
      if (ready && read) word <= cells[at];
    end
    assign words[i*BITS +: BITS] = word;
  end

  always_ff @(posedge clk) if (ready && read) first_read <= first;
  wire [2*BANKS*BITS-1:0] twice = {words, words};
  assign read_data = twice[first_read*BITS +: READS*BITS];
endmodule
