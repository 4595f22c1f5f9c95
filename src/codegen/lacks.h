// What a machine may lack. Each follows the words "an instruction that".
#pragma once

#define LACKS_OUTPUT "prints a register with `print` or `put`, itself or by storing it to a device"
#define LACKS_PUT "writes a byte with `put`, itself or by storing it to a device"
#define LACKS_INPUT "reads a byte with `get`, itself or by loading it from a device"
#define LACKS_HALT "stops it with `halt`, itself or by storing to a device"
#define LACKS_JUMP "jumps to a label, whatever the flags and registers hold"
#define LACKS_CONSTANTS                                                                            \
    "loads any word as a constant, since the image cannot hold data for it to read"
#define LACKS_INTERRUPT_RETURN                                                                     \
    "returns from an interrupt (name it in the convention: `interrupts end with \"MNEMONIC\"`)"
#define LACKS_RETURN "pops the return address and jumps to it"
#define LACKS_LINKED_RETURN "jumps to the address in the link register"
