// What the language server offers, through Microsoft's client library.
import assert from "node:assert/strict";
import fs from "node:fs";
import test from "node:test";

import lsp from "vscode-languageserver-protocol/node.js";

import { Editor, readProjectFile } from "./support.js";

const LOAF = { "loaf8.isa": readProjectFile("examples/loaf8/loaf8.isa") };
const SUM = readProjectFile("examples/loaf8/sum.s");

const brief = (diagnostics) =>
  diagnostics.map(({ range: { start, end }, message }) =>
    `${start.line}:${start.character}-${end.character} ${message.split("\n")[0]}`);

function assertOffers(labels, wanted, unwanted = []) {
  assert.deepEqual(wanted.filter((label) => !labels.includes(label)), []);
  assert.deepEqual(unwanted.filter((label) => labels.includes(label)), []);
}

test("errors come and go with unsaved text", async (t) => {
  const editor = await Editor.start(t, LOAF);
  assert.deepEqual(await editor.open("new.s", "start: lda #1\njmp start\n"), []);
  assert.deepEqual(brief(await editor.replace("new.s", "jmp start", "jmp strat")),
    ["1:4-9 `strat` is not defined; did you mean `start`?"]);
  const [twice] = await editor.replace("new.s", "jmp strat", "start: nop");
  assert.equal(twice.relatedInformation[0].location.range.start.line, 0);
  assert.deepEqual(await editor.close("new.s"), []);
  assert.equal(await editor.quit(), 0);
});

for (const [what, start, end] of [["LF", "", "\n"], ["CR LF", "", "\r\n"], ["CR", "", "\r"],
  ["a byte-order mark", "\uFEFF", "\n"]])
  test(`columns count UTF-16 units, with ${what}`, async (t) => {
    const editor = await Editor.start(t, LOAF);
    const line = `${start}.cell "é😀", `, at = line.length;
    assert.deepEqual(brief(await editor.open("p.s", `${line}nope${end}here: hlt ; 😀${end}`)),
      [`0:${at}-${at + 4} \`nope\` is not defined`]);
    assert.deepEqual(await editor.replace("p.s", "nope", "here"), []);
    const found = await editor.ask(lsp.DefinitionRequest.type, "p.s", ", h|ere");
    assert.deepEqual(found.range.start, { line: 1, character: 0 });
  });

test("editing the description checks the open programs again", async (t) => {
  const editor = await Editor.start(t, { ...LOAF, "sum.s": SUM });
  assert.deepEqual(await editor.open("sum.s"), []);
  await editor.open("loaf8.isa");
  assert.deepEqual(await editor.replace("loaf8.isa", '"inx"', '"incx"'), []);
  assert.match((await editor.shown("sum.s"))[0].message, /`inx`.*did you mean `incx`/);
  assert.match(brief(await editor.replace("loaf8.isa", "X += 1", "Y += 1")).join(),
    /^\d+:\d+-\d+ unknown name `Y`[^,]*$/);
  assert.match((await editor.shown("sum.s"))[0].message, /not checked until/);
  await editor.close("loaf8.isa");
  await editor.replace("sum.s", "count = 4", "count = 3");
  assert.deepEqual([await editor.shown("sum.s"), await editor.shown("loaf8.isa")], [[], []]);
});

test("a description gets the warnings of `check`", async (t) => {
  const editor = await Editor.start(t, {});
  const [warning] = await editor.open("m.isa", LOAF["loaf8.isa"] + "const UNUSED = 1\n");
  assert.equal(warning.severity, lsp.DiagnosticSeverity.Warning);
  assert.match(warning.message, /UNUSED/);
});

test("an included file is checked as a part of what includes it", async (t) => {
  const editor = await Editor.start(t, {
    "m.isa": LOAF["loaf8.isa"] + 'include "more.isa"\n',
    "more.isa": 'instruction "dex" = 0x06 { X -= 1 }\n',
    "main.s": 'LIMIT = 3\n.include "./part.inc"\n',
    "part.inc": "lda #LIMIT\ndex\n",
  });
  assert.deepEqual([await editor.open("part.inc"), await editor.open("more.isa")], [[], []]);
  assert.equal(await editor.definition("part.inc", "LI|MIT"), "main.s:1:LIMIT");
  assert.equal(await editor.definition("more.isa", "|X -="), "m.isa:5:X");
  assert.equal((await editor.replace("part.inc", "LIMIT", "LIMITS")).length, 1);
});

test("a file is checked again once an open file of another folder includes it", async (t) => {
  const editor = await Editor.start(t, {
    "parts/part.s": "; test target: 6502\nnop\ninx\n",
    "main.s": '; test target: ember\n.include "parts/part.s"\n',
  });
  assert.deepEqual(await editor.open("parts/part.s"), []);
  await editor.open("main.s");
  assert.match((await editor.replace("parts/part.s", "nop", "ret"))[0].message, /`inx`/);
});

