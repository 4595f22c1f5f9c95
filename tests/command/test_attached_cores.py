"""JavaVerilog cores as devices: the cores' own vectors, sent through a CPU's bus."""
import pytest
from conftest import LONG, ROOT, VECTORS

CORES = VECTORS.parent / "javaverilog"
PULSE = "125 500 875 1000 875 500 125 0".split()

HOST = """\
machine host
memory code: 65536 cells of 64 bits
view bus: 4096 cells of 64 bits {{ }}
register PC: 16, program counter
include "{core}"
attach core: {name} at bus[0]
instruction "hlt" = 0:64 {{ halt }}
instruction "put {{at:u12}}, {{n:i64}}" = 1:52 at, n {{ bus[at] = n }}
instruction "drain" = 2:64 {{ repeat bus[1][15:0] {{ print(signed(bus[0])) }} }}
"""


@pytest.fixture(autouse=True)
def shared_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cores"))


@pytest.mark.parametrize("engine", ["jit", "interp", "rtl" if LONG else "icarus"])
def test_the_example(cw, engine):
    program = ROOT / "examples" / "fir" / "filter.ssl"
    target = program.with_name("fir.isa")
    assert cw.run("run", "-t", target, program, "--engine", engine).stdout.split() == PULSE


def settings(name):
    """The values of `set.` lines. These vectors give every public field, in order."""
    lines = (CORES / name / "params.txt").read_text().splitlines()
    return [value for line in lines if line.startswith("set.")
            for value in line.split("=")[1].split(",")]


@pytest.mark.parametrize("engine", ["jit", "rtl"] if LONG else ["jit"])
@pytest.mark.parametrize("name", [
    "Fir16", "CicDecim", "Fft16", "Dot4", "Limiter", "Crc32Run", "Echo", "FrontEnd"])
def test_a_core_gives_its_expected_output(cw, name, engine):
    cw.write("host.isa", HOST.format(core=CORES / name / f"{name}.jv", name=name))
    samples = (CORES / name / "input.txt").read_text().split()[:192]
    lines = [f"put {8 + i}, {value}" for i, value in enumerate(settings(name))] + ["put 2, 1"]
    for start in range(0, len(samples), 64):
        lines += [f"put 0, {sample}" for sample in samples[start:start + 64]]
        lines += ["put 1, 1", "drain"]
    cw.write("p.s", "\n".join(lines + ["hlt"]))
    output = cw.run("run", "p.s", "--engine", engine).stdout.split()
    assert len(output) >= 8
    assert output == (CORES / name / "expected.txt").read_text().split()[:len(output)]


def test_a_mistake_is_shown_in_the_core(cw):
    example = ROOT / "examples" / "fir"
    cw.write("fir.isa", (example / "fir.isa").read_text())
    cw.write("Smooth.jv", (example / "Smooth.jv").read_text().replace("isb.read", "isb.red"))
    assert "Smooth.jv:13:" in cw.run("check", "fir.isa", status=1).stderr
