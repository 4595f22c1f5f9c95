"""Random JavaVerilog cores, each with what it must output, worked out here on Python's integers.

An expression is its text, its type, and a function from the variables to its value, which for
fixed point is the raw. A statement is its text and a function that runs it.
"""
import operator
import random
from collections import namedtuple

Type = namedtuple("Type", "bits signed fraction", defaults=[0])
Expr = namedtuple("Expr", "text type value")
INT, LONG, FPTX, DPTX = Type(32, True), Type(64, True), Type(32, True, 16), Type(64, True, 32)
WINDOW = 5
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
               "==": operator.eq, "!=": operator.ne}


def name_of(t):
    return {FPTX: "fptx", DPTX: "dptx"}.get(t, f"{'' if t.signed else 'u'}int{t.bits}")


def wrap(n, t):
    n &= (1 << t.bits) - 1
    return n - (n >> t.bits - 1 << t.bits) if t.signed else n


def promoted(t):
    size = t.bits + (not t.signed)
    return t if t.fraction or size > 64 else INT if size <= 32 else LONG


def common(a, b):
    return max(promoted(a), promoted(b), key=lambda t: (t.fraction, t.bits, not t.signed))


def quotient(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1) if b else 0


def convert(n, source, t):
    if not t.fraction:
        return wrap(quotient(n, 1 << source.fraction), t)
    return wrap(n << t.fraction >> source.fraction, t)


def cast(e, t):
    return Expr(f"(({name_of(t)}) {e.text})", t, lambda v: convert(e.value(v), e.type, t))


def balanced(text, a, b, function, result=None):
    t = common(a.type, b.type)
    x, y = cast(a, t).value, cast(b, t).value
    return Expr(text, result or t, lambda v: wrap(function(x(v), y(v)), result or t))


def binary(mark, a, b):
    fraction = common(a.type, b.type).fraction
    return balanced(f"({a.text} {mark} {b.text})", a, b, {
        "+": operator.add, "-": operator.sub, "&": operator.and_, "|": operator.or_,
        "^": operator.xor, "*": lambda x, y: x * y >> fraction,
        "/": lambda x, y: quotient(x << fraction, y), "%": lambda x, y: x - quotient(x, y) * y,
    }[mark])


def shift(mark, a, count):
    t = promoted(a.type)

    def value(v):
        n = count.value(v) & (t.bits - 1 if t.bits <= 64 else 8191)
        x = a.value(v) & (1 << t.bits) - 1 if mark == ">>>" else a.value(v)
        return wrap(x << n if mark == "<<" else x >> n, t)
    return Expr(f"({a.text} {mark} {count.text})", t, value)


def moved(n, places):
    return n << places if places >= 0 else n >> -places


def unsigned(e, v):
    return e.value(v) & (1 << e.type.bits) - 1


class Leave(Exception):
    """A `break` or a `continue`."""


def run_all(statements, v):
    for _, run in statements:
        run(v)


def lines_of(statements):
    return "".join(f"  {line}\n" for text, _ in statements for line in text.splitlines())


