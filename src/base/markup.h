// Text inside HTML or XML.
#pragma once

#include "base/writer.h"

// Safe between tags and within quotes. What XML cannot hold, such as control
// codes and broken UTF-8, becomes U+FFFD.
void write_escaped(Writer *out, Text text);
