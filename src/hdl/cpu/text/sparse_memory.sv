// A memory of any size, for simulation. Pages are made as they are written.
module sparse_memory #(
  parameter int BITS = 8, ADDRESS_BITS = 16, READS = 1, WRITES = 1, NUMBER = 0,
  parameter logic [63:0] CELLS = 65536
) (
  input  logic clk, ready, read, write,
  input  logic [ADDRESS_BITS-1:0] address,
  input  logic [$clog2(READS+1)-1:0] count,
  input  logic [WRITES*BITS-1:0] write_data,
  output logic [READS*BITS-1:0] read_data
);
`ifdef VERILATOR
  localparam int MOST_PAGES = 2048;
`else
  localparam int MOST_PAGES = 64;
`endif
  localparam int PAGE = 16384, PAGES = int'(CELLS / 64'(PAGE)) + 1;
  localparam int ROOM = PAGES < MOST_PAGES ? PAGES : MOST_PAGES;
  int place [0:PAGES-1];  // 0: the page is all zeros
  int used = 0;
  bit [BITS-1:0] cells [0:ROOM*PAGE-1];

  function automatic int page_of(input logic [63:0] at);
    page_of = int'(at % CELLS / 64'(PAGE));
  endfunction

  function automatic int index_of(input logic [63:0] at);
    index_of = (place[page_of(at)] - 1) * PAGE + int'(at % CELLS % 64'(PAGE));
  endfunction

  task store(input logic [63:0] at, input logic [BITS-1:0] value);
    if (place[page_of(at)] == 0) begin
      if (used == ROOM) $fatal(1, "the program writes to more than %0d pages of %0d cells", ROOM, PAGE);
      used = used + 1;
      place[page_of(at)] = used;
    end
    cells[index_of(at)] = value;
  endtask

  int file;
  string path;
  logic [63:0] kind, at, value;
  initial begin
    read_data = 0;
    if (!$value$plusargs("image=%s", path)) path = "program.image";
    file = $fopen(path, "r");
    while ($fscanf(file, "%h %h %h", kind, at, value) == 3)
      if (kind == 64'(NUMBER)) store(at, value[BITS-1:0]);
    $fclose(file);
  end

  logic [63:0] each;
  always @(posedge clk)
    for (int i = 0; ready && (read || write) && i < int'(count); i++) begin
      each = 64'(address) + 64'(i);
      if (write) store(each, write_data[i*BITS +: BITS]);
      else read_data[i*BITS +: BITS] <= place[page_of(each)] == 0 ? 0 : cells[index_of(each)];
    end
endmodule
