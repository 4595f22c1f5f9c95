"""Generated SystemVerilog against modules that were written directly, on an iCE40 HX8K."""
import json
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

from measure import BENCH, COREWRIGHT, at_least, at_most, run

VECTORS = BENCH.parent / "tests" / "vectors" / "javaverilog"
SEEDS = "1", "2", "3"
COPY = """public class Copy extends Core {{
  static int FLOW = STREAM, IBW = {0}, OBW = {1};
  public void process(Stream<uint{0}> isb, Stream<uint{1}> osb) {{
    while (isb.more()) osb.write(isb.read());
  }}
}}
"""


def luts(source: Path, top: str, prepare: str = "") -> int:
    run("yosys", "-q", "-p",
        f"read_verilog -sv {source}; {prepare} synth_ice40 -top {top} -json {top}.json")
    cells = json.loads(Path(f"{top}.json").read_text())["modules"][top]["cells"]
    return sum(cell["type"] == "SB_LUT4" for cell in cells.values())


def megahertz(top: str) -> float:
    def placed(seed: str) -> float:
        subprocess.run(["nextpnr-ice40", "--hx8k", "--package", "ct256", "--json", f"{top}.json",
                        "--seed", seed, "--report", "report.json"], check=True, capture_output=True)
        [clock] = json.loads(Path("report.json").read_text())["fmax"].values()
        return float(clock["achieved"])
    return statistics.median(map(placed, SEEDS))


def generated(source: Path, *options: str) -> int:
    run(COREWRIGHT, "jv", source, "-o", ".", *options)
    return luts(Path(f"{source.stem}.sv"), source.stem)


def compare(core: str, options: list[str], baseline: str, prepare: str,
            bus_bits: tuple[int, int]) -> Iterator[bool]:
    print(f"\n{' '.join([core, *options])} on an iCE40 HX8K", flush=True)
    Path("Copy.jv").write_text(COPY.format(*bus_bits))
    fixed = generated(Path("Copy.jv"))
    ours = generated(VECTORS / core / f"{core}.jv", *options)
    theirs = luts(VECTORS / "baseline" / f"{baseline}.sv", baseline, prepare)
    our_rate, their_rate = megahertz(core), megahertz(baseline)
    print(f"  {'a core that only copies':<36}{fixed:10} LUTs")
    print(f"  {'generated':<36}{ours:10} LUTs{our_rate:10.1f} MHz")
    print(f"  {'written directly':<36}{theirs:10} LUTs{their_rate:10.1f} MHz")
    yield at_most("our LUTs, less the copy's / its", (ours - fixed) / theirs, 1.25)
    yield at_least("our Fmax / its", our_rate / their_rate, 0.8)


def against_baselines() -> Iterator[bool]:
    yield from compare("Crc32Run", [], "crc32", "", (8, 32))
    yield from compare("Fir16", ["-D", "TAPS=4"], "fir16", "chparam -set TAPS 4 fir16;", (16, 16))
