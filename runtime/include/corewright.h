// What a program can ask of the machine itself. The compiler puts instructions in place of calls.
#pragma once

// Writes a number in decimal, and a newline. This works where a machine cannot write bytes.
void __corewright_print(unsigned number);

// The instructions that the convention names for these.
void __enable_interrupts(void);
void __disable_interrupts(void);
