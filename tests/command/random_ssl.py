"""Seeded random SSL programs, and what they print.

The evaluator follows docs/ssl.md and shares nothing with the compiler. Each piece of a
program is a pair: its text, and a function of the local variables that evaluates it.
A variable is a `Store`, and a place or a pointer is a store and an index.
"""
import operator
import random

MASK = 0xFFFF
ARRAY_SIZE = 8
EDGES = [0, 0, 1, 1, 2, 3, 5, 8, 15, 16, 100, 255, 256, 2047, 2048, 32767, 32768, 32769, 65280,
         65535]


def signed(word):
    return word - (word & 0x8000) * 2


def ordered(compare):
    return lambda a, b: compare(signed(a), signed(b))


def quotient(a, b):
    return int(signed(a) / signed(b)) if b else 0


ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
NEWER_ARITHMETIC = {
    "/": quotient, "%": lambda a, b: a - quotient(a, b) * b, "<<": operator.lshift,
    ">>": lambda a, b: signed(a) >> b, ">>>": operator.rshift,
    "&": operator.and_, "^": operator.xor, "|": operator.or_}
COMPARISONS = {"<": ordered(operator.lt), "<=": ordered(operator.le), ">": ordered(operator.gt),
               ">=": ordered(operator.ge), "==": operator.eq, "!=": operator.ne}
LOGIC = {"&&": lambda a, b: bool(a) and bool(b), "||": lambda a, b: bool(a) or bool(b)}
OPERATORS = {**ARITHMETIC, **NEWER_ARITHMETIC, **COMPARISONS, **LOGIC}
LOOSEST_FIRST = ["|", "^", "&", "== !=", "< <= > >=", "<< >> >>>", "+ -", "* / %"]


class Returned(Exception):
    pass


class Broken(Exception):
    pass


class Continued(Exception):
    pass


class TooLong(Exception):
    pass


class Store:
    def __init__(self, kind, values=(), size=1):
        self.mask = 0xFF if kind == "char" else MASK
        self.values = [value & self.mask for value in values] + [0] * (size - len(values))


def read(place):
    return place[0].values[place[1]]


def write(place, value):
    place[0].values[place[1]] = value & place[0].mask


def moved(pointer, distance):
    return pointer[0], pointer[1] + distance


def constant(number):
    return str(number), lambda v: number


def apply(mark, a, b):
    return lambda v: int(OPERATORS[mark](a(v), b(v))) & MASK


