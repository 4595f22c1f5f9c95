"""LLVM's operations and intrinsics at many widths, judged by Python's own arithmetic."""
import itertools
import math
import random
import struct
from collections import namedtuple
from fractions import Fraction

import pytest

from conftest import LONG, ROOT

TARGETS = ["rv32im", ROOT / "tests" / "machines" / "sixteen.isa"]
WIDTHS = [1, 7, 8, 16, 17, 24, 32, 33, 48, 64, 65, 128, 200] if LONG else [7, 32, 48, 128]
ROUNDS = 200 if LONG else 25

# `text` makes %r, of the type `result`, from %a, %b and %c. `judge` gives None where it is poison.
Operation = namedtuple("Operation", "text types result judge")

# Reads a function's number and its operands, and writes its result, all as bytes in hexadecimal.
DRIVER = r"""
#include <stdio.h>
extern void (*const operations[])(void *result, const void *operands);
static int digit(void) { int c = getchar(); return c < 0 ? -1 : c <= '9' ? c - '0' : c - 'a' + 10; }
static int byte(void) { int high = digit(); return high < 0 ? -1 : high << 4 | digit(); }
int main(void) {
    for (int number; (number = byte()) >= 0; putchar('\n')) {
        unsigned char operands[96], result[32] = {0};
        for (int i = 0; i < 96; i++) operands[i] = byte();
        operations[number](result, operands);
        for (int i = 63; i >= 0; i--) putchar("0123456789abcdef"[result[i / 2] >> i % 2 * 4 & 15]);
    }
}
"""

FORMATS = {"float": ("<f", 32, 24), "double": ("<d", 64, 53)}


def width(name):
    return FORMATS[name][1] if name in FORMATS else int(name[1:])


def signed(number, bits):
    return number - (number >> (bits - 1) << bits)


