// Gives the test bench its clock under Verilator. Corewright wrote this.
#include "Vbench.h"
#include "verilated.h"

int main(int count, char **arguments) {
    VerilatedContext context;
    context.commandArgs(count, arguments);
    context.traceEverOn(true);
    Vbench bench(&context);
    for (bench.clk = 0; !context.gotFinish(); bench.clk = !bench.clk) {
        bench.eval();
        context.timeInc(5);
        if (bench.is_over)
            break;
    }
    bench.final();
}
