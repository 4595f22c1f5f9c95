"""Seeded random SSL programs, and what they print.

The evaluator follows docs/ssl.md and shares nothing with the compiler. Each piece of a
program is a pair: its text, and a function of the local variables that evaluates it.
"""
import operator
import random

MASK = 0xFFFF
ARRAY_SIZE = 6
EDGES = [0, 0, 1, 1, 2, 3, 5, 8, 100, 255, 256, 2047, 2048, 32767, 32768, 32769, 65280, 65535]


def signed(word):
    return word - (word & 0x8000) * 2


def ordered(compare):
    return lambda a, b: compare(signed(a), signed(b))


ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
COMPARISONS = {"<": ordered(operator.lt), "<=": ordered(operator.le), ">": ordered(operator.gt),
               ">=": ordered(operator.ge), "==": operator.eq, "!=": operator.ne}
LOGIC = {"&&": lambda a, b: bool(a) and bool(b), "||": lambda a, b: bool(a) or bool(b)}


class Returned(Exception):
    pass


class TooLong(Exception):
    pass


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.globals = dict.fromkeys(("g0", "g1", "g2"), 0)
        self.array = [0] * ARRAY_SIZE
        self.functions, self.printed, self.steps = {}, [], 0
        self.arities = {}
        self.variables, self.counters = [], []
        self.counter_count = 0
        parts = ["var g0; var g1; var table[%d]; var g2;" % ARRAY_SIZE]
        parts += [self.function(f"f{i}") for i in range(self.random.randint(0, 4))]
        self.text = "\n".join(parts + [self.function("main")]) + "\n"

    def chance(self, probability):
        return self.random.random() < probability

    def leaf(self):
        if self.chance(0.3):
            number = self.random.choice(EDGES + [self.random.randint(0, MASK)] * 4)
            return str(number), lambda v: number
        name = self.random.choice(self.variables + self.counters + list(self.globals))
        return name, lambda v: v[name] if name in v else self.globals[name]

    def subscript(self, depth):
        offset = self.random.randint(0, 2)
        if self.counters and self.chance(0.6):
            name = self.random.choice(self.counters)
            return f"{name} + {offset}", lambda v: v[name] + offset
        text, truth = self.binary(COMPARISONS, depth)
        return f"{text} * 2 + {offset}", lambda v: truth(v) * 2 + offset

    def binary(self, operators, depth):
        mark = self.random.choice(list(operators))
        (left, a), (right, b) = self.value(depth - 1), self.value(depth - 1)
        return f"({left} {mark} {right})", lambda v: int(operators[mark](a(v), b(v))) & MASK

    def call(self, name, depth, first=None):
        arguments = [self.value(min(depth - 1, 1)) for _ in range(self.arities[name])]
        arguments[0] = first or self.random.choice([("0", lambda v: 0), ("2", lambda v: 2)])
        text = f"{name}({', '.join(text for text, _ in arguments)})"
        return text, lambda v: self.functions[name]([a(v) for _, a in arguments[::-1]][::-1])

    def value(self, depth):
        kind = self.random.random()
        if depth <= 0 or kind < 0.15:
            return self.leaf()
        if kind < 0.27 and self.functions:
            return self.call(self.random.choice(list(self.functions)), depth)
        if kind < 0.35:
            text, index = self.subscript(depth - 1)
            return f"table[{text}]", lambda v: self.array[index(v)]
        if kind < 0.43:
            text, a = self.value(depth - 1)
            if self.chance(0.5):
                return f"-{text}", lambda v: -a(v) & MASK
            return f"(!{text} + 0)", lambda v: int(not a(v))
        return self.binary(ARITHMETIC if kind < 0.85 else COMPARISONS if kind < 0.95 else LOGIC,
                           depth)

    def condition(self, depth):
        kind = self.random.random()
        if depth and kind < 0.3:
            (left, a), (right, b) = self.condition(depth - 1), self.condition(depth - 1)
            if kind < 0.15:
                return f"({left} && {right})", lambda v: a(v) and b(v)
            return f"({left} || {right})", lambda v: a(v) or b(v)
        if depth and kind < 0.4:
            text, a = self.condition(depth - 1)
            return f"!{text}", lambda v: not a(v)
        return self.binary(COMPARISONS if kind < 0.85 else ARITHMETIC, 2)

    def assignment(self):
        text, value = self.value(self.random.randint(0, 4))
        if self.chance(0.2):
            subscript, index = self.subscript(2)
            return f"table[{subscript}] = {text};", lambda v: self.store(index(v), value(v))
        name = self.random.choice(self.variables * 2 + list(self.globals))
        return (f"{name} = {text};",
                lambda v: (v if name in v else self.globals).__setitem__(name, value(v)))

    def store(self, index, value):
        self.array[index] = value

    def loop(self, depth):
        self.counter_count += 1
        name, turns = f"i{self.counter_count}", self.random.randint(0, 4)
        self.counters.append(name)
        text, body = self.block(depth - 1)
        self.counters.pop()

        def run(v):
            for v[name] in range(turns):
                body(v)
        return f"for (var {name} = 0; {name} < {turns}; {name} = {name} + 1) {text}", run

    def choice(self, depth):
        (test, holds), (first, yes) = self.condition(2), self.block(depth - 1)
        if self.chance(0.5):
            return f"if ({test}) {first}", lambda v: holds(v) and yes(v)
        second, no = self.choice(depth - 1) if self.chance(0.3) else self.block(depth - 1)
        return f"if ({test}) {first} else {second}", lambda v: yes(v) if holds(v) else no(v)

    def output(self, piece):
        return f"print {piece[0]};", lambda v: self.printed.append(piece[1](v))

    def leave(self):
        text, value = self.value(2)

        def run(v):
            raise Returned(value(v))
        return f"return {text};", run

    def statement(self, depth):
        kind = self.random.random()
        if depth > 0 and kind < 0.35:
            return self.loop(depth) if kind < 0.15 else self.choice(depth)
        if depth < 2 and kind > 0.97:
            return self.leave()
        return self.assignment() if kind < 0.8 else self.output(self.value(3))

    def sequence(self, statements):
        def run(v):
            for _, statement in statements:
                self.steps += 1
                if self.steps > 3000:
                    raise TooLong
                statement(v)
        return "{\n" + "\n".join(text for text, _ in statements) + "\n}", run

    def block(self, depth):
        return self.sequence([self.statement(depth) for _ in range(self.random.randint(1, 3))])

    def declaration(self, name):
        text, value = self.value(1)
        self.variables.append(name)
        return f"var {name} = {text};", lambda v: v.__setitem__(name, value(v))

    def recursion(self, name):
        """The first parameter, which is never assigned, counts the recursion down."""
        text, call = self.call(name, 2, ("depth - 1", lambda v: v["depth"] - 1))
        printing, run = self.output((text, call))
        return f"if (depth) {{ {printing} }}", lambda v: v["depth"] and run(v)

    def function(self, name):
        count = self.random.choice([0, 1, 1, 2, 3, 7, 10])
        self.variables = [] if name == "main" else [f"p{i}" for i in range(count)]
        parameters = [] if name == "main" else ["depth"] + self.variables
        self.arities[name] = len(parameters)
        statements = [self.declaration(f"v{i}") for i in range(self.random.choice([1, 2, 4, 12]))]
        statements += [self.statement(2) for _ in range(self.random.randint(1, 4))]
        if parameters and self.chance(0.4):
            statements += [self.recursion(name), self.statement(1)]
        statements += [self.output((shown, lambda v, shown=shown: v[shown]))
                       for shown in self.variables if self.chance(0.6)]
        text, body = self.sequence(statements + [self.leave()])

        def run(arguments):
            try:
                body(dict(zip(parameters, arguments)))
            except Returned as result:
                return result.args[0]
        self.functions[name] = run
        return f"func {name}({', '.join(parameters)}) {text}"


def random_program(seed):
    """The text of a program that ends soon, and its output."""
    for attempt in range(100):
        program = Program(f"{seed}.{attempt}")
        try:
            program.functions["main"]([])
        except TooLong:
            continue
        return program.text, "".join(f"{number}\n" for number in program.printed)
    raise TooLong