class Core:
    def __init__(self, seed, size=12):
        self.random = r = random.Random(seed)
        self.fields = {f"f{i}": self.any_type() for i in range(5)}
        self.members = {f"s.m{i}": self.integer_type() for i in range(2)}
        self.locals = {"x": LONG, **{f"v{i}": self.any_type() for i in range(4)}}
        self.scalars = {**self.fields, **self.members, **self.locals}
        self.arrays = {f"a{i}": (self.integer_type(), r.choice([3, 8, 20])) for i in range(2)}
        self.counters, self.method = [], None
        self.method = self.expression(2, {**self.fields, "n": INT})
        self.body = [self.assign(name, self.of_input()) for name in list(self.locals)[1:]]
        self.body += [self.statement(2) for _ in range(size)]
        self.body += [self.write(self.variable({name: t})) for name, t in self.scalars.items()]
        self.samples = [self.number(LONG) for _ in range(24)]

    def integer_type(self):
        bits = self.random.choice([1, 8, 16, 31, 32, 33, 63, 64, self.random.randint(2, 64)])
        return Type(bits, self.random.random() < 0.5)

    def any_type(self):
        wide = Type(self.random.randint(65, 140), self.random.random() < 0.5)
        return self.random.choice([FPTX, DPTX, wide, *(self.integer_type() for _ in range(7))])

    def number(self, t):
        r = self.random
        edge = (1 << r.choice([0, 7, 8, 15, 16, 31, 32, 63])) + r.randint(-1, 1)
        return wrap(r.choice([r.randint(-4, 40), edge, -edge, r.getrandbits(64),
                              r.getrandbits(64) >> r.randrange(64)]), t)

    # ---- Expressions

    def constant(self):
        t = self.random.choice([INT, INT, LONG])
        n = self.number(t)
        return Expr(f"0x{n & (1 << t.bits) - 1:X}{'L' * (t == LONG)}", t, lambda v: n)

    def variable(self, names):
        name = self.random.choice([*names, *self.counters])
        return Expr(name, names.get(name, INT), lambda v: v[name])

    def of_input(self):
        age = self.random.randrange(WINDOW)
        return Expr(f"isb.past({age})", LONG, lambda v: v["window"][age])

    def index(self, names):
        """It is never constant, and sometimes out of bounds."""
        name = self.random.choice([*names, *self.counters * 4])
        e = self.narrow(Expr(name, names.get(name, INT), lambda v: v[name]))
        return cast(e, Type(self.random.randint(2, 6), self.random.random() < 0.3))

    def narrow(self, e):
        if e.type.fraction:
            return Expr(f"bits({e.text})", Type(e.type.bits, True), e.value)
        return cast(e, self.integer_type()) if e.type.bits > 64 else e

    def fitted(self, e, t):
        return cast(self.narrow(e) if e.type.bits > 64 and t.fraction or
                    e.type.fraction and t.bits > 64 else e, t)

    def element(self, names):
        name = self.random.choice(list(self.arrays))
        t, i = self.arrays[name][0], self.index(names)
        return Expr(f"{name}[{i.text}]", t, lambda v: v.get((name, i.value(v)), 0))

    def leaf(self, names):
        kind = self.random.random()
        if kind < 0.2:
            return self.constant()
        if kind < 0.3:
            return self.element(names)
        if kind < 0.35 and self.method:
            age = self.index(names)
            return Expr(f"isb.past({age.text})", LONG,
                        lambda v: v["window"][age.value(v)] if 0 <= age.value(v) < WINDOW else 0)
        return self.variable(names)

    def pair(self, a, b):
        """Operands that go together."""
        if a.type.fraction or b.type.fraction:
            return [e if e.type.fraction else self.fitted(e, FPTX) for e in (a, b)]
        return a, b

    def test(self, depth, names=None):
        if depth > 1 and self.random.random() < 0.4:
            a, b = self.test(depth - 1, names), self.test(depth - 1, names)
            mark, function = self.random.choice([
                ("&&", operator.and_), ("||", operator.or_), ("^", operator.xor),
                ("& !", lambda x, y: x and not y)])
            return Expr(f"({a.text} {mark} {b.text})", None,
                        lambda v: function(a.value(v), b.value(v)))
        a, b = self.pair(self.expression(depth - 1, names), self.expression(0, names))
        mark = self.random.choice(list(COMPARISONS))
        return balanced(f"({a.text} {mark} {b.text})", a, b, COMPARISONS[mark], Type(1, False))

    def bit_range(self, a, names):
        width = self.random.randint(1, min(a.type.bits, 64))
        t = Type(width, False)
        if self.random.random() < 0.3:
            at = self.index(names)
            return Expr(f"({a.text})[{at.text} +: {width}]", t,
                        lambda v: wrap(moved(unsigned(a, v), -at.value(v)), t))
        low = self.random.randint(0, a.type.bits - width)
        return Expr(f"({a.text})[{low + width - 1}:{low}]", t, lambda v: wrap(a.value(v) >> low, t))

    def function(self, a, b):
        a, b, n = self.narrow(a), self.narrow(b), self.random.randint(1, 64)
        t = promoted(a.type)
        return self.random.choice([
            balanced(f"min({a.text}, {b.text})", a, b, min),
            balanced(f"max({a.text}, {b.text})", a, b, max),
            Expr(f"abs({a.text})", t, lambda v: wrap(abs(a.value(v)), t)),
            Expr(f"popcount({a.text})", INT, lambda v: bin(unsigned(a, v)).count("1")),
            Expr(f"clz({a.text})", INT, lambda v: a.type.bits - unsigned(a, v).bit_length()),
            Expr(f"sat({a.text}, {n})", Type(n, True),
                 lambda v: max(-1 << n - 1, min(a.value(v), (1 << n - 1) - 1))),
            Expr(f"usat({a.text}, {n})", Type(n, False),
                 lambda v: max(0, min(a.value(v), (1 << n) - 1)))])

    def unary(self, a):
        t, is_minus = promoted(a.type), a.type.fraction or self.random.random() < 0.5
        return Expr(f"({'-' if is_minus else '~'}{a.text})", t,
                    lambda v: wrap(-a.value(v) - (not is_minus), t))

    def expression(self, depth, names=None):
        r, names = self.random, names or self.scalars
        if depth <= 0:
            return self.leaf(names)
        kind = r.random()
        a, b = self.expression(depth - 1, names), self.expression(r.randrange(depth), names)
        if kind < 0.4:
            a, b = self.pair(a, b)
            return binary(r.choice("+-*" if a.type.fraction else "++--**&|^"), a, b)
        if kind < 0.45:
            a, b = self.pair(a, b) if a.type.fraction else (self.narrow(a), self.narrow(b))
            return binary(r.choice("/%"), a, b)
        if kind < 0.57:
            return shift(r.choice(["<<", ">>", ">>" if a.type.fraction else ">>>"]), a,
                         self.narrow(b))
        if kind < 0.65:
            (a, b), test = self.pair(a, b), self.test(depth, names)
            t = common(a.type, b.type)
            return Expr(f"({test.text} ? {a.text} : {b.text})", t,
                        lambda v: cast(a if test.value(v) else b, t).value(v))
        if kind < 0.69 and self.method:
            n = self.fitted(a, INT)
            return Expr(f"method({n.text})", self.method.type,
                        lambda v: self.method.value({**v, "n": n.value(v)}))
        return (self.bit_range(a, names) if kind < 0.77 else self.function(a, b) if kind < 0.85
                else self.unary(a) if kind < 0.9 else self.fitted(a, self.any_type()))

    # ---- Statements

    def assign(self, name, e):
        e = self.fitted(e, self.scalars[name])
        return f"{name} = {e.text};", lambda v: v.update({name: e.value(v)})

    def add_to(self, name):
        t = self.scalars[name]
        e, mark = self.fitted(self.expression(1), t), self.random.choice("+-")
        total = cast(binary(mark, Expr(name, t, lambda v: v[name]), e), t)
        return f"{name} {mark}= {e.text};", lambda v: v.update({name: total.value(v)})

    def assign_bits(self, name):
        t, at = self.scalars[name], self.index(self.scalars)
        width = self.random.randint(1, min(t.bits, 12))
        e = self.fitted(self.expression(1), Type(width, False))

        def run(v):
            kept = v[name] & ~moved((1 << width) - 1, at.value(v))
            v[name] = wrap(kept | moved(e.value(v), at.value(v)), t)
        return f"{name}[{at.text} +: {width}] = {e.text};", run

    def store(self):
        name, i = self.random.choice(list(self.arrays)), self.index(self.scalars)
        t, length = self.arrays[name]
        e = self.fitted(self.expression(2), t)
        return f"{name}[{i.text}] = {e.text};", lambda v: v.update(
            {(name, i.value(v)): e.value(v)} if 0 <= i.value(v) < length else {})

    def write(self, e):
        if e.type.bits > 64:
            e = binary("^", e, shift(">>", e, Expr("61", INT, lambda v: 61)))
        e = cast(self.narrow(e) if e.type.fraction else e, LONG)
        return f"osb.write({e.text});", lambda v: v["output"].append(e.value(v))

    def block(self, depth):
        return [self.statement(depth - 1) for _ in range(self.random.randint(1, 3))]

    def branch(self, depth):
        test, yes, no = self.test(2), self.block(depth), self.block(depth)[1:]
        return (f"if {test.text} {{\n{lines_of(yes)}}} else {{\n{lines_of(no)}}}",
                lambda v: run_all(yes if test.value(v) else no, v))

    def leave(self):
        test, word = self.test(1), self.random.choice(["break", "continue"])

        def run(v):
            if test.value(v):
                raise Leave(word)
        return f"if {test.text} {word};", run

    def loop(self, depth):
        counter, count = "ij"[len(self.counters)], self.random.randint(1, 6)
        head, values = self.random.choice([
            (f"for ({counter} = 0; {counter} < {count}; {counter}++)", range(count)),
            (f"for ({counter} = {count}; {counter} >= -1; {counter} -= 2)", range(count, -2, -2))])
        self.counters.append(counter)
        body = self.block(depth)
        if self.random.random() < 0.4:
            body.insert(self.random.randrange(len(body)), self.leave())
        self.counters.pop()

        def run(v):
            for v[counter] in values:
                try:
                    run_all(body, v)
                except Leave as leave:
                    if leave.args == ("break",):
                        break
        return f"{head} {{\n{lines_of(body)}}}", run

    def switch(self):
        subject = self.fitted(self.expression(1), Type(2, False))
        labels = self.random.sample([0, 1, 2, None], 3)
        arms = [(self.block(1), self.random.random() < 0.6) for _ in labels]

        def run(v):
            label = subject.value(v) if subject.value(v) in labels else None
            for body, breaks in arms[labels.index(label):] if label in labels else []:
                run_all(body, v)
                if breaks:
                    break
        return f"switch ({subject.text}) {{\n" + "".join(
            ("default:\n" if label is None else f"case {label}:\n") + lines_of(body) +
            "  break;\n" * breaks for label, (body, breaks) in zip(labels, arms)) + "}", run

    def statement(self, depth):
        kind, name = self.random.random(), self.random.choice(list(self.scalars))
        if depth and kind < 0.3:
            return (self.branch(depth) if kind < 0.13 else self.loop(depth) if kind < 0.26
                    else self.switch())
        kind = self.random.random()
        return (self.assign(name, self.expression(3)) if kind < 0.4
                else self.add_to(name) if kind < 0.55 else self.assign_bits(name) if kind < 0.62
                else self.store() if kind < 0.75 else self.write(self.expression(3)))

    # ---- The whole

    def source(self):
        def declared(names):
            return "".join(f"  {name_of(t)} {name.split('.')[-1]};\n" for name, t in names.items())
        arrays = "".join(f"  {name_of(t)}[] {name} = new {name_of(t)}[{length}];\n"
                         for name, (t, length) in self.arrays.items())
        return (f"class Pair extends DataTypes {{\n{declared(self.members)}}}\n"
                f"public class Random extends Core {{\n"
                f"  static int FLOW = STREAM, WINDOW = {WINDOW};\n"
                f"{declared(self.fields)}{arrays}  Pair s;\n"
                f"  {name_of(self.method.type)} method(int n) {{ return {self.method.text}; }}\n"
                f"  public void process(Stream<long> isb, Stream<long> osb) {{\n"
                f"{declared(self.locals)}  int i, j;\n"
                f"  while (isb.more()) {{\n  x = isb.read();\n{lines_of(self.body)}}} }} }}\n")

    def output(self):
        v = {**dict.fromkeys(self.scalars, 0), "window": [0] * WINDOW, "output": []}
        for v["x"] in self.samples:
            v["window"] = [v["x"], *v["window"][:-1]]
            run_all(self.body, v)
        return v["output"]
