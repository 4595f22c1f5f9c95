"""abCore16's vectors give their bytes, output and state."""
import pytest
from conftest import VECTORS, read_state

ASSEMBLY = sorted([*VECTORS.glob("sal/*.sal"), *VECTORS.glob("ab/*.ab")])
SSL = sorted(VECTORS.glob("ssl*/*.ssl"))
REVISION_B = sorted(VECTORS.glob("rev_b/*.sal"))
each_later_target = pytest.mark.parametrize("target", ["abcore16b", "abcore16-fpga"])
each_engine = pytest.mark.parametrize("engine", ["jit", "interp"])


def each(sources):
    return pytest.mark.parametrize("source", sources, ids=lambda path: path.name)


def beside(source, ending):
    path = source.with_suffix(ending)
    return path.read_text() if path.exists() else ""


def test_all_are_found():
    assert (len(ASSEMBLY), len(SSL), len(REVISION_B)) == (24, 14, 2)


@each(ASSEMBLY)
def test_bytes_also_after_disassembly(cw, source):
    expected = bytes.fromhex(beside(source, ".bytes"))
    cw.run("build", source, "-o", "a.bin", "-o", "a_disassembled.sal")
    assert cw.bytes("a.bin") == expected
    cw.run("build", "a_disassembled.sal", "-o", "b.bin")
    assert cw.bytes("b.bin") == expected


@each_engine
@each(ASSEMBLY)
def test_output_and_state(cw, source, engine):
    expected = read_state(beside(source, ".state"))
    result = cw.run("run", source, "--engine", engine, "--state", "state",
                    input=beside(source, ".in"), status=0 if expected["stop"] == "halt" else 125)
    assert result.stdout == beside(source, ".out")
    state = read_state(cw.text("state"))
    del state["cycles"]
    assert state == expected


@each_engine
@each(SSL)
def test_compiled_output(cw, source, engine):
    result = cw.run("run", source, "--engine", engine)
    assert result.stdout == source.with_suffix(".out").read_text()


@each_later_target
@each(REVISION_B)
def test_revision_b(cw, source, target):
    cw.run("build", "-t", target, source, "-o", "a.bin")
    assert cw.bytes("a.bin") == bytes.fromhex(beside(source, ".bytes"))
    assert cw.run("run", "-t", target, source).stdout == beside(source, ".out")


@each_later_target
@each(SSL)
def test_compiled_output_on_later_targets(cw, source, target):
    assert cw.run("run", "-t", target, source).stdout == beside(source, ".out")
