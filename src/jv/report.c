#include "jv/report.h"

void jv_report_list(Diags *diags, const char *code, Span at, const char *format, va_list values) {
    diag_report(diags, *code == 'W' ? SEVERITY_WARNING : SEVERITY_ERROR, at, format, values);
    if (diags->is_last_kept)
        LAST(diags->kept).code = code;
}

void jv_report(Diags *diags, const char *code, Span at, const char *format, ...) {
    va_list values;
    va_start(values, format);
    jv_report_list(diags, code, at, format, values);
    va_end(values);
}
