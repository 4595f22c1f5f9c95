// One instruction a clock. With FAULTY, the adder loses its top bit.
module tiny #(parameter FAULTY = 0) (
  input  logic       clk,
  input  logic [7:0] opcode, operand,
  output logic [7:0] pc = 0, a = 0,
  output logic       stores
);
  assign stores = opcode == 8'h03;

  always_ff @(posedge clk) begin
    pc <= opcode == 8'h04 && a != 0 ? operand : pc + 8'd2;
    if (opcode == 8'h01) a <= operand;
    if (opcode == 8'h02) a <= (a + operand) & (FAULTY != 0 ? 8'h7F : 8'hFF);
  end
endmodule
