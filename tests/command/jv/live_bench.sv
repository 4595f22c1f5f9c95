// What the C driver never does to a core: it uses the bus in mid-call, and abandons a call.
module live_bench;
  logic clk = 0, rst = 1;
  logic [31:0] s_axis_tdata = 0, m_axis_tdata, s_axil_wdata = 0, s_axil_rdata;
  logic [3:0] s_axis_tkeep = 15, m_axis_tkeep, s_axil_wstrb = 15;
  logic s_axis_tlast = 0, s_axis_tvalid = 0, s_axis_tready;
  logic m_axis_tlast, m_axis_tvalid, m_axis_tready = 0;
  logic [23:0] s_axil_awaddr = 0, s_axil_araddr = 0;
  logic [1:0] s_axil_bresp, s_axil_rresp;
  logic s_axil_awvalid = 0, s_axil_wvalid = 0, s_axil_bready = 1, s_axil_arvalid = 0, s_axil_rready = 1;
  logic s_axil_awready, s_axil_wready, s_axil_bvalid, s_axil_arready, s_axil_rvalid;
  localparam SYSTEM = 0, COMMAND = 8, STATUS = 9, OFFSET = 16, TOTAL = 17, SEEN = 19;

  Live core (.*);
  always #1 clk = !clk;

  task write(input [21:0] word, input [31:0] value);
    {s_axil_awaddr, s_axil_wdata, s_axil_awvalid, s_axil_wvalid} <= {word, 2'b00, value, 2'b11};
    do @(posedge clk); while (!s_axil_awready);
    {s_axil_awvalid, s_axil_wvalid} <= 0;
    do @(posedge clk); while (!s_axil_bvalid);
  endtask

  task expect_word(input [21:0] word, input [31:0] value);
    {s_axil_araddr, s_axil_arvalid} <= {word, 3'b001};
    do @(posedge clk); while (!s_axil_arready);
    s_axil_arvalid <= 0;
    do @(posedge clk); while (!s_axil_rvalid);
    if (s_axil_rdata !== value) $fatal(1, "word %0d is %0d, not %0d", word, s_axil_rdata, value);
  endtask

  task send(input [31:0] value, input is_last);
    {s_axis_tdata, s_axis_tlast, s_axis_tvalid} <= {value, is_last, 1'b1};
    do @(posedge clk); while (!s_axis_tready);
    s_axis_tvalid <= 0;
  endtask

  task expect_beat(input [31:0] value, input [3:0] keep);
    m_axis_tready <= 1;
    do @(posedge clk); while (!m_axis_tvalid);
    m_axis_tready <= 0;
    if ({m_axis_tdata, m_axis_tkeep, m_axis_tlast} !== {value, keep, keep == 0})
      $fatal(1, "a beat is %0d, not %0d", m_axis_tdata, value);
  endtask

  initial #5000 $fatal(1, "it hangs");

  initial begin
    @(posedge clk) rst <= 0;
    write(OFFSET, 1);
    write(TOTAL, -2);
    write(TOTAL + 1, 7);
    {s_axis_tdata, s_axis_tvalid} <= {32'd10, 1'b1};
    repeat (10) @(posedge clk) if (s_axis_tready !== 0) $fatal(1, "it takes input while disabled");
    expect_word(STATUS, 1);
    fork
      write(SYSTEM, 1);
      send(10, 0);
    join

    // Work in flight finishes without more input.
    expect_beat(1100, 15);
    expect_word(STATUS, 0);
    expect_word(TOTAL, 9);
    expect_word(TOTAL + 1, 8);
    write(OFFSET, 2);

    // The bus answers while the output is stalled, and a low word waits for its high one.
    for (int i = 20; i < 23; i++) send(i, 0);
    repeat (10) @(posedge clk);
    write(SEEN + 9, 99);
    expect_word(SEEN + 9, 99);
    expect_word(SEEN, 11);
    for (int i = 1; i < 4; i++) expect_beat((21 + i) * 100 + i, 15);
    write(TOTAL, 5);
    expect_word(TOTAL, 78);
    write(TOTAL + 1, 0);
    expect_word(TOTAL + 1, 8);
    expect_word(TOTAL, 5);

    // RESET abandons the call and what it has not sent.
    send(30, 0);
    repeat (10) @(posedge clk);
    write(COMMAND, 1);
    expect_word(SYSTEM, 0);
    expect_word(STATUS, 1);
    expect_word(3, 0);
    expect_word(OFFSET + 64, 0);
    write(SYSTEM, 1);
    send(40, 1);
    expect_beat(4200, 15);
    expect_beat(0, 0);
    expect_word(STATUS, 1);
    $display("all held");
    $finish(0);
  end
endmodule