test("a program may be several files", async (t) => {
  const editor = await Editor.start(t, {
    ...LOAF, "lib.s": "show: out\nhlt\n", "other.s": "start: nop\nloop: jmp loop\n",
  });
  assert.deepEqual(await editor.open("main.s", "start: jmp show\n"), []);
  assert.equal(await editor.definition("main.s", "sh|ow"), "lib.s:1:show");
  assert.match((await editor.replace("main.s", "show", "loop"))[0].message, /`loop` is not defined/);
});

test("the machine comes from a comment or the settings", async (t) => {
  const editor = await Editor.start(t, { "inc/io.s": "PORT = 7\n" });
  assert.match((await editor.open("p.s", '.include "io.s"\nli a0, PORT + N\n'))[0].message, /which machine/);
  const corewright = { target: "rv32im", includeFolders: ["inc"], definitions: ["N=2"] };
  assert.deepEqual(await editor.notify(lsp.DidChangeConfigurationNotification.type,
    { settings: { corewright } }, "p.s"), []);
  assert.deepEqual(await editor.open("untitled:Untitled-1", "; test target: 6502\nlda #1\n"), []);
  assert.deepEqual(await editor.open("untitled:Untitled-2", "print 1;\n", "ssl"), []);
});

test("a change on the disk is noticed when the editor says so", async (t) => {
  const editor = await Editor.start(t, LOAF);
  assert.equal((await editor.open("p.s", '.include "late.s"\n')).length, 1);
  fs.writeFileSync(`${editor.folder}/late.s`, "nop\n");
  assert.deepEqual(await editor.notify(lsp.DidChangeWatchedFilesNotification.type,
    { changes: [] }, "p.s"), []);
});

test("assembly: definitions", async (t) => {
  const editor = await Editor.start(t, LOAF);
  await editor.open("p.s", [".macro twice", "inx", ".endm", "one: nop", ".loop: jmp .loop ; 1",
    "two: twice", ".loop: jmp .loop ; 2", ".scope inner", "jmp one", ".endscope", "oops"].join("\n"));
  assert.equal(await editor.definition("p.s", ".lo|op ; 1"), "p.s:5:.loop");
  assert.equal(await editor.definition("p.s", ".lo|op ; 2"), "p.s:7:.loop");
  assert.equal(await editor.definition("p.s", "two: tw|ice"), "p.s:1:twice");
  assert.equal(await editor.definition("p.s", "jmp |one"), "p.s:4:one");
  assert.match(await editor.definition("p.s", "n|op"), /^loaf8.isa:\d+:"nop"$/);
  assert.equal(await editor.definition("p.s", "oo|ps"), null);
});

