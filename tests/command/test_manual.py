"""`corewright check` and `corewright manual`."""
from html.parser import HTMLParser

import pytest
from conftest import ROOT, TINY

TARGETS = sorted([*ROOT.glob("targets/*.isa"), *ROOT.glob("examples/*/*.isa")])
each_target = pytest.mark.parametrize("target", TARGETS, ids=lambda path: path.stem)


def test_the_summary(tiny):
    result = tiny.run("check")
    assert result.stderr == ""
    assert result.stdout == (
        "tiny: 8 instruction forms, 8 with semantics; 0 pseudo-instructions\n"
        "tools: assembler, disassembler, simulator\n"
        "opcodes in bits 7:0: 248 of 256 free: 0x05..0x0F, 0x12..0x1F, 0x21..0xFF\n"
        "C: no; it needs\n  - a `convention` block\n")


@pytest.mark.parametrize("addition, message", [
    ('instruction "x {n:u2}" = 0xF 0b?? n { A = n }',
     "2 bits of this instruction are unused: 1111 ??nn"),
    ('instruction "x {n:u4}" = 0xF n { A = 1 }', "never use the operand `n`"),
    ('instruction "x" = 0xF0', "has no semantics"),
    ("register B: 8", "the register `B` is never used"),
    ("operand small = u3", "the operand type `small` is never used"),
    ("func f() => 1", "the function `f` is never used"),
])
def test_warnings(tiny, addition, message):
    tiny.write("tiny.isa", TINY + addition)
    [warning] = [line for line in tiny.run("check").stderr.splitlines() if "warning:" in line]
    assert warning.startswith("tiny.isa:13:") and message in warning


def test_a_faulty_pseudo_instruction_fails(tiny):
    tiny.write("tiny.isa", TINY + 'pseudo "twice" = "out", "otu"')
    assert "tiny.isa:13:25: error:" in tiny.run("check", status=1).stderr


def test_an_overlap_fails(tiny):
    tiny.write("tiny.isa", TINY + 'instruction "x" = 0x01 {}')
    assert "tiny.isa:13:" in tiny.run("check", "tiny.isa", status=1).stderr


@pytest.mark.parametrize("instructions, free", [
    ('instruction "a {n:u12}" = 0x1 n\ninstruction "b {n:u12}" = 0xE n',
     "bits 15:12: 14 of 16 free: 0x0, 0x2..0xD, 0xF"),
    ('instruction "a {n:u13}" = 0b1 n 0b01\ninstruction "b {n:u14}" = n 0b10',
     "bits 15, 1:0: 5 of 8 free: 0x0..0x1, 0x3..0x4, 0x7"),
    ('operand r = one of "p", "q", _, "s"\ninstruction "a {d:r}" = 0b000000 d, 0x00',
     "bits 7:0: 253 of 256 free: 0x02, 0x04..0xFF"),
])
def test_free_opcodes(cw, instructions, free):
    cw.write("m.isa", f"machine m\nmemory rom: 256 cells of 8 bits\n{instructions}\n")
    assert free + "\nC: " in cw.run("check").stdout


@each_target
def test_our_descriptions_declare_nothing_in_vain(cw, target):
    assert "is never used" not in cw.run("check", target).stderr


class Page(HTMLParser):
    """Also checks that the tags nest."""

    def __init__(self, html):
        super().__init__()
        self.open, self.tags, self.text = [], [], ""
        self.feed(html)
        assert self.open == []

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag not in ("meta", "br"):
            self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        self.text += data

    def values(self, name):
        return [attributes[name] for _, attributes in self.tags if name in attributes]


@each_target
def test_a_manual_stands_alone(cw, target):
    page = Page(cw.run("manual", target, "-o", "-").stdout)
    assert set(page.values("href")) <= {"#", *("#" + name for name in page.values("id"))}
    assert len(page.values("id")) == len(set(page.values("id"))) and page.values("src") == []


def test_what_a_manual_shows(cw):
    cw.run("manual", "abcore16")
    page = Page(cw.text("abcore16.html"))
    assert page.values("class").count("free") == 256 - 46
    assert page.values("class").count("bits") == 46
    for part in "Load a constant.", "CF = u32(d) * s > 0xFFFF\nOF = CF", "func push(word)", \
            "changes ZF SF CF OF", "5 cells, 1 cycle":
        assert part in page.text


def test_a_users_text_stays_text(tiny):
    tiny.write("tiny.isa", TINY + """
        /// <script>alert(1)</script> & `<img src=x>`
        instruction "<blink> {n:u4}, 'a=b'" = 0xF n { put("</pre><iframe>"); A = n }
        """)
    page = Page(tiny.run("manual", "-o", "-").stdout)
    assert not {"script", "img", "blink", "iframe"} & {tag for tag, _ in page.tags}
    assert "<script>alert(1)</script> & <img src=x>" in page.text and "</pre><iframe>" in page.text
    assert "<blink> n, 'a=b'" in page.values("title")
