// What a machine may lack. Each follows the words "an instruction that".
#pragma once

#define LACKS_OUTPUT "prints a register with `print` or `put`, itself or by storing it to a device"
#define LACKS_PUT "writes a byte with `put`, itself or by storing it to a device"
#define LACKS_INPUT "reads a byte with `get`, itself or by loading it from a device"
#define LACKS_HALT "stops it with `halt`, itself or by storing to a device"