test("assembly: a hover has the encoding, the effect and the cycles", async (t) => {
  const editor = await Editor.start(t, LOAF);
  await editor.open("sum.s", SUM);
  const add = await editor.hover("sum.s", "a|dd table,x");
  assert.match(add, /`0011 0010, nnnn nnnn`, 2 cells, 7 cycles/);
  assert.match(add, /Here: `32 20` at `0x04`/);
  assert.ok(add.includes("C = carry(A, v); A += v") && add.includes("ram[n + X]"));
  assert.match(await editor.hover("sum.s", "|lda #0"), /small constant.*0001 nnnn`, 1 cell/s);
  assert.match(await editor.hover("sum.s", "|lda #200"), /0010 0000, nnnn nnnn/);
  assert.match(await editor.hover("sum.s", "|jnz"), /3\+ cycles/);
  assert.match(await editor.hover("sum.s", "add ta|ble"), /`table`: 32 = 0x20/);
  assert.equal(await editor.hover("sum.s", "Adds |up"), undefined);
});

test("assembly: bundled machines, pseudo-instructions and registers", async (t) => {
  const editor = await Editor.start(t, {}, { target: "rv32im" });
  await editor.open("p.s", "li a0, 0x12345678\nadd a0, a0, a1\n");
  assert.match(await editor.hover("p.s", "l|i"), /- `lui a0, .*\n- `addi a0, a0, /);
  assert.match(await editor.definition("p.s", "a|dd"), /^rv32im.isa:\d+:/);
  assert.match(await editor.definition("p.s", "a|1"), /^rv32im.isa:\d+:/);
  assertOffers(await editor.completions("p.s", "add a0, a|0"), ["a1", "sp"], ["addi"]);
});

test("assembly: completion knows a mnemonic's place from an operand's", async (t) => {
  const editor = await Editor.start(t, LOAF);
  await editor.open("p.s", "SIZE = 2\none: nop\n.a: nop\ntwo: ld\n.b: jmp .\n");
  assertOffers(await editor.completions("p.s", "two: ld|"), ["lda", "jnz", ".org"], ["SIZE"]);
  assertOffers(await editor.completions("p.s", "jmp .|"), ["SIZE", "one", ".b"], ["lda", ".a"]);
  const [item] = await editor.ask(lsp.CompletionRequest.type, "p.s", "jmp .|");
  assert.equal(item.textEdit.range.start.character, ".b: jmp ".length);
});

test("assembly: colours follow the dialect", async (t) => {
  const editor = await Editor.start(t, {}, { target: "rv32im" });
  const lines = ['go: li a0, 5 # é😀', '.ascii "#" /* one', "two */", "nop; j go"];
  await editor.open("p.s", lines.join("\r\n"));
  const types = editor.initialized.capabilities.semanticTokensProvider.legend.tokenTypes;
  const { data } = await editor.tokens("p.s"), found = [];
  for (let i = 0, line = 0, column = 0; i < data.length; i += 5) {
    line += data[i];
    column = data[i + 1] + (data[i] ? 0 : column);
    found.push(`${types[data[i + 3]]} ${lines[line].substr(column, data[i + 2]).trim()}`);
  }
  assert.deepEqual(found, ["function go", "keyword li", "variable a0", "number 5", "comment # é😀",
    "macro .ascii", 'string "#"', "comment /* one", "comment two */", "keyword nop", "keyword j"]);
});

test("descriptions: names are found even while there are errors", async (t) => {
  const editor = await Editor.start(t, LOAF);
  await editor.open("loaf8.isa");
  assert.match(await editor.hover("loaf8.isa", '"s|ub {v'),
    /- `sub #n`: `0100 0000, nnnn nnnn`, 2 cells, 5 cycles/);
  await editor.replace("loaf8.isa", "{ A = X }", "{ let old = A; A = old + dif }");
  assert.equal(await editor.definition("loaf8.isa", "A = diff|erence"), "loaf8.isa:30:difference");
  assert.equal(await editor.definition("loaf8.isa", "return a - |b"), "loaf8.isa:30:b");
  assert.match(await editor.definition("loaf8.isa", "= ol|d +"), /:old$/);
  assert.match(await editor.definition("loaf8.isa", "PC = t|o"), /:to$/);
  assert.equal(await editor.definition("loaf8.isa", "sta {v:pl|ace}"), "loaf8.isa:10:place");
  assert.match(await editor.hover("loaf8.isa", "A = diff|erence"), /func difference.*no borrow/s);
  assertOffers(await editor.completions("loaf8.isa", "+ dif|"),
    ["difference", "old", "ram", "carry", "halt"], ["holds"]);
});

test("descriptions: the members of an attached device", async (t) => {
  const editor = await Editor.start(t, {});
  await editor.open("m.isa", LOAF["loaf8.isa"] + [
    "device lamp {", "  register glow: 8", "  write 0 { glow = value }", "}",
    "attach red: lamp at ram[0xF0]", 'instruction "see" = 0x06 { A = red.glow }'].join("\n"));
  assert.deepEqual(await editor.completions("m.isa", "red.|"), ["glow"]);
  const declared = await editor.definition("m.isa", "red.gl|ow");
  assert.match(declared, /:glow$/);
  assert.equal(await editor.definition("m.isa", "{ gl|ow"), declared);
});

test("SSL", async (t) => {
  const editor = await Editor.start(t, { "lib.ssl": "func twice(int n) { return n + n; }\n" });
  const text = ['#include "lib.ssl"', "#define LIMIT 3", "int n;", "func count(int step) {",
    "  int n = LIMIT;", "  return twice(n) + step;", "}", "func main() { print count(N); }"];
  assert.deepEqual(await editor.open("p.ssl", text.join("\n")), []);
  assert.deepEqual(brief(await editor.replace("p.ssl", "+ step", "+ stp")),
    ["5:20-23 unknown variable `stp`; did you mean `step`?"]);
  assert.equal(await editor.definition("p.ssl", "tw|ice"), "lib.ssl:1:twice");
  assert.equal(await editor.definition("p.ssl", "twice(|n"), "p.ssl:5:n");
  assert.equal(await editor.definition("p.ssl", "count(|N"), "p.ssl:3:n");
  assert.match(await editor.hover("p.ssl", "= LI|MIT"), /#define LIMIT 3/);
  assertOffers(await editor.completions("p.ssl", "stp|"), ["step", "twice", "put_char", "while"]);
  assertOffers(await editor.completions("p.ssl", "print |"), ["count", "LIMIT"], ["step"]);
});

test("JavaVerilog", async (t) => {
  const editor = await Editor.start(t, {});
  const text = (name) => readProjectFile(`tests/vectors/javaverilog/Echo/${name}`);
  assert.match((await editor.open("Echo.jv", text("Echo.jv")))[0].message, /no type `Meter`/);
  assert.deepEqual(await editor.open("Meter.jv", text("Meter.jv")), []);
  assert.deepEqual(await editor.shown("Echo.jv"), []);
  const [error] = await editor.replace("Echo.jv", "extends Core", "extends Cure");
  assert.match(error.message, /a class extends `Core`/);
});

test("a virtual machine's programs know its runtime", async (t) => {
  const editor = await Editor.start(t, {}, { target: "acheron" });
  assert.deepEqual(await editor.open("p.s", readProjectFile("tests/vectors/acheron/t13_native.s")), []);
});

test("a description may include a JavaVerilog core", async (t) => {
  const text = (name) => readProjectFile(`examples/fir/${name}`);
  const editor = await Editor.start(t, { "Smooth.jv": text("Smooth.jv"), "fir.isa": text("fir.isa") });
  assert.deepEqual(await editor.open("fir.isa"), []);
  assert.deepEqual(await editor.open("filter.ssl", text("filter.ssl")), []);
});
