// The console on a serial line, with 8 data bits, no parity and one stop bit.
module uart_console #(
  parameter int BITS = 16, BIT_TIME = 104,
  parameter logic [15:0] SERVICES = 16'hFFFF  // a bit for each that the core asks for
) (
  input  logic clk, rst, uart_rx, host_request,
  input  logic [3:0] host_service,
  input  logic [BITS-1:0] host_value,
  output logic uart_tx, host_is_done,
  output logic [BITS-1:0] host_answer
);
  localparam int PRINT = 0, PRINT_SIGNED = 1, PUT = 2, GET = 3, INPUT = 4, READY = 5, AWAIT = 6,
                 ASK = 8;  // which nothing here serves
  localparam int TIME_BITS = $clog2(BIT_TIME + 1), DIGITS = BITS * 3 / 10 + 1;

  // Sending
  logic sends;
  logic [7:0] outgoing;
  logic [10:0] tx_frame;  // a 1 above the stop bit marks its end
  logic [TIME_BITS-1:0] tx_time;
  wire can_send = tx_frame[10:1] == 0 && !sends;
  assign uart_tx = tx_frame[0];
  always_ff @(posedge clk) begin
    tx_time <= sends || tx_time == 0 ? TIME_BITS'(BIT_TIME - 1) : tx_time - 1'b1;
    if (rst) tx_frame <= 1;
    else if (sends) tx_frame <= {2'b11, outgoing, 1'b0};
    else if (tx_time == 0 && tx_frame[10:1] != 0) tx_frame <= tx_frame >> 1;
  end

  // Receiving
  logic takes, has_byte;
  logic [1:0] rx_line;
  logic [7:0] rx_frame, incoming;
  logic [3:0] rx_left;
  logic [TIME_BITS-1:0] rx_time;
  always_ff @(posedge clk) begin
    rx_line <= {rx_line[0], uart_rx};
    rx_time <= rx_time == 0 ? TIME_BITS'(BIT_TIME - 1) : rx_time - 1'b1;
    if (takes) has_byte <= 0;
    if (rx_left == 0) begin
      rx_time <= TIME_BITS'(BIT_TIME / 2 - 1);
      if (!rx_line[1]) rx_left <= 10;
    end else if (rx_time == 0) begin
      rx_left <= rx_left - 1'b1;
      rx_frame <= {rx_line[1], rx_frame[7:1]};
      if (rx_left == 1) {has_byte, incoming} <= {1'b1, rx_frame};
    end
    if (rst) {has_byte, rx_left} <= 0;
  end

  // A number becomes decimal digits by doubling those once for each of its bits.
  logic [BITS-1:0] number;
  logic [4*DIGITS-1:0] digits, adjusted;
  logic [6:0] left;
  logic has_digit;
  for (genvar i = 0; i < DIGITS; i++) begin : adjust
    assign adjusted[4*i +: 4] = digits[4*i +: 4] >= 5 ? digits[4*i +: 4] + 4'd3 : digits[4*i +: 4];
  end
  wire [3:0] digit = digits[4*DIGITS-1 -: 4];

  localparam logic [1:0] IDLE = 0, CONVERT = 1, SPELL = 2, READ = 3;
  logic [1:0] phase;
  wire [15:0] asked = host_request && !host_is_done && !takes && can_send ? SERVICES & 16'd1 << host_service : 0;
  wire is_negative = asked[PRINT_SIGNED] && host_value[BITS-1];
  assign host_answer = number;

  always_ff @(posedge clk) begin
    {sends, takes, host_is_done} <= 0;
    if (phase == IDLE) begin
      {digits, has_digit, left} <= {(4 * DIGITS + 1)'(0), 7'(BITS)};
      number <= asked[GET] ? BITS'(incoming) : asked[READY] || asked[AWAIT] ? BITS'(has_byte)
              : asked[INPUT] || asked[ASK] ? 0 : is_negative ? -host_value : host_value;
      outgoing <= is_negative ? "-" : host_value[7:0];
      sends <= asked[PUT] || is_negative;
      takes <= asked[GET] && has_byte;
      host_is_done <= asked[PUT] || asked[READY] || asked[ASK]
                   || ((asked[GET] || asked[AWAIT]) && has_byte);
      if (asked[PRINT] || asked[PRINT_SIGNED]) phase <= CONVERT;
      if (asked[INPUT]) phase <= READ;
    end else if (phase == CONVERT && SERVICES[1:0] != 0) begin
      {digits, number} <= {adjusted, number} << 1;
      left <= left == 1 ? 7'(DIGITS) : left - 1'b1;
      if (left == 1) phase <= SPELL;
    end else if (phase == SPELL && SERVICES[1:0] != 0 && can_send) begin
      outgoing <= left == 0 ? 8'h0A : {4'h3, digit};
      sends <= has_digit || digit != 0 || left <= 1;
      has_digit <= has_digit || digit != 0;
      digits <= digits << 4;
      left <= left - 1'b1;
      if (left == 0) {phase, host_is_done} <= {IDLE, 1'b1};
    end else if (phase == READ && SERVICES[INPUT] && has_byte && !takes) begin
      takes <= 1;
      if (incoming[7:4] == 3) {has_digit, number} <= {1'b1, (number << 3) + (number << 1) + BITS'(incoming[3:0])};
      else if (has_digit) {phase, host_is_done} <= {IDLE, 1'b1};
    end
    if (rst) phase <= IDLE;
  end
endmodule
