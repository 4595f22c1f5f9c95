"""The Acheron targets: their vectors and random programs, at VM level and on the host."""
import csv
import re
from itertools import cycle, product

import pytest

from conftest import LONG, ROOT, long_only, read_state
from random_acheron import DUMP, random_program

VECTORS = ROOT / "tests/vectors/acheron"
FIGURES = {row["name"]: row
           for row in csv.DictReader((VECTORS / "figures.tsv").read_text().splitlines(),
                                     delimiter="\t")}
BYTECODE = [name for name, row in FIGURES.items() if row["kind"] != "host6502"]
BENCHMARKS = [name for name, row in FIGURES.items() if row["kind"] == "bench"]
MODES = ["interpret", "specialize", "native"]
START = ["--set", "gptr=0x600", "--set", "dsptr=0x800"]
SEEDS = 300 if LONG else 1


def sample(cases, *quick):
    """All the cases in a long run, and else the few that are named."""
    return list(cases if LONG else quick)


# sim65 shows no memory, so this writes the results' page and exits.
SHOW_RESULTS = """
show:   lda #<arguments
        sta 0
        lda #>arguments
        sta 1
        lda #0
        ldx #1
        jsr $FFF7
        lda #0
        jmp $FFF9
arguments: .word $0400, 1
"""


def expected(name):
    return bytes.fromhex((VECTORS / f"{name}.expect").read_text()).ljust(256, b"\0")


def results(cw, *arguments):
    run = cw.run("run", *arguments, *START, "--dump", "0x400:256")
    assert run.stderr == ""
    return bytes.fromhex(run.stdout)


@pytest.mark.parametrize("name", sample(BYTECODE, *(n for n in BYTECODE if n not in BENCHMARKS)))
def test_vector_at_vm_level(cw, name):
    source = VECTORS / f"{name}.s"
    cw.run("build", "-t", "acheron", source, "-o", "p.bin")
    assert cw.bytes("p.bin") == bytes.fromhex((VECTORS / f"{name}.bytes").read_text())
    assert results(cw, "-t", "acheron", source, "--state", "state") == expected(name)
    state = read_state(cw.text("state"))
    assert state["instructions"] - 1 == int(FIGURES[name]["vm_instructions"])
    assert (state["S"], state["gptr"]) == (0xFF, 0x600)

    cw.run("disasm", "-t", "acheron", "p.bin", "-o", "again.s")
    assert cw.text("again.s").count(".cell") <= 4  # the `rts`, and some data
    cw.run("build", "-t", "acheron", "again.s", "-o", "again.bin")
    assert cw.bytes("again.bin") == cw.bytes("p.bin")


def test_opcodes_are_numbered_as_in_the_original(cw):
    cw.run("vm", "build", "acheron", "-o", ".")
    rows = [line.split("\t") for line in (VECTORS / "opcodes.tsv").read_text().splitlines()[1:]]
    assert [line for line in cw.text("acheron.inc").splitlines() if line.startswith("opcode_")] == [
        f"opcode_{name} = ${opcode.upper()}" for opcode, name, *_ in rows]


@pytest.mark.parametrize("name, mode", sample(
    product(FIGURES, MODES),
    *zip((name for name in FIGURES if name not in BENCHMARKS), cycle(reversed(MODES)))))
def test_vector_on_the_host(cw, name, mode):
    """Under sim65, the call that ends the run is turned into one that first shows the results."""
    arguments = ["-t", "acheron", VECTORS / f"{name}.s", f"--on-host={mode}"]
    if LONG or name in ("t06_calls", "t13_native"):
        assert results(cw, *arguments, "--org", "0x2345", "-Os") == expected(name)
    cw.write("show.s", '.segment "RODATA"\n.export show' + SHOW_RESULTS)
    cw.run("build", *arguments, "show.s", *START, "-o", "p.sim65", "-o", "p.sym")
    show = int(re.search(r"^show = (\w+)", cw.text("p.sym"), re.M)[1], 0)
    image = cw.bytes("p.sim65").replace(b"\x4C\xF9\xFF", b"\x4C" + show.to_bytes(2, "little"), 1)
    # sim65 fills memory with ones, and the vectors want zeros.
    load = int.from_bytes(image[8:10], "little")
    body = (bytes(load - 0x200) + image[12:]).ljust(0x8000, b"\0")
    cw.write("shown.sim65", image[:8] + b"\0\2" + image[10:12] + body)
    assert cw.tool("sim65", "shown.sim65") == expected(name)


