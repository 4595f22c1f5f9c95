"""Measures Corewright beside its peers. Readings go to standard error, and then one table of
all figures to standard output. The status is 1 if a goal is missed."""
import argparse
import contextlib
import os
import sys
import tempfile
from collections.abc import Callable

import accumulator
import acheron
import assemble
import code_quality
import commands
import compile_speed
import debugging
import hardware
import jv_hardware
import jv_software
import languages
import live_errors
import scaling
import simulate
import ssl_build
from figures import Figure, Figures, replace_table, table
from measure import BENCH

BENCHMARKS: dict[str, Callable[[], Figures]] = {
    "startup": simulate.startup,
    "sim-rv32": simulate.rv32,
    "sim-6502": simulate.mos6502,
    "sim-brief": simulate.brief,
    "sim-rates": simulate.rates,
    "sieve": simulate.sieve,
    "asm-rv32": assemble.rv32,
    "asm-6502": assemble.mos6502,
    "asm-others": assemble.others,
    "disasm": assemble.disassemble,
    "link": assemble.link,
    "scaling": scaling.of_sources,
    "code-rv32": code_quality.rv32,
    "code-6502": accumulator.against_cc65,
    "ssl-code": ssl_build.against_the_original,
    "compile-ir": compile_speed.from_ir,
    "ssl-build": ssl_build.build_time,
    "c-start": languages.from_source_to_output,
    "c-library": languages.library_sizes,
    "acheron": acheron.against_the_original,
    "jv-c": jv_software.against_the_baseline,
    "jv-hardware": jv_hardware.against_baselines,
    "jv-compile": jv_software.compile_time,
    "rtl-clocks": hardware.clocks,
    "rtl-fpga": hardware.on_an_fpga,
    "debug-continue": debugging.continuing,
    "debug-back": debugging.going_back,
    "lsp": live_errors.after_a_key,
    "commands": commands.on_large_descriptions,
    "library": commands.through_the_library,
}


def figures_of(name: str) -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(sys.stderr):
        os.chdir(folder)
        return list(BENCHMARKS[name]())


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--record", action="store_true",
                        help="also put the table into docs/measurements.md")
    given = parser.parse_args()
    for name in set(given.names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {name}; choose from {', '.join(BENCHMARKS)}")
    if given.record and given.names:
        parser.error("--record takes all its figures from one whole run; give no names")
    found = {name: figures_of(name) for name in given.names or BENCHMARKS}
    if given.record:
        replace_table(BENCH.parent / "docs" / "measurements.md", table(found))
    goals = [figure.is_met for figures in found.values() for figure in figures if figure.goal]
    print(f"\n{table(found)}\n{sum(goals)} of {len(goals)} goals met")
    return 0 if all(goals) else 1


if __name__ == "__main__":
    sys.exit(main())