class Program:
    """In revision A."""
    arithmetic = ARITHMETIC
    parameter_counts, local_counts = [0, 1, 1, 2, 3, 7, 10], [1, 2, 4, 12]
    most_functions = 4

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.globals, self.scalars, self.arrays = {}, [], {}
        self.functions, self.printed, self.steps = {}, [], 0
        self.arities = {}
        self.variables, self.counters = [], []
        self.name_count = 0
        parts = [self.prelude()]
        parts += [self.function(f"f{i}")
                  for i in range(self.random.randint(0, self.most_functions))]
        self.text = "\n".join(parts + [self.function("main")]) + "\n"

    def prelude(self):
        self.scalars, self.arrays = ["g0", "g1", "g2"], {"table": "var"}
        self.globals = {name: Store("var") for name in self.scalars}
        self.globals["table"] = Store("var", size=ARRAY_SIZE)
        return f"var g0; var g1; var table[{ARRAY_SIZE}]; var g2;"

    def chance(self, probability):
        return self.random.random() < probability

    def new_name(self, stem):
        self.name_count += 1
        return f"{stem}{self.name_count}"

    def kind(self):
        return "var"

    def variable(self, name):
        return name, lambda v: (v[name] if name in v else self.globals[name], 0)

    def number(self):
        return constant(self.random.choice(EDGES + [self.random.randint(0, MASK)] * 4))

    def fetch(self, place):
        return place[0], lambda v: read(place[1](v))

    def leaf(self):
        if self.chance(0.3):
            return self.number()
        return self.fetch(self.variable(
            self.random.choice(self.variables + self.counters + self.scalars)))

    def subscript(self, depth):
        offset = self.random.randint(0, 2)
        if self.counters and self.chance(0.6):
            name = self.random.choice(self.counters)
            return f"{name} + {offset}", lambda v: read((v[name], 0)) + offset
        text, truth = self.binary(COMPARISONS, depth)
        return f"{text} * 2 + {offset}", lambda v: truth(v) * 2 + offset

    def element(self, depth):
        name, start = self.variable(self.random.choice(list(self.arrays)))
        text, index = self.subscript(depth)
        return f"{name}[{text}]", lambda v: moved(start(v), index(v))

    def place(self, depth):
        if self.chance(0.25):
            return self.element(depth)
        return self.variable(self.random.choice(self.variables * 2 + self.scalars))

    def binary(self, operators, depth):
        mark = self.random.choice(list(operators))
        (left, a), (right, b) = self.value(depth - 1), self.value(depth - 1)
        return f"({left} {mark} {right})", apply(mark, a, b)

    def call(self, name, depth, first=None):
        arguments = [self.value(min(depth - 1, 1)) for _ in range(self.arities[name])]
        arguments[0] = first or constant(self.random.choice([0, 2]))
        text = f"{name}({', '.join(text for text, _ in arguments)})"
        return text, lambda v: self.functions[name]([a(v) for _, a in arguments[::-1]][::-1])

    def value(self, depth):
        kind = self.random.random()
        if depth <= 0 or kind < 0.15:
            return self.leaf()
        if kind < 0.27 and self.functions:
            return self.call(self.random.choice(list(self.functions)), depth)
        if kind < 0.35:
            return self.fetch(self.element(depth - 1))
        if kind < 0.43:
            text, a = self.value(depth - 1)
            if self.chance(0.5):
                return f"- {text}", lambda v: -a(v) & MASK
            return f"(!{text} + 0)", lambda v: int(not a(v))
        return self.binary(
            self.arithmetic if kind < 0.85 else COMPARISONS if kind < 0.95 else LOGIC, depth)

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
        return self.binary(COMPARISONS if kind < 0.85 else self.arithmetic, 2)

    def assignment(self):
        (target, place), (text, value) = self.place(2), self.value(self.random.randint(0, 4))
        return f"{target} = {text};", lambda v: write(place(v), value(v))

    def loop_body(self, counter, depth):
        self.counters.append(counter)
        body = self.block(depth - 1)
        self.counters.pop()
        return body

    def loop_text(self, name, turns, body):
        return f"for (var {name} = 0; {name} < {turns}; {name} = {name} + 1) {body}"

    def loop(self, depth):
        name, turns = self.new_name("i"), self.random.randint(0, 4)
        text, body = self.loop_body(name, depth)

        def run(v):
            for turn in range(turns):
                v[name] = Store("var", [turn])
                try:
                    body(v)
                except Continued:
                    continue
                except Broken:
                    break
        return self.loop_text(name, turns, text), run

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
        kind, (text, value) = self.kind(), self.value(1)
        self.variables.append(name)
        return f"{kind} {name} = {text};", lambda v: v.__setitem__(name, Store(kind, [value(v)]))

    def declarations(self):
        return [self.declaration(f"v{i}") for i in range(self.random.choice(self.local_counts))]

    def recursion(self, name):
        """The first parameter, which is never assigned, counts the recursion down."""
        text, call = self.call(name, 2, ("depth - 1", lambda v: read((v["depth"], 0)) - 1))
        printing, run = self.output((text, call))
        return f"if (depth) {{ {printing} }}", lambda v: read((v["depth"], 0)) and run(v)

    def function(self, name):
        count = self.random.choice(self.parameter_counts)
        self.variables = [] if name == "main" else [f"p{i}" for i in range(count)]
        parameters = [] if name == "main" else ["depth"] + self.variables
        kinds = [self.kind() for _ in parameters]
        self.arities[name] = len(parameters)
        statements = self.declarations()
        statements += [self.statement(2) for _ in range(self.random.randint(1, 4))]
        if parameters and self.chance(0.4):
            statements += [self.recursion(name), self.statement(1)]
        statements += [self.output(self.fetch(self.variable(shown)))
                       for shown in self.variables + self.scalars if self.chance(0.5)]
        text, body = self.sequence(statements + [self.leave()])

        def run(arguments):
            try:
                body({parameter: Store(kind, [argument])
                      for parameter, kind, argument in zip(parameters, kinds, arguments)})
            except Returned as result:
                return result.args[0]
        self.functions[name] = run
        head = ", ".join(f"{kind} {parameter}".removeprefix("var ")
                         for kind, parameter in zip(kinds, parameters))
        return f"func {name}({head}) {text}"


