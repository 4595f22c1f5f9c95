#include "cli/commands/test_report.h"

#include "base/markup.h"

size_t count_failures(const TestResults *results) {
    size_t count = 0;
    EACH (result, *results)
        count += !result->has_passed;
    return count;
}

void write_test_report(Writer *out, const TestResults *results) {
    EACH (result, *results)
        write_format(out, "%s %s\n%s", result->has_passed ? "ok  " : "FAIL", result->path,
                     result->messages);
    size_t failures = count_failures(results);
    write_format(out, "%zu passed, %zu failed\n", results->count - failures, failures);
}

void write_junit(Writer *out, const TestResults *results) {
    write_format(out,
                 "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                 "  <testsuite name=\"corewright\" tests=\"%zu\" failures=\"%zu\" errors=\"0\">\n",
                 results->count, count_failures(results));
    EACH (result, *results) {
        write_string(out, "    <testcase classname=\"corewright\" name=\"");
        write_escaped(out, text_of(result->path));
        write_format(out, "\" time=\"%.3f\"%s>\n", result->seconds, result->has_passed ? "/" : "");
        if (result->has_passed)
            continue;
        const char *messages = result->messages;
        write_string(out, "      <failure message=\"");
        write_escaped(out, (Text){messages, strcspn(messages, "\n")});
        write_string(out, "\">");
        write_escaped(out, text_of(messages));
        write_string(out, "</failure>\n    </testcase>\n");
    }
    write_string(out, "  </testsuite>\n</testsuites>\n");
}