@pytest.mark.parametrize("name, mode", sample(
    product(BENCHMARKS, [None, *MODES]), ("b1_fib", None), ("b5_crc", "native")))
def test_benchmark_in_the_style_of_2012(cw, name, mode):
    on_host = [f"--on-host={mode}"] if mode else []
    source = VECTORS / "2012" / f"{name}.s"
    assert results(cw, "-t", "acheron-2012", source, *on_host) == expected(name)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_program_gives_the_same_in_every_mode(cw, seed):
    cw.write("p.s", random_program(seed))
    run = ["run", "-t", "acheron", "p.s", "--set", "gptr=0x430", "--dump", DUMP]
    wanted = cw.run(*run).stdout
    for mode in [*MODES, "native:f0,f2", "native:start"]:
        goal = "-Os" if seed % 2 else "-O2"
        assert cw.run(*run, f"--on-host={mode}", goal).stdout == wanted, mode


def test_long_straight_code_and_far_branches(cw):
    cw.write("p.s", "start: grow 2\nwith r1\nsetp 2\nwith r0\nclrp\n"
             + "incp\n" * 700 + "back: with r0\n" + "incp\n" * 240
             + "with r1\ndecloopi 1, back\nwith r0\nstma $400\nnative\nrts\n")
    for mode in MODES:
        assert results(cw, "-t", "acheron", "p.s", f"--on-host={mode}")[:2] == (
            700 + 3 * 240).to_bytes(2, "little")


@long_only
def test_native_code_keeps_to_its_room(cw):
    cold = "with r1\nadd r0\n" * 900
    cw.write("p.s", f"start: grow 3\nwith r0\nsetp 3\nwith r1\nclrp\n{cold}with r2\nsetp 9999\n"
             "hot: with r1\nincp\nwith r2\ndecloopi 1, hot\nwith r1\nstma $400\nnative\nrts\n")
    run = ["run", "-t", "acheron", "p.s", "--dump", "0x400:2", "--state", "state"]
    native = cw.run(*run, "--on-host=native")
    assert bytes.fromhex(native.stdout) == (2700 + 10000).to_bytes(2, "little")
    assert re.search(r"would take \d+ bytes, and there are 8192", native.stderr)
    assert read_state(cw.text("state"))["cycles"] < 400_000
    assert "`TRANSLATED_SIZE`" in cw.run(*run, "--on-host=native:start", status=1).stderr


def test_native_code_avoids_memory_that_the_program_uses(cw):
    cw.write("p.s", "start: grow 2\nwith r0\nsetp $8100\nstm r0\nwith r1\nclrp\n"
             + "incp\nstm r0\n" * 200 + "stma $400\nnative\nrts\n")
    run = cw.run("run", "-t", "acheron", "p.s", "--on-host=native", "--dump", "0x400:1")
    assert run.stdout == "C8\n" and "would take" in run.stderr


def test_prefix_waits_across_labels_and_empty_pseudos(cw):
    cw.write("p.s", "regnames , total\nwith total\nhere:\naddi 0\nsetp here\n"
             "with r2 incp\nwith r3\nlda #1\nnot\n")
    cw.run("build", "-t", "acheron", "p.s", "-o", "p.bin")
    assert cw.bytes("p.bin") == bytes.fromhex("E1 02 00 20  86 04  A9 01  B5 06")