class UntypedProgram(Program):
    """With all that the language has for `var`, in the order of evaluation of revision A."""
    arithmetic = {**ARITHMETIC, **NEWER_ARITHMETIC}
    parameter_counts, local_counts = [0, 1, 2, 7], [1, 2, 5]
    most_functions = 2
    is_in_switch = False

    def prelude(self):
        self.scalars = ["g0", "g1"]
        text = f"#define SIZE ({ARRAY_SIZE // 2} * 2) /* elements */\n#define BOTH(a) (a ^ a + 1)\n"
        for name in self.scalars:
            kind, (number, value) = self.kind(), self.number()
            self.globals[name] = Store(kind, [value({})])
            text += f"{kind} {name} = {number};\n"
        for name in "table", "other":
            kind = self.arrays[name] = self.kind()
            numbers = [self.number() for _ in range(self.random.randint(0, ARRAY_SIZE))]
            self.globals[name] = Store(kind, [value({}) for _, value in numbers], ARRAY_SIZE)
            text += f"{kind} {name}[SIZE] = {{{', '.join(number for number, _ in numbers)}}};\n"
        return text

    def number(self):
        text, value = super().number()
        if self.chance(0.1):
            return "'\\n'", lambda v: 10
        return hex(value({})) if self.chance(0.3) else text, value

    def small(self, depth):
        text, value = self.value(depth)
        return f"({text} & 3)", lambda v: value(v) & 3

    def chain(self, depth):
        """Without parentheses."""
        marks = self.random.choices(" ".join(LOOSEST_FIRST).split(), k=self.random.randint(2, 4))
        operands = [self.value(depth - 2) for _ in range(len(marks) + 1)]
        text = operands[0][0] + "".join(f" {m} {o[0]}" for m, o in zip(marks, operands[1:]))

        def group(first, last):
            for level in LOOSEST_FIRST:
                for i in reversed(range(first, last)):
                    if marks[i] in level.split():
                        return apply(marks[i], group(first, i), group(i + 1, last))
            return operands[first][1]
        return f"({text})", group(0, len(marks))

    def step(self, depth):
        (text, place), change = self.place(depth - 1), self.random.choice([1, -1])
        is_prefix, mark = self.chance(0.5), "++" if change == 1 else "--"

        def run(v):
            where = place(v)
            before = read(where)
            write(where, before + change)
            return read(where) if is_prefix else before
        return f"({mark}{text})" if is_prefix else f"({text}){mark}", run

    def value(self, depth):
        kind = self.random.random()
        if depth <= 0 or kind > 0.26:
            return super().value(depth)
        if kind < 0.07:
            return self.chain(depth)
        if kind < 0.14:
            return self.step(depth)
        text, a = self.value(depth - 2)
        if kind < 0.2:
            (test, holds), (other, b) = self.condition(0), self.value(depth - 2)
            return f"({test} ? {text} : {other})", lambda v: a(v) if holds(v) else b(v)
        if kind < 0.23:
            return f"BOTH({text})", lambda v: a(v) ^ (a(v) + 1) & MASK
        return f"~{text}", lambda v: a(v) ^ MASK

    def update(self):
        (target, place), (text, value) = self.place(1), self.value(2)
        mark = self.random.choice(list(self.arithmetic))

        def run(v):
            where = place(v)
            write(where, OPERATORS[mark](read(where), value(v)))
        return f"{target} {mark}= {text};", run

    def loop_text(self, name, turns, body):
        if turns and self.chance(0.3):
            return f"var {name} = 0; do {body} while (++{name} < {turns});"
        if self.chance(0.3):
            return f"var {name} = -1; while (++{name} != {turns}) {body}"
        return f"for (var {name} = 0; {name} < {turns}; {name}++) {body}"

    def jump(self):
        word = "continue" if self.counters and self.chance(0.5) else "break"
        test, holds = self.condition(0)

        def run(v):
            if holds(v):
                raise Broken if word == "break" else Continued
        return f"if ({test}) {word};", run

    def switch(self):
        first = self.random.choice([0, 0, -3, 32765])
        labels = self.random.sample(range(first, first + 8), self.random.randint(0, 7))
        labels.insert(self.random.randint(0, len(labels)), None if self.chance(0.7) else first + 9)
        text, value = self.value(1)
        outer, self.is_in_switch = self.is_in_switch, True
        arms = [(label, self.statement(0) if self.chance(0.4) else self.output(self.leaf()),
                 self.chance(0.6)) for label in labels]
        self.is_in_switch = outer

        def run(v):
            subject = first + (value(v) & 7)
            taken = subject if subject in labels else None
            try:
                for _, (_, statement), breaks in arms[(labels + [None]).index(taken):]:
                    statement(v)
                    if breaks:
                        break
            except Broken:
                pass
        return f"switch (({text} & 7) + {first}) {{\n" + "".join(
            f"{'default' if label is None else f'case {label}'}: {statement}{' break;' * breaks}\n"
            for label, (statement, _), breaks in arms) + "}", run

    def statement(self, depth):
        kind = self.random.random()
        if kind < 0.15 and (self.counters or self.is_in_switch):
            return self.jump()
        if 0.15 < kind < 0.25 and depth > 0:
            return self.switch()
        return self.update() if kind > 0.8 else super().statement(depth)


