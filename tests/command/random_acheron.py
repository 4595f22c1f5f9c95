"""Random Acheron programs that always end, and leave all their state at $0400."""
import random

REGISTERS = 6  # that any instruction may change; then a pointer and a counter
POINTER, COUNTER = "r7", "r8"
DUMP = "0x400:320"
PLAIN = """dupc pushcs pushcc dropc flipc incp incp2 decp decp2 bswap nswap negate not tohex fromhex
    signx hibyte lobyte clrp noop getgptr getdsptr""".split()
WITH_REGISTER = "add addc sub subc cmpr andr orr xorr mul mac div addea2 movep copyr".split()
WITH_WORD = "addi subi addic subic addi16 cmpi16 andi ori xori setp".split()
WITH_BYTE = "cmpi8 ldg stg dsi".split()
BRANCHES = "bc bnc bc bnc bz bnz bneg bpos ba".split()


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.labels = 0

    def label(self):
        self.labels += 1
        return f"l{self.labels}"

    def register(self):
        return f"r{self.random.randrange(REGISTERS)}"

    def word(self):
        return self.random.choice([0, 1, 2, 255, 256, 0x8000, 0xFFFF, -1, -2,
                                   self.random.randrange(256), self.random.randrange(65536)])

    def simple(self):
        pick = self.random.choice
        line = pick([
            pick(PLAIN), f"{pick(WITH_REGISTER)} {self.register()}",
            f"{pick(WITH_REGISTER)} {self.register()}", f"{pick(WITH_WORD)} {self.word()}",
            f"{pick(WITH_BYTE)} {self.random.randrange(40)}",
            f"{pick(['shl', 'shr', 'sshr', 'roll'])} {pick([0, 1, 1, 2, 3, 8, 11])}"])
        return [f"with {self.register()}", line] if self.random.random() < 0.5 else [line]

    def access(self):
        offset, d = self.random.randrange(30), self.register()
        point = [f"with {POINTER}", f"setp {0x4F0 + self.random.randrange(20)}"]
        return point + self.random.choice([
            [f"ldm {d}"], [f"ldmb {d}"], [f"ldmi {d}, {offset}"], [f"ldmbi {d}, {offset}"],
            [f"movep {d}", f"derefi {offset}"], [f"movep {d}", "deref"], ["clrm", f"movep {d}"],
            [f"with {d}", f"stm {POINTER}"], [f"with {d}", f"stmbi {POINTER}, {offset}"],
            [f"with {d}", f"stmi {POINTER}, {offset}"], [f"ldrptr {self.register()}", f"ldm {d}"]])

    def branch(self, callees):
        skip = self.label()
        test = self.random.choice([f"{self.random.choice(BRANCHES)} "] * 3 + [
            f"case {self.word()}, ", f"caser {self.register()}, "])
        return [test + skip, *self.block(3, callees), f"{skip}:"]

    def step(self, callees):
        kind = self.random.random()
        if kind < 0.65:
            return self.simple()
        if kind < 0.73:
            return self.access()
        if kind < 0.77:
            return ["pushp", *self.simple(), f"with {self.register()}", "popp"]
        if kind < 0.85 and callees:
            return [f"call {self.random.choice(callees)}"]
        return self.branch(callees) if self.random.random() < 0.7 else ["noop"]

    def block(self, count, callees):
        return [line for _ in range(count) for line in self.step(callees)] + ["noop"]

    def loop(self, callees):
        top, again, done = self.label(), self.label(), self.label()
        return [f"with {COUNTER}", f"setp {self.random.randrange(6)}", f"{top}:",
                f"with {self.register()}", "noop", *self.block(6, callees), f"ba {done}",
                f"{again}:", f"jump {top}", f"{done}:", f"with {COUNTER}", f"decloopi 1, {again}",
                f"with {self.register()}", "noop"]

    def function(self, name, callees):
        body = self.block(5, callees)
        framed = ["with r0", "noop", *body]
        return [f"{name}:"] + self.random.choice([
            body + ["ret"], ["mgrow 9", *framed, "movep r10", "retm"],
            ["grow 9", *framed, "movep r9", "shrink 9", "ret"]])

    def program(self):
        names = ["f0", "f1", "f2"]
        lines = ["start:", "grow 9"]
        for number in range(REGISTERS):
            lines += [f"with r{number}", f"setp {self.word()}"]
        for _ in range(4):
            lines += self.block(8, names) + self.loop(names)
        lines += ["stma $400"]
        for number in range(REGISTERS + 1):
            lines += [f"with r{number}", f"stma ${0x402 + 2 * number:X}"]
        for number in range(self.random.choice([0, 1, 8])):
            lines += ["clrp", "addic 0", "dropc", f"stmba ${0x420 + number:X}"]
        lines += ["native", "rts"]
        for index, name in enumerate(names):
            lines += self.function(name, names[index + 1:])
        return "\n".join(lines) + "\n"


def random_program(seed):
    return Writer(seed).program()
