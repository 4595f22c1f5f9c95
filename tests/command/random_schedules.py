"""Random Stream cores that are hard to schedule. Their C is the judge of their hardware.

They have RAMs that passes share, several reads and writes a pass, exits that depend on data,
unrolling, tasks, inner objects and loops on the 2x clock.
"""
import random

LOCALS, FIELDS = ["a", "b", "c"], ["f", "g", "shown"]
FRAME = """public class Tangle extends Core {{
  static int FLOW = STREAM, WINDOW = {window}, PIPE = {pipe};
  public int16 shown;
  public int16[] open_ram = new int16[20];
  int16 f;
  uint8 g = 3;
  int16[] ram = new int16[32];   // jvc.passive
  int16[] few = new int16[5];
  static int8[] ROM = {{{rom}}};
  Part part = new Part();
  int16 pick(int16 x) {{
    if (x < 0) return -x;
    f += x;
    if (x[0] == 1) return f;
    return 7;
  }}
  public void process(Stream<int16> isb, Stream<int16> osb) {{
    int16 a, b, c;
    int i, j, sum;               {accum}
    while (isb.more()) {{
      a = isb.read();
{body}
      osb.write(a + b + c + f + g + shown + sum);
    }}
    osb.write(ram[g & 31] + few[2] + open_ram[g & 15]);
  }}
}}
class Part extends Component {{
  int16 total;
  uint5 at;
  int16 processAdd(int16 x) {{
    total += x;
    return total;
  }}
  int16 processSwap(int16[] memory, int16 x) {{
    int16 old = memory[at];
    memory[at + 3] = x;
    at++;
    return old;
  }}
}}
"""


class Tangle:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.window = self.pick([3, 3, 20])
        self.lanes = self.pick([2, 3, 4])
        self.counters = []
        self.is_plain = False  # no stream, task or inner object
        self.may_leave = False

    def index(self):
        base = self.pick(self.counters * 4 + ["g", "g", "(a & 15)"])
        return self.pick(["{}", "{} + 1", "{} + 2", "{} - 1", "(g - {}) & 31"]).format(base)

    def leaf(self):
        choices = LOCALS + FIELDS + self.counters + [str(self.random.randrange(9))]
        choices += [f"{name}[{self.index()}]" for name in ("ram", "ram", "few", "ROM", "open_ram")]
        if not self.is_plain:
            choices += [f"isb.past({self.pick(['0', '2', 'g & 31'])})"]
            choices += [self.pick(["isb.read()", "part.processAdd(b)", "pick(c)", "a % (b & 7)",
                                   "part.processSwap(ram, a)", "isqrt(b)", "(isb.more() ? 1 : 2)"])]
        return self.pick(choices)

    def value(self):
        return self.pick([self.leaf(), f"{self.leaf()} {self.pick('+-^*&')} {self.leaf()}"])

    def test(self):
        return f"(({self.value()}) & {self.pick([1, 3])}) {self.pick(['==', '!='])} 0"

    def loop(self, depth):
        counter = "ij"[len(self.counters)]
        directive = self.pick(["", "", "unroll", "unroll", "clk2x", "both"])
        before = self.is_plain, self.may_leave
        self.is_plain = directive in ("clk2x", "both")
        self.may_leave = directive in ("", "clk2x")
        self.counters.append(counter)
        body = self.block(0 if self.is_plain else depth - 1, least=1)
        body += [f"sum += {self.value()};"]
        self.counters.pop()
        self.is_plain, self.may_leave = before
        marks = {"": "", "unroll": f"jvc.unroll={self.lanes}", "clk2x": "jvc.clk2x",
                 "both": f"jvc.unroll={self.lanes} jvc.clk2x"}[directive]
        bound = self.pick(["2", "4", "7", f"{counter}_end"])
        head = self.pick([f"{counter} = 0; {counter} < {bound}; {counter}++",
                          f"{counter} = {bound}; {counter} >= 0; {counter} -= 2"])
        return [f"{counter}_end = g & 7;", f"for ({head}) {{ // {marks}", *body, "}"]

    def statement(self, depth):
        kind = self.random.randrange(12)
        if kind < 4:
            return [f"{self.pick(LOCALS + FIELDS)} {self.pick(['=', '+='])} {self.value()};"]
        if kind < 6:
            array = self.pick(["ram", "ram", "few", "open_ram"])
            return [f"{array}[{self.index()}] = {self.value()};"]
        if kind == 6 and not self.is_plain:
            return [f"osb.write({self.value()});"]
        if kind == 7 and (self.may_leave or not self.counters):
            leaves = ["continue", "break"] if self.counters else ["continue"]
            return [f"if ({self.test()}) {self.pick(leaves)};"]
        if kind in (8, 9) and depth >= 0:
            inner = 0 if self.is_plain else depth
            return [f"if ({self.test()}) {{", *self.block(inner - 1), "} else {",
                    *self.block(inner - 1), "}"]
        if kind == 10 and depth > 0 and len(self.counters) < 2:
            return self.loop(depth)
        return ["g++;"]

    def block(self, depth, least=0, most=3):
        return [line for _ in range(self.random.randint(least, most))
                for line in self.statement(depth)]

    def source(self):
        body = self.block(self.pick([0, 2]), 2, 7)
        if self.random.randrange(3) == 0:
            body += self.loop(2)
        is_unrolled = any("unroll" in line for line in body)
        return FRAME.format(
            window=self.window, pipe=self.pick([0, 1, 1, 1]), body="\n".join(body),
            rom=", ".join(str(self.random.randrange(-99, 99)) for _ in range(24)),
            accum=f"// jvc.accum={self.lanes}" * (is_unrolled and self.pick([0, 1])),
        ).replace("int i, j, sum;", "int i, j, i_end, j_end;\n    int sum;")

    def input(self):
        return "".join(f"{self.random.randrange(-3000, 3000)}\n" for _ in range(60))