@pytest.mark.parametrize("source, message", [
    ("with r1\n", "p.s:1:1: error: no instruction follows this `with`"),
    ("with 128\nincp\n", "p.s:1:6: error: 128"),
    ("ba far\n.res 200\nfar: ret\n", "p.s:1:4: error:"),
    ("decloop ahead\nret\nahead: ret\n", "p.s:1:9: error:"),
])
def test_bad_source(cw, source, message):
    cw.write("p.s", source)
    assert message in cw.run("build", "-t", "acheron", "p.s", status=1).stderr


@pytest.mark.parametrize("source, fault", [
    ("again: grow 1\nba again", "window_overflow"),
    ("grow 2\nshrink 3", "window_underflow"),
    ("again: call again", "stack_overflow"),
    ("ret", "stack_underflow"),
    ("grow 2\nwith r0\nsetp 1\nthrow", "uncaught"),
    ("native\nlda #1", "needs_host"),
])
def test_faults_at_vm_level(cw, source, fault):
    cw.write("p.s", source)
    cw.run("run", "-t", "acheron", "p.s", "--state", "state", status=125)
    assert read_state(cw.text("state"))["stop"] == fault


@pytest.mark.parametrize("change", [
    "stmba patched+2", "calln poke", "with r1\nsetp patched\nwith r0\nstmbi r1, 2"])
def test_code_that_changes_itself_stays_interpreted(cw, change):
    cw.write("p.s", f"start: grow 2\nwith r0\nsetp 42\n{change}\npatched: with r0\nsetp8 1\n"
             "stma $400\nnative\nrts\npoke: lda #42\nsta patched+2\nrts\n")
    run = cw.run("run", "-t", "acheron", "p.s", "--on-host=native", "--dump", "0x400:1")
    assert run.stdout == "2A\n"
    assert "warning: this stays interpreted" in run.stderr and "setp8 1" in run.stderr


@pytest.mark.parametrize("mode", ["specialize", "native"])
def test_code_that_is_read_through_a_pointer_keeps_its_bytes(cw, mode):
    cw.write("p.s", "start: grow 4\nwith r1\nclrp\nwith r2\nsetp 20\ncall here\nhere: with r0\n"
             "popp\nsum: with r0\nldmb r3\nwith r1\nadd r3\nwith r0\nincp\nwith r2\n"
             "decloopi 1, sum\nwith r1\nstma $400\nnative\nrts\n")
    run = ["run", "-t", "acheron", "p.s", "--dump", "0x400:2"]
    hosted = cw.run(*run, f"--on-host={mode}")
    assert hosted.stdout == cw.run(*run).stdout
    assert hosted.stderr.count("stays interpreted") == (mode == "native")


def test_a_change_that_the_trial_does_not_see_is_found_by_its_label(cw):
    cw.write("p.s", "start: grow 2\nwith r0\nldma $400\nbz patched\nwith r1\nsetp patched\n"
             "with r0\nstmbi r1, 2\npatched: with r0\nsetp8 1\nstma $402\nnative\nrts\n")
    errors = cw.run("build", "-t", "acheron", "p.s", "--on-host=native", "-o", "p.prg").stderr
    assert "warning: this stays interpreted" in errors and "setp8 1" in errors


# The console's input decides whether a pointer leads into the loop, so no trial can see that.
LATE_POINTER = """
start:  grow 4
        calln ask
        with r1
        setp 300
loop:   with r2
        setp8 1
        with r3
        add r2
        with r1
        decloopi 1, loop
        with r0
        ldma $402
        {}
        with r2
        stma $400
        native
        rts
ask:    lda #<arguments
        sta 0
        lda #>arguments
        sta 1
        lda #2
        ldx #0
        jsr $FFF6
        rts
arguments: .word $0402, 0
"""


@pytest.mark.parametrize("mode", ["specialize", "native"])
@pytest.mark.parametrize("use, harmless, harmful", [
    ("ldmb r2", "00", b"\x09\x20"), ("with r2\nstmb r0", "01", b"\x0B\x20")])