class TypedProgram(UntypedProgram):
    """With `int`, `char`, pointers and strings, in the order of evaluation of revision B.

    From where a pointer points, its array has at least four elements."""

    def prelude(self):
        self.pointers = {}
        return super().prelude() + "".join(
            f"func add_{kind}({kind} *to, amount) {{ *to += amount; return *to; }}\n"
            for kind in ("int", "char"))

    def kind(self):
        return self.random.choice(["int", "int", "char"])

    def pointer(self, kind, depth):
        held = [name for name in self.pointers if self.pointers[name] == kind]
        if held and self.chance(0.6):
            name = self.random.choice(held)
            return name, lambda v: v[name]
        name, start = self.variable(
            self.random.choice([name for name in self.arrays if self.arrays[name] == kind]))
        text, index = self.small(depth - 1)
        form = self.random.choice(["({0} + {1})", "({1} + {0})", "(&{0}[{1}])", "({0} + 4 - {1})"])
        if "4" in form:
            return form.format(name, text), lambda v: moved(start(v), 4 - index(v))
        return form.format(name, text), lambda v: moved(start(v), index(v))

    def pointed_kind(self):
        return self.random.choice(list(self.arrays.values()))

    def element(self, depth):
        if self.chance(0.4):
            return super().element(depth)
        (base, pointer), (text, index) = self.pointer(self.pointed_kind(), depth), self.small(0)
        form = self.random.choice(["{0}[{1}]", "*({0} + {1})", "({0} + 3)[{1} - 3]"])
        return form.format(base, text), lambda v: moved(pointer(v), index(v))

    def binary(self, operators, depth):
        if operators is not LOGIC:
            return super().binary(operators, depth)
        (left, a), (right, b) = self.value(depth - 1), self.value(depth - 1)
        if self.chance(0.5):
            return f"({left} && {right})", lambda v: int(bool(a(v) and b(v)))
        return f"({left} || {right})", lambda v: int(bool(a(v) or b(v)))

    def addition_through_pointer(self, depth):
        name = self.random.choice(self.variables + self.scalars)
        (_, place), (text, amount) = self.variable(name), self.value(depth - 1)
        kind = self.kinds.get(name)
        if not kind:
            return f"*&{name}", lambda v: read(place(v))

        def run(v):
            added = amount(v)
            write(place(v), read(place(v)) + added)
            return read(place(v))
        return f"add_{kind}(&{name}, {text})", run

    def value(self, depth):
        kind = self.random.random()
        if depth <= 0 or kind > 0.12:
            return super().value(depth)
        if kind < 0.07:
            return self.addition_through_pointer(depth)
        text, index = self.small(depth - 1)
        if kind < 0.09:
            return f'"a\\xE9\\t"[{text}]', lambda v: b"a\xE9\t\0"[index(v)]
        name = self.random.choice(list(self.arrays))
        return f"({name} + 1 - &{name}[{text}])", lambda v: (1 - index(v)) & MASK

    def assignment(self):
        if self.pointers and self.chance(0.2):
            name = self.random.choice(list(self.pointers))
            text, pointer = self.pointer(self.pointers[name], 2)
            return f"{name} = {text};", lambda v: v.__setitem__(name, pointer(v))
        (target, place), (text, value) = self.place(2), self.value(self.random.randint(0, 3))

        def run(v):
            first = value(v)
            write(place(v), first)
        return f"{target} = {text};", run

    def walk(self):
        name, start = self.variable(self.random.choice(list(self.arrays)))
        at = self.new_name("at")
        return (f"for ({self.arrays[name]} *{at} = {name}; {at} < {name} + SIZE; {at}++)"
                f" print *{at};", lambda v: self.printed.extend(start(v)[0].values))

    def statement(self, depth):
        if self.chance(0.03):
            text = self.random.choice(["", "x", "SIZE"])
            return f'print "{text}";', lambda v: self.printed.extend(text.encode())
        return self.walk() if self.chance(0.08) else super().statement(depth)

    def declaration(self, name):
        text, run = super().declaration(name)
        self.kinds[name] = text.split()[0]
        return text, run

    def local_array(self):
        kind, values = self.kind(), [self.leaf() for _ in range(self.random.randint(0, 5))]
        self.arrays["own"] = kind
        return (f"{kind} own[SIZE] = {{{', '.join(text for text, _ in values)}}};",
                lambda v: v.__setitem__("own", Store(kind, [a(v) for _, a in values], ARRAY_SIZE)))

    def local_pointer(self, name):
        kind = self.pointed_kind()
        text, pointer = self.pointer(kind, 1)
        self.pointers[name] = kind
        return f"{kind} *{name} = {text};", lambda v: v.__setitem__(name, pointer(v))

    def declarations(self):
        self.arrays.pop("own", None)
        self.pointers = {}
        self.kinds = {name: "char" if self.globals[name].mask == 0xFF else "int"
                      for name in self.scalars}
        statements = super().declarations()
        if self.chance(0.5):
            statements.append(self.local_array())
        return statements + [self.local_pointer(f"q{i}") for i in range(self.random.randint(0, 2))]


def random_program(seed, kind=Program, longest=None):
    """The text of a program that ends soon, and its output."""
    for attempt in range(1000):
        program = kind(f"{seed}.{attempt}")
        if longest and len(program.text) > longest:
            continue
        try:
            program.functions["main"]([])
        except TooLong:
            continue
        return program.text, "".join(f"{number}\n" for number in program.printed)
    raise TooLong
