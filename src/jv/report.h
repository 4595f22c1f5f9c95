// JavaVerilog's diagnostics, which have codes: "E7" is an error, and "W1" a warning.
#pragma once

#include "base/diag.h"

void jv_report(Diags *diags, const char *code, Span at, const char *format, ...) PRINTF_LIKE(4, 5);
void jv_report_list(Diags *diags, const char *code, Span at, const char *format, va_list values)
    PRINTF_LIKE(4, 0);
