"""Generated SystemVerilog against modules that were written directly, on an iCE40 HX8K."""
import json
import statistics
import subprocess
from pathlib import Path

from figures import Figure, Figures
from measure import COREWRIGHT, VECTORS, run

CORES = VECTORS / "javaverilog"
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
            bus_bits: tuple[int, int]) -> Figures:
    print(f"\n{' '.join([core, *options])} on an iCE40 HX8K", flush=True)
    Path("Copy.jv").write_text(COPY.format(*bus_bits))
    fixed = generated(Path("Copy.jv"))
    ours = generated(CORES / core / f"{core}.jv", *options)
    theirs = luts(CORES / "baseline" / f"{baseline}.sv", baseline, prepare)
    our_rate, their_rate = megahertz(core), megahertz(baseline)
    yield Figure(f"`{core}`: LUTs, less a copying core's / the baseline", (ours - fixed) / theirs,
                 f"{ours:,} less {fixed}, and {theirs:,}", most=1.25)
    yield Figure(f"`{core}`: Fmax / the baseline", our_rate / their_rate,
                 f"{our_rate:.1f} and {their_rate:.1f} MHz", least=0.8)


def against_baselines() -> Figures:
    yield from compare("Crc32Run", [], "crc32", "", (8, 32))
    yield from compare("Fir16", ["-D", "TAPS=4"], "fir16", "chparam -set TAPS 4 fir16;", (16, 16))
