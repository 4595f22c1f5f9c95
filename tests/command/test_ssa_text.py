"""The SSA form's text, as a front end of a user's own would write it."""
import pytest

HEAD = "module cells 8 addresses 32\n"


def main(*lines, head="@main () (32)"):
    return "\n".join([f"function {head} {{", "b0:", *lines, "}\n"])


def test_a_file_as_an_editor_saves_it(cw):
    cw.write("p.ssa", "\ufeff\r\n" + (HEAD + main("\treturn 3:32")).replace("\n", "\r\n").rstrip())
    cw.run("run", "-t", "rv32im", "p.ssa", status=3)


@pytest.mark.parametrize("text, message", [
    (main("return 9:3"), "p.ssa:4:11: error: the number does not fit its width"),
    (main("%0:32 = phi", "return %0"), "p.ssa:2:16: error: in `main`, `phi` in b0 has the wrong"),
    (main("%0:64 = host input", "%1:32 = load 32 %0", "return %1"), "an address of 32 bits"),
    (main("%0:64 = host input", "%1 = call () () %0", "return 0:32"), "an address of 32 bits"),
    (main("%0:8 = get_stack", "set_stack %0", "return 0:32"), "an address of 32 bits"),
    (main("host print @main:64", "return 0:32"), "p.ssa:4:17: error: "),
    (main("%0 = call () (32) @f", "%1:32 = result 0 %0", "%2:32 = result 0 %0", "return %2"),
     "`result` in b0 must have a higher number"),
    (main("return", head="@start entry () ()"), "the `entry` ends with `halt`"),
    (main("halt 0:8", head="@start entry (32) ()"), "nothing gives the `entry` parameters"),
    ("data @x entry 4 {\n}\n", "the `entry` is one function"),
    ("extern @x entry\n", "the `entry` is one function"),
    ("data @x 4294967296 {\n}\n", "expected a number from 0 to 4294967295"),
], ids=range(12))
def test_what_cannot_be_compiled_is_refused(cw, text, message):
    cw.write("p.ssa", HEAD + text)
    assert message in cw.run("run", "-t", "rv32im", "p.ssa", status=1).stderr