def as_float(name, number):
    return struct.unpack(FORMATS[name][0], number.to_bytes(width(name) // 8, "little"))[0]


def float_bits(name, value):
    try:
        return int.from_bytes(struct.pack(FORMATS[name][0], value), "little")
    except OverflowError:
        return float_bits(name, math.copysign(math.inf, value))


def rounded(name, whole):
    """Rounds once, to even, which going through a double would not."""
    unit = 1 << max(abs(whole).bit_length() - FORMATS[name][2], 0)
    return float(round(Fraction(whole, unit)) * unit)


def call(name, result, types, extra=""):
    arguments = ", ".join(f"{kind} %{letter}" for kind, letter in zip(types, "abc"))
    return f"%r = call {result} @llvm.{name}({arguments}{extra})"


def integer_operations(n):
    t, top = f"i{n}", (1 << n) - 1

    def s(x):
        return signed(x, n)

    def quotient(a, b):
        return math.trunc(Fraction(s(a), s(b))) if b and s(a) / s(b) != 1 << (n - 1) else None

    def clamp(x, is_signed):
        return max(-(top + 1 >> 1), min(x, top >> 1)) if is_signed else max(0, min(x, top))

    for name, judge in {
        "add": int.__add__, "sub": int.__sub__, "mul": int.__mul__, "sdiv": quotient,
        "udiv": lambda a, b: a // b if b else None, "urem": lambda a, b: a % b if b else None,
        "srem": lambda a, b: None if quotient(a, b) is None else a - quotient(a, b) * s(b),
        "shl": lambda a, b: a << b if b < n else None,
        "lshr": lambda a, b: a >> b if b < n else None,
        "ashr": lambda a, b: s(a) >> b if b < n else None,
    }.items():
        yield Operation(f"%r = {name} {t} %a, %b", [t, t], t, judge)
    yield Operation(f"%r = xor {t} %a, {top // 3}", [t], t, lambda a: a ^ top // 3)
    for sign, view in ("s", s), ("u", int):
        for name in "lt", "le", "gt", "ge":
            yield Operation(f"%r = icmp {sign}{name} {t} %a, %b", [t, t], "i1",
                            lambda a, b, v=view, k=name: getattr(v(a), f"__{k}__")(v(b)))
        for pick in min, max:
            yield Operation(call(sign + pick.__name__, t, [t, t]), [t, t], t,
                            lambda a, b, v=view, p=pick: p(v(a), v(b)))
        yield Operation(call(f"{sign}cmp", "i8", [t, t]), [t, t], "i8",
                        lambda a, b, v=view: (v(a) > v(b)) - (v(a) < v(b)))
        for name in "add", "sub", "mul":
            def exact(a, b, v=view, k=name):
                return getattr(v(a), f"__{k}__")(v(b))
            pair = call(f"{sign}{name}.with.overflow", f"{{{t}, i1}}", [t, t]).replace("%r", "%p")
            yield Operation(f"{pair}\n%r = extractvalue {{{t}, i1}} %p, 1", [t, t], "i1",
                            lambda a, b, e=exact, v=view: e(a, b) != v(e(a, b) & top))
            if name != "mul":
                yield Operation(call(f"{sign}{name}.sat", t, [t, t]), [t, t], t,
                                lambda a, b, e=exact, v=view: clamp(e(a, b), v is s))
        yield Operation(call(f"{sign}shl.sat", t, [t, t]), [t, t], t,
                        lambda a, b, v=view: clamp(v(a) << b, v is s) if b < n else None)
    yield Operation(call("fshl", t, [t] * 3), [t] * 3, t,
                    lambda a, b, c: (a << n | b) << c % n >> n)
    yield Operation(call("fshr", t, [t] * 3), [t] * 3, t, lambda a, b, c: (a << n | b) >> c % n)
    yield Operation(f"%r = call {t} @llvm.fshr({t} %a, {t} %a, {t} %b)", [t, t], t,
                    lambda a, b: (a << n | a) >> b % n)
    for name, extra, judge in [
        ("abs", ", i1 0", lambda a: abs(s(a))), ("ctpop", "", int.bit_count),
        ("ctlz", ", i1 0", lambda a: n - a.bit_length()),
        ("cttz", ", i1 0", lambda a: (a & -a).bit_length() - 1 if a else n),
        ("bitreverse", "", lambda a: int(f"{a:0{n}b}"[::-1], 2)),
        ("bswap", "", lambda a: int.from_bytes(a.to_bytes(n // 8, "big"), "little")),
    ]:
        if name != "bswap" or n % 16 == 0:
            yield Operation(call(name, t, [t], extra), [t], t, judge)
    for f, (sign, view) in itertools.product(FORMATS, [("s", s), ("u", int)]):
        def saturated(a, f=f, v=view):
            x = as_float(f, a)
            return 0 if math.isnan(x) else clamp(int(max(-1e99, min(x, 1e99))), v is s)
        yield Operation(f"%r = {sign}itofp {t} %a to {f}", [t], f,
                        lambda a, f=f, v=view: rounded(f, v(a)))
        yield Operation(call(f"fpto{sign}i.sat", t, [f]), [f], t, saturated)


def class_of(name, number):
    x, fraction_bits = as_float(name, number), FORMATS[name][2] - 1
    if math.isnan(x):
        return number >> (fraction_bits - 1) & 1
    is_tiny = not number % (1 << (width(name) - 1)) >> fraction_bits
    rank = 3 if math.isinf(x) else 0 if x == 0 else 1 if is_tiny else 2
    return 5 - rank if math.copysign(1, x) < 0 else 6 + rank


def float_operations(f):
    def on_values(judge):
        return lambda *numbers: judge(*(as_float(f, number) for number in numbers))

    def extreme(pick, nan_wins):
        def judge(*pair):
            numbers = [x for x in pair if not math.isnan(x)]
            return (math.nan if len(numbers) < 1 + nan_wins
                    else pick(numbers, key=lambda x: (x, math.copysign(1, x))))
        return on_values(judge)

    for mask, name in enumerate("false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une "
                                "true".split()):
        yield Operation(f"%r = fcmp {name} {f} %a, %b", [f, f], "i1", on_values(
            lambda x, y, m=mask: m >> (0 if x == y else 1 if x > y else 2 if x < y else 3) & 1))
    for name in "add", "sub", "mul":
        yield Operation(f"%r = f{name} {f} %a, %b", [f, f], f,
                        on_values(getattr(float, f"__{name}__")))
    yield Operation(f"%r = fneg {f} %a", [f], f, on_values(float.__neg__))
    yield Operation(call("fabs", f, [f]), [f], f, on_values(abs))
    yield Operation(call("copysign", f, [f, f]), [f, f], f, on_values(math.copysign))
    for pick, (ending, nan_wins) in itertools.product([min, max], [("imum", 1), ("imumnum", 0)]):
        yield Operation(call(pick.__name__ + ending, f, [f, f]), [f, f], f, extreme(pick, nan_wins))
    for name, judge in ("floor", math.floor), ("roundeven", round), ("trunc", math.trunc):
        yield Operation(call(name, f, [f]), [f], f, on_values(
            lambda x, j=judge: math.copysign(j(x), x) if math.isfinite(x) else x))
    yield Operation(call("llrint", "i64", [f]), [f], "i64",
                    on_values(lambda x: round(x) if abs(x) < 2 ** 62 else None))
    pair = call("frexp", f"{{{f}, i32}}", [f]).replace("%r", "%p")
    yield Operation(f"{pair}\n%r = extractvalue {{{f}, i32}} %p, 1", [f], "i32",
                    on_values(lambda x: math.frexp(x)[1] if math.isfinite(x) else None))
    for mask in [1 << bit for bit in range(10)] + [0x207, 0x1F8, 0x90]:
        yield Operation(call("is.fpclass", "i1", [f], f", i32 {mask}"), [f], "i1",
                        lambda a, m=mask: m >> class_of(f, a) & 1)


def vector_operations():
    def lanes(number, bits, count):
        return [number >> i * bits & (1 << bits) - 1 for i in range(count)]

    def joined(parts, bits):
        return sum((part & (1 << bits) - 1) << i * bits for i, part in enumerate(parts))

    for bits, count in (8, 4), (3, 5), (32, 4):
        whole, v = f"i{bits * count}", f"<{count} x i{bits}>"
        start = f"%x = bitcast {whole} %a to {v}\n%y = bitcast {whole} %b to {v}\n"
        order = [count + 1, 0, count - 1, count, 1][:count]
        mask = ", ".join(f"i32 {i}" for i in order)
        for text, judge in [
            (f"mul {v} %x, %y", lambda x, y: map(int.__mul__, x, y)),
            (f"call {v} @llvm.umax({v} %x, {v} %y)", lambda x, y: map(max, x, y)),
            (f"add {v} %x, splat (i{bits} 3)", lambda x, y: [i + 3 for i in x]),
            (f"shufflevector {v} %x, {v} %y, <{count} x i32> <{mask}>",
             lambda x, y, order=order: [(x + y)[i] for i in order]),
            (f"insertelement {v} %x, i{bits} 1, i2 %c", None),
        ]:
            yield Operation(
                f"{start}%z = {text}\n%m = alloca {v}\nstore volatile {v} %z, ptr %m\n"
                f"%w = load volatile {v}, ptr %m\n%r = bitcast {v} %w to {whole}",
                [whole, whole, "i2"], whole,
                lambda a, b, c, j=judge, n=bits, k=count: joined(
                    j(lanes(a, n, k), lanes(b, n, k)) if j
                    else [1 if i == c else x for i, x in enumerate(lanes(a, n, k))], n))
        yield Operation(f"{start}%r = extractelement {v} %x, i2 %c", [whole, whole, "i2"],
                        f"i{bits}", lambda a, b, c, n=bits, k=count: lanes(a, n, k)[c])
        yield Operation(f"{start}%t = icmp ult {v} %x, %y\n"
                        f"%r = bitcast <{count} x i1> %t to i{count}", [whole, whole], f"i{count}",
                        lambda a, b, n=bits, k=count: joined(
                            map(int.__lt__, lanes(a, n, k), lanes(b, n, k)), 1))
        for name, judge in ("add", sum), ("umin", min):
            yield Operation(f"{start}%r = call i{bits} @llvm.vector.reduce.{name}({v} %x)",
                            [whole, whole], f"i{bits}",
                            lambda a, b, j=judge, n=bits, k=count: j(lanes(a, n, k)))
    big = 1 << 100
    yield Operation(f"%s = shl i128 %a, 99\nswitch i128 %s, label %end [i128 {big}, label %one "
                    f"i128 0, label %two]\none: br label %end\ntwo: br label %end\n"
                    f"end: %r = phi i128 [{big + 1}, %one], [2, %two], [%a, %start]", ["i128"],
                    "i128", lambda a: {2: big + 1, 0: 2}.get(a % (1 << 29), a))


def module_for(operations):
    """Each operation has a function of its own, so that wide values are passed and returned."""
    text = ""
    for number, (body, types, result, _) in enumerate(operations):
        parameters = ", ".join(f"{kind} %{letter}" for kind, letter in zip(types, "abc"))
        loads = "".join(f"%at{i} = getelementptr i8, ptr %in, i32 {32 * i}\n"
                        f"%{'abc'[i]} = load {kind}, ptr %at{i}, align 1\n"
                        for i, kind in enumerate(types))
        text += (f"define internal {result} @f{number}({parameters}) noinline {{\n"
                 f"start:\n{body}\nret {result} %r\n}}\n"
                 f"define internal void @g{number}(ptr %out, ptr %in) {{\n{loads}"
                 f"%r = call {result} @f{number}({parameters})\n"
                 f"store {result} %r, ptr %out, align 1\nret void\n}}\n")
    entries = ", ".join(f"ptr @g{number}" for number in range(len(operations)))
    return text + f"@operations = constant [{len(operations)} x ptr] [{entries}]\n"


def random_number(dice, name):
    bits = width(name)
    if name in FORMATS and dice.random() < 0.8:
        value = dice.choice([0.0, 0.5, 2.5, math.inf, math.nan, 1e-40, 1e-310, dice.random(),
                             2.0 ** dice.choice([6, 7, 31, 32, 47, 48, 63, 64, 127, 128]),
                             dice.random() * 2.0 ** dice.randrange(130)])
        return float_bits(name, value * dice.choice([1, -1]))
    number = dice.choice([0, 1, dice.randrange(bits), 1 << dice.randrange(bits), 1 << (bits - 1),
                          dice.getrandbits(bits), dice.getrandbits(dice.randint(1, bits))])
    return dice.choice([number, number, -number, ~number]) % (1 << bits)


def check(cw, target, operations):
    dice = random.Random(len(operations))
    trials = [(number, operands, expected) for number, operation in enumerate(operations)
              for _ in range(ROUNDS)
              for operands in [[random_number(dice, kind) for kind in operation.types]]
              if (expected := operation.judge(*operands)) is not None]
    cw.write("driver.c", DRIVER)
    cw.write("operations.ll", module_for(operations))
    given = "".join(f"{number:02x}" + "".join(x.to_bytes(32, "little").hex() for x in operands)
                    .ljust(192, "0") for number, operands, _ in trials)
    lines = cw.run("run", "-t", target, "driver.c", "operations.ll", input=given).stdout.split()
    assert len(lines) == len(trials)
    for line, (number, operands, expected) in zip(lines, trials):
        kind = operations[number].result
        found = int(line, 16) % (1 << width(kind))
        if kind in FORMATS and math.isnan(expected):
            assert math.isnan(as_float(kind, found)), (operations[number].text, operands)
        else:
            wanted = float_bits(kind, expected) if kind in FORMATS else expected
            assert found == wanted % (1 << width(kind)), (operations[number].text, operands)


@pytest.mark.parametrize("target", TARGETS, ids=["32", "16"])
@pytest.mark.parametrize("bits", WIDTHS)
def test_integers(cw, target, bits):
    check(cw, target, list(integer_operations(bits)))


@pytest.mark.parametrize("target", TARGETS, ids=["32", "16"])
@pytest.mark.parametrize("name", FORMATS)
def test_floating_point(cw, target, name):
    check(cw, target, list(float_operations(name)))


@pytest.mark.parametrize("target", TARGETS, ids=["32", "16"])
def test_vectors_and_a_wide_switch(cw, target):
    check(cw, target, list(vector_operations()))
