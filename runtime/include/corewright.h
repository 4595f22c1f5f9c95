// What a program can ask of the machine itself. The compiler puts instructions in place of calls.
#pragma once

// Writes a number in decimal, and a newline. This works where a machine cannot write bytes.
void __corewright_print(unsigned number);

// The instructions that the convention names for these.
void __enable_interrupts(void);
void __disable_interrupts(void);

// Volatile accesses to a whole cell of data memory, by the machine's own address for it.
unsigned long __corewright_load_cell(__UINTPTR_TYPE__ address);
void __corewright_store_cell(__UINTPTR_TYPE__ address, unsigned long value);