def test_a_pointer_that_only_a_run_shows_stops_it(cw, mode, use, harmless, harmful):
    cw.write("p.s", LATE_POINTER.format(use))
    run = ["run", "-t", "acheron", "p.s", f"--on-host={mode}", "--dump", "0x400:1"]
    assert cw.run(*run, input="AA").stdout == harmless + "\n"
    errors = cw.run(*run, input=harmful.decode(), status=125).stderr
    assert "fault `translation_broken`" in errors and f"(0x{harmful[::-1].hex().upper()})" in errors
    assert "only assumed" in cw.run("build", *run[1:5], "-o", "p.prg").stderr


def test_a_pointer_to_the_carry_stack_is_refused(cw):
    cw.write("p.s", "start: grow 2\nwith r0\nsetp cstack\nldmb r1\nstma $400\nnative\nrts\n")
    arguments = ["-t", "acheron", "p.s", "--on-host=native"]
    assert "(0x8A)" in cw.run("run", *arguments, status=125).stderr
    assert "0x008A as data" in cw.run("build", *arguments, status=1).stderr


@pytest.mark.parametrize("options, use", [
    (["--org", "0x84"], "the machine's variables at 0x0085"),
    (["--org", "0xFFF8", "--on-host=interpret"], "the address that ends a run"),
])
def test_a_program_may_not_cover_what_the_machine_needs(cw, options, use):
    cw.write("p.s", "grow 1\nnative\nrts\n")
    assert f"overlaps {use}" in cw.run("run", "-t", "acheron", "p.s", *options, status=1).stderr


def test_bytecode_written_as_data_keeps_its_handlers(cw):
    cw.write("p.s", "start: grow 1\nwith r0\nclrp\n.byte 5, 6\nstma $400\nnative\nrts\n")
    for mode in "specialize", "native":
        run = cw.run("run", "-t", "acheron", "p.s", f"--on-host={mode}", "--dump", "0x400:1")
        assert run.stdout == "03\n" and "not written as bytecode" in run.stderr


def test_a_return_may_go_elsewhere_and_leave_the_window_moved(cw):
    cw.write("p.s", """
start:  grow 2
        call inline
        .word $1234
        with r0
        stma $400
        call grows
        with r1
        stma $402
        native
        rts
inline: with r1
        popp
        ldm r0
        with r1
        incp2
        pushp
        ret
grows:  grow 1
        ret
""")
    for mode in MODES:
        assert results(cw, "-t", "acheron", "p.s", f"--on-host={mode}")[:4] == b"\x34\x12" * 2


def test_a_pointer_may_overwrite_itself(cw):
    cw.write("p.s", "start: grow 2\nwith r0\nldrptr r0\nwith r1\nsetp $1234\nstm r0\n"
             "with r0\nstma $400\nnative\nrts\n")
    for mode in MODES:
        assert results(cw, "-t", "acheron", "p.s", f"--on-host={mode}")[:2] == b"\x34\x12"


@pytest.mark.parametrize("mode", MODES)
def test_the_tester_runs_programs_on_the_host(cw, mode):
    cw.write("p.s", "; test target: acheron\n; test set: gptr=0x600\n; expect ram[0x400] = 7\n"
             "; expect r1 = 0x600\n; expect Y = 9\nstart: jsr acheron\ngrow 2\nwith r1\ngetgptr\n"
             "with r0\nsetp 7\nstma $400\nnative\nldy #9\nrts\n")
    assert "1 passed" in cw.run("test", "p.s", f"--on-host={mode}").stdout
    cw.write("p.s", cw.text("p.s").replace("setp 7", "setp 8"))
    assert "ram[0x400] is 8" in cw.run("test", "p.s", f"--on-host={mode}", status=1).stdout


