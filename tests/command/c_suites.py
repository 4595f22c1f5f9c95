"""Runs GCC's torture tests and csmith's programs on a target, and sorts the outcomes.

    python3 tests/command/c_suites.py torture rv32im
    python3 tests/command/c_suites.py csmith abcore16b --count 300 --option=-Os
"""
import argparse
import functools
import itertools
import math
import os
import re
import subprocess
from collections import Counter, namedtuple
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from c_judges import (CSMITH_HEADERS, SUPPORT, csmith_source, judge_csmith, judge_torture,
                      output_of, points_into_packed_structure, shifts_too_far, support_digest,
                      torture_sources)
from runtime_index import CACHE, configuration, digest

COREWRIGHT = os.environ.get("COREWRIGHT", Path(__file__).resolve().parents[2] / "build/corewright")

# The targets that csmith's programs are tried on, and the width of `int` on each.
INT_BITS = {
    "rv32im": 32,
    "ember": 32,
    "abcore16b": 16,
    "abcore16": 16,
    "6502": 16,
    "eclair": 16,
    "eclair-errata": 16,
}
CSMITH_COUNTS = {32: 1000, 16: 300}
LEAST_CODE_BYTES = 500  # with 16-bit int, where only short programs fit
MAX_STEPS = 10_000_000_000

# `kind` is "passed", "refused" or "wrong". These do not count: "skipped", and "undefined" for a
# program that ran differently, but did what C leaves undefined.
COUNTED = ("passed", "refused", "wrong")
Outcome = namedtuple("Outcome", "source kind reason code_bytes", defaults=("", 0))


@functools.cache
def environment():
    key = digest(output_of("clang-22", "--version"), configuration(), support_digest())
    return os.environ | {"COREWRIGHT_CLANG": SUPPORT / "remembering-clang",
                         "KEPT_BITCODE": CACHE / f"bitcode-{key}"}


def try_program(target, source, expected, options):
    """With None as `expected`, any output will do."""
    result = subprocess.run(
        ["prlimit", "--cpu=60", "--core=0", COREWRIGHT, "run", "-t", target, "--stats",
         f"--max-steps={MAX_STEPS}", *options, source],
        stdin=subprocess.DEVNULL, capture_output=True, errors="replace", env=environment())
    size = re.search(r"^code_bytes=(\d+)", result.stderr, re.M)
    error = re.search(r"error: (.*)", result.stderr)
    if result.returncode == 0 and expected in (result.stdout, None):
        return Outcome(source, "passed", code_bytes=int(size[1]))
    if result.returncode == 1 and error and not size and "internal" not in error[1]:
        return Outcome(source, "refused", error[1])
    reason = error[1] if error else result.stdout[:40] if size else result.stderr[-200:]
    return Outcome(source, "wrong", f"status {result.returncode}: {reason!r}",
                   int(size[1]) if size else 0)


def try_torture(target, source, options=()):
    expected = judge_torture(source)
    if expected is None:
        return Outcome(source, "skipped")
    prints_addresses = b"%p" in source.read_bytes()
    return try_program(target, source, None if prints_addresses else expected, options)


def is_undefined(outcome, int_bits):
    if "not a multiple of the size" in outcome.reason:
        return points_into_packed_structure(outcome.source)
    return int_bits == 16 and outcome.code_bytes and shifts_too_far(outcome.source)


def try_csmith(target, seed, options=(), int_bits=None):
    int_bits = int_bits or INT_BITS[target]
    source = csmith_source(seed, int_bits)
    expected = judge_csmith(source, int_bits)
    if expected is None:
        return Outcome(source, "skipped")
    if int_bits == 16:
        options = ["-I", SUPPORT / "numbers", *options]
        expected = "".join(f"{ord(letter)}\n" for letter in expected)
    outcome = try_program(target, source, expected, [*options, *CSMITH_HEADERS])
    if outcome.kind == "wrong" and is_undefined(outcome, int_bits):
        return outcome._replace(kind="undefined")
    is_too_short = outcome.kind == "passed" and outcome.code_bytes <= LEAST_CODE_BYTES
    is_too_long = outcome.kind == "refused" and re.search("not fit|too many$", outcome.reason)
    is_too_deep = "-O0" in options and "`stack_overflow`" in outcome.reason
    if int_bits == 16 and (is_too_short or is_too_long or is_too_deep):
        return Outcome(source, "skipped", outcome.reason or "too short")
    return outcome


def outcomes(attempt, inputs, count=None, jobs=os.cpu_count()):
    """Goes on until `count` of them have counted."""
    remaining, left = iter(inputs), count or math.inf
    with ThreadPoolExecutor(jobs) as pool:
        while batch := list(itertools.islice(remaining, min(left, 8 * jobs))):
            for outcome in pool.map(attempt, batch):
                left -= outcome.kind in COUNTED
                yield outcome


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("suite", choices=["torture", "csmith"])
    parser.add_argument("target", help="a bundled one, or a description")
    parser.add_argument("--int-bits", type=int, choices=CSMITH_COUNTS, help="of an unlisted target")
    parser.add_argument("--first", type=int, default=1, help="the test or seed to start with")
    parser.add_argument("--count", type=int, help="of those that count")
    parser.add_argument("--again", action="store_true", help="only those that have not passed")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--option", action="append", default=[], help="for corewright")
    given = parser.parse_args()
    given.int_bits = given.int_bits or INT_BITS.get(given.target)
    if given.suite == "csmith" and not given.int_bits:
        parser.error(f"give --int-bits for {given.target}")
    return given


def main():
    given = parse_arguments()
    sources = torture_sources() if given.suite == "torture" else None
    failures = CACHE / "failures" / digest(given.suite, given.target, given.option)
    failures.mkdir(parents=True, exist_ok=True)

    def attempt(number):
        outcome = (try_torture(given.target, sources[number - 1], given.option) if sources
                   else try_csmith(given.target, number, given.option, given.int_bits))
        if outcome.kind in ("refused", "wrong"):
            (failures / str(number)).touch()
        else:
            (failures / str(number)).unlink(missing_ok=True)
        return outcome

    numbers = (sorted(int(path.name) for path in failures.iterdir()) if given.again
               else range(given.first, len(sources) + 1) if sources
               else itertools.count(given.first))
    count = given.count or (None if sources else CSMITH_COUNTS[given.int_bits])
    kinds = Counter()
    for outcome in outcomes(attempt, numbers, count, given.jobs):
        kinds[outcome.kind] += 1
        if outcome.kind not in ("passed", "skipped"):
            print(outcome.kind, os.path.relpath(outcome.source), outcome.reason, flush=True)
    print(", ".join(f"{kinds[kind]} {kind}" for kind in (*COUNTED, "undefined", "skipped")))
    return bool(kinds["wrong"])


if __name__ == "__main__":
    raise SystemExit(main())
