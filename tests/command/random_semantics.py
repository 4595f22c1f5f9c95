"""Random instructions for Acheron, which have no handlers, and a program that uses them."""
import random

COUNT = 12
PLACES = ["P", "P", "H", "gptr", "ram.u16[place(a)]", "ram.u16[0x440 + n]",
          "ram.u16[0x440 + u16(P[4:0])]"]


class Author:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.locals = []
        self.names = 0

    def bit(self, depth):
        pick = self.random.choice
        a, b = self.word(depth - 1), self.word(depth - 1)
        return pick([f"({a} {pick(['==', '!=', '<', '<=', '>', '>='])} {b})", "cpop()", "cstack[7]",
                     f"(signed({a}) < signed({b}))", f"({a})[{self.random.randrange(16)}]",
                     f"carry({a}, {b})", f"({a} == 0)"])

    def word(self, depth):
        pick = self.random.choice
        if depth <= 0:
            return pick(["P", "P", "H", "R(a)", "gptr", "u16(n)", f"u16({pick([0, 1, 255, 4660])})",
                         *self.locals])
        a, b, count = self.word(depth - 1), self.word(depth - 2), self.random.randrange(16)
        return "u16(" + pick([
            f"{a} {pick('+-+-&|^')} {b}", f"{a} {pick('+-+-&|^*/%')} {b}", f"~{a}", f"-{a}",
            f"{a} {pick(['<<', '>>'])} {count}", f"signed({a}) >> {count}", f"{a} >> ({b})[3:0]",
            f"concat(({a})[7:0], ({b})[15:8])", f"({a})[{pick(['11:3', '7:0', '15:9'])}]",
            f"signed(({a})[7:0])", f"{self.bit(depth - 1)} ? {a} : {b}", self.bit(depth - 1),
            f"{a} + {b} + {self.bit(depth - 1)}", f"{a} + {pick([1, 255, 256, 65535])}",
            f"ram[0x440 + u16(({a})[4:0])]"]) + ")"

    def block(self, depth):
        outer = list(self.locals)
        lines = [self.statement(depth) for _ in range(self.random.randint(1, 3))]
        self.locals = outer
        return "{ " + "; ".join(lines) + " }"

    def statement(self, depth):
        pick = self.random.choice
        kind = self.random.randrange(12 if depth else 9)
        word = self.word(self.random.randrange(3))
        if kind < 3:
            return f"{pick(PLACES + self.locals)} = {word}"
        if kind < 5:
            self.names += 1
            self.locals.append(f"t{self.names}")
            return f"let t{self.names} = {word}"
        if kind < 9:
            return pick([f"cpush({self.bit(1)})", f"sum({word}, {self.bit(1)})", "select(a)",
                         f"assign(a, {word})", "shift_left()",
                         f"push16({word}); {pick(PLACES)} = pop16()"])
        if kind == 9:
            return f"repeat {pick(['2', 'n[1:0]', 'P[1:0]'])} {self.block(depth - 1)}"
        return f"if {self.bit(2)} {self.block(depth - 1)}" + pick(
            ["", " else { done }", f" else {self.block(depth - 1)}"])


def random_description(seed):
    author = Author(seed)
    return "machine my extends acheron\nreplace const ACHERON_SIZE = 0x7000\n" + "".join(
        f'instruction "x{number} {{a:reg}}, {{n:u4}}" = opcode, a 0b0, 0x0 n {author.block(2)}\n'
        for number in range(COUNT))


def random_uses(seed):
    draw = random.Random(seed)
    lines = ["start: grow 6"]
    for number in range(6):
        lines += [f"with r{number}", f"setp {draw.randrange(65536)}"]
    lines += ["call uses", "grow 1", "call uses"] if seed % 2 else ["call uses"]
    for number in range(6):
        lines += [f"with r{number}", f"stma {0x400 + 2 * number}", "addic 0", "dropc",
                  f"stma {0x410 + 2 * number}"]
    lines += ["native", "rts", "uses: with r0"]
    for number in range(2 * COUNT):
        lines += [f"with r{draw.randrange(5)}"] * draw.randrange(2)
        lines += [f"x{number % COUNT} r{draw.randrange(5)}, {draw.randrange(16)}"]
    return "\n".join(lines) + "\nret\n"
