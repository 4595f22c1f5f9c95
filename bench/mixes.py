"""Large sources for Ember and ECLair, with the bytes that they must give.

Most lines are drawn from the encoding vectors. One in four names a label, as in gen-asm.py.
"""
import random
import re
import struct
from collections.abc import Callable
from dataclasses import dataclass

from measure import VECTORS

BLOCK_LINES = 8
BLOCKS_IN_OVERLAY = 1000


@dataclass
class Reference:
    """A line with a label, and its bytes given its own address and the label's."""
    text: str
    size: int
    encode: Callable[[int, int], bytes]


REFERENCES = {
    "ember": [
        Reference("bra.ne", 4,
                  lambda at, to: struct.pack("<I", 0x11400000 | (to - at) // 4 % 2**22)),
        Reference("brl", 4, lambda at, to: struct.pack("<I", 0x14400000 | (to - at) // 4 % 2**22)),
        Reference("ldi r4,", 8,
                  lambda _, to: struct.pack("<II", 0x64200000 | to, 0x64240000)),
    ],
    "eclair": [
        Reference("jmpz", 3, lambda at, to: b"\x80" + struct.pack(">h", to - at - 3)),
        Reference("call", 3, lambda _, to: b"\x3C" + struct.pack(">H", to)),
    ],
}


def plain_lines(machine: str) -> list[tuple[str, bytes]]:
    table = (VECTORS / machine / "encodings.tsv").read_text()
    rows = [line.split("\t") for line in table.splitlines()]
    return [(row[0], bytes.fromhex(row[1])) for row in rows
            if len(row) > 1 and not row[0].startswith("#") and not re.search(r"[ ,]\.", row[0])]


def overlay(machine: str, plain: list[tuple[str, bytes]], number: int) -> tuple[list[str], bytes]:
    """Code that runs at 0x1000, so that any number of them fit a 16-bit machine."""
    rng = random.Random(number)
    source, code, labels, references = [".phase 0x1000"], bytearray(), [], []
    for block in range(BLOCKS_IN_OVERLAY):
        labels.append(0x1000 + len(code))
        source.append(f"l{number}_{block}:")
        for line in range(1, BLOCK_LINES):
            if line % 3:
                text, cells = rng.choice(plain)
            else:
                reference = rng.choice(REFERENCES[machine])
                to = min(max(block + rng.randint(-5, 5), 0), BLOCKS_IN_OVERLAY - 1)
                references.append((len(code), reference, to))
                text, cells = f"{reference.text} l{number}_{to}", bytes(reference.size)
            source.append("\t" + text)
            code += cells
    for offset, reference, to in references:
        code[offset:offset + reference.size] = reference.encode(0x1000 + offset, labels[to])
    return source, bytes(code)


def mix(machine: str, lines: int) -> tuple[str, bytes]:
    plain = plain_lines(machine)
    count = lines // (BLOCK_LINES * BLOCKS_IN_OVERLAY)
    overlays = [overlay(machine, plain, number) for number in range(count)]
    return ("".join(line + "\n" for source, _ in overlays for line in source),
            b"".join(code for _, code in overlays))