def test_objects_link_with_both_kinds_of_code(cw):
    cw.write("a.s", ".export start\n.import f, data\nstart: grow 1\nwith r0\nldma data\ncall f\n"
             "native\nlda data+1\nsta $402\nlda #>data\nsta $403\nrts\n")
    cw.write("b.s", ".export f, data\nf: with r0\nstma $400\nret\ndata: .word $1234\n")
    cw.run("build", "-t", "acheron", "-c", "a.s", "b.s")
    for files in ["a.s", "b.s"], ["a.o", "b.o"]:
        stored = results(cw, "-t", "acheron", *files, "--on-host=interpret")
        assert stored[:4] == b"\x34\x12\x12\x20"


@long_only
def test_named_function_alone_is_translated(cw):
    def cycles(mode):
        cw.run("run", "-t", "acheron", VECTORS / "b3_string.s", f"--on-host={mode}",
               "--state", "state")
        return read_state(cw.text("state"))["cycles"]

    assert cycles("interpret") > cycles("native:strlen") > cycles("native:strlen,memcpy") > cycles(
        "native")
    wrong = cw.run("run", "-t", "acheron", VECTORS / "b3_string.s", "--on-host=native:strln",
                   status=1)
    assert "did you mean `strlen`?" in wrong.stderr


SINGLE_STEPS = """
start:  lda #<step
        ldx #>step
        jsr enableInstructionTrap
        jsr acheron
first:  grow 1
        with r0
        setp 1
again:  decloopi 1, again
        call leaf
last:   native
        jmp disableInstructionTrap
leaf:   ret
step:   ldx $400
        inc $400
        lda iptr
        sec
        sbc #<first
        sta $401,x
        jmp continueFromInstructionTrap
"""


@pytest.mark.parametrize("goal", ["-O2", "-Os"])
def test_instruction_trap_sees_every_instruction(cw, goal):
    cw.write("p.s", SINGLE_STEPS)
    assert results(cw, "-t", "acheron", "p.s", "--on-host=interpret", goal)[:9] == bytes(
        [7, 0, 2, 5, 5, 8, 15, 11, 0])


@pytest.mark.parametrize("mode", sample(MODES, "native"))
def test_exception_trap_runs_before_unwinding(cw, mode):
    cw.write("p.s", """
start:  grow 2
        calln watch
        with r0
        catch caught
        grow 3
        with r0
        clrp
        throw
        setp 7
        throw
caught: stma $402
        calln disableExceptionTrap
        catch done
        throw
done:   native
        rts
watch:  lda #<seen
        ldx #>seen
        jmp enableExceptionTrap
seen:   inc $400
        lda rptr
        sta $401
        jmp continueFromExceptionTrap
""")
    assert results(cw, "-t", "acheron", "p.s", f"--on-host={mode}")[:3] == bytes([1, 0x85 - 10, 7])


def test_nested_entry_resumes_the_outer_bytecode(cw):
    cw.write("p.s", """
start:  grow 1
        with r0
        setp 5
        native
        lda #<outer
        sta iptr
        lda #>outer
        sta iptr+1
        jsr acheronNest
        incp2
        ret
outer:  stma $400
        native
        rts
""")
    for mode in MODES:
        assert results(cw, "-t", "acheron", "p.s", f"--on-host={mode}")[0] == 7


@pytest.mark.parametrize("mode", sample(MODES, "interpret"))
def test_timer_switches_tasks(cw, mode):
    folder = ROOT / "examples/acheron"
    run = cw.run("run", "-t", folder / "timed.isa", folder / "tasks.s", f"--on-host={mode}",
                 "--dump", "0x400:4")
    letters, sums = run.stdout.splitlines()
    assert (letters.count("a"), letters.count("b")) == (19, 13)
    assert letters.count("ab") > 3
    assert bytes.fromhex(sums) == (45150).to_bytes(2, "little") + (20100).to_bytes(2, "little")
    assert ("stays interpreted" in run.stderr) == (mode == "native")
