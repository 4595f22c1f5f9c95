// What a program can ask of the world. `corewright-llvm` turns these calls into host requests,
// which the machine's description carries out.
#pragma once

void __corewright_put(int byte);
int __corewright_get(void); // negative at the end of input
_Noreturn void __corewright_halt(int status);
