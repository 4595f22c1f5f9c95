// The results of `corewright test`, for people and as JUnit XML.
#pragma once

#include "base/writer.h"

typedef struct {
    const char *path;
    bool has_passed;
    const char *messages; // empty if it passed
    double seconds;
} TestResult;

typedef VEC(TestResult) TestResults;

size_t count_failures(const TestResults *results);
void write_test_report(Writer *out, const TestResults *results);
void write_junit(Writer *out, const TestResults *results);
