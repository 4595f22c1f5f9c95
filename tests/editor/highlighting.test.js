// Grammars, as VS Code's tokenizer and Neovim read them; and the packed extension.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import test from "node:test";

import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

import { COREWRIGHT, Editor, ROOT, makeFolder, readProjectFile } from "./support.js";

await oniguruma.loadWASM(fs.readFileSync(`${ROOT}/node_modules/vscode-oniguruma/release/onig.wasm`).buffer);

/** The coloured pieces of a line, each after the first word of its scope. */
async function coloursOf(json, line) {
  const registry = new textmate.Registry({ onigLib: Promise.resolve(oniguruma) });
  const grammar = await registry.addGrammar(JSON.parse(json));
  return grammar.tokenizeLine(line, null).tokens.filter(({ scopes }) => scopes[1])
    .map(({ scopes, startIndex, endIndex }) =>
      `${scopes[1].split(".")[0]} ${line.slice(startIndex, endIndex)}`);
}

const ownGrammar = (language) => readProjectFile(`editors/vscode/syntaxes/${language}.json`);
const highlight = (target, output) => execFileSync(COREWRIGHT, ["highlight", target, "-o", output]);

test("the extension's grammars", async () => {
  assert.deepEqual(await coloursOf(ownGrammar("isa"), 'instruction "if" = 0b1? { if u8(x) {} } // a'),
    ["storage instruction", 'string "if"', "constant 0b1?", "keyword if", "support u8", "comment // a"]);
  assert.deepEqual(await coloursOf(ownGrammar("ssl"), "func f(int n2) { print '\\n'; }"),
    ["storage func", "entity f", "storage int", "keyword print", "string '\\n'"]);
  assert.deepEqual(await coloursOf(ownGrammar("javaverilog"), "static int36 sum = 1; // jvc.accum=4"),
    ["storage static", "storage int36", "constant 1", "keyword // jvc.accum=4"]);
});

for (const language of ["isa", "ssl"])
  test(`the grammar of ${language} has each keyword that the server completes`, async (t) => {
    const KEYWORD = 14, editor = await Editor.start(t, {});
    await editor.open(`empty.${language}`, "");
    const items = await editor.ask("textDocument/completion", `empty.${language}`, 0), plain = [];
    const keywords = items.filter(({ kind }) => kind === KEYWORD).map(({ label }) => label);
    for (const word of keywords)
      if (word !== "_" && !(await coloursOf(ownGrammar(language), word)).length) plain.push(word);
    assert.ok(keywords.includes("return"));
    assert.deepEqual(plain, []);
  });

test("a machine's TextMate grammar", async () => {
  assert.deepEqual(await coloursOf(highlight("6502", "-"), "go: LDA #$FF ; lda"),
    ["entity go:", "keyword LDA", "constant $FF", "comment ; lda"]);
  assert.deepEqual(await coloursOf(highlight("ember", "-"), "ld.b r2, (r20); .x"),
    ["keyword ld.b", "variable r2", "comment ; .x"]);
  assert.deepEqual(await coloursOf(highlight("rv32im", "-"), '.ascii "#"; addi a0, a0, 0x1F # nop'),
    ["keyword .ascii", 'string "#"', "keyword addi", "variable a0", "variable a0", "constant 0x1F",
      "comment # nop"]);
});

for (const [target, line, expected] of [
  ["6502", "go: LDA #$FF ; lda", "Function Statement Number Comment"],
  ["ember", 'bra.eq r2, "r2" .byte 1', "Statement Identifier String PreProc Number"],
  ["rv32im", "/* nop */ nop", "Comment Statement"],
])
  test(`Vim's syntax for ${target}`, (t) => {
    const cwd = makeFolder(t, { line });
    highlight(target, `${cwd}/own.vim`);
    const groups = "map(range(1, col('$') - 1), {_, c -> synIDattr(synID(1, c, 1), 'name')})";
    execFileSync("nvim", ["-es", "-u", "NONE", "-i", "NONE", "-n", "line", "-c", "source own.vim",
      "-c", `call writefile(uniq(${groups}), 'groups')`], { cwd, timeout: 60000 });
    const found = fs.readFileSync(`${cwd}/groups`, "utf8").match(/[A-Z]\w+/g);
    assert.equal(found.join(" "), expected);
  });

test("the .vsix holds all that its manifest names", (t) => {
  const folder = makeFolder(t), options = { encoding: "utf8", timeout: 120000 };
  execFileSync(process.execPath, [`${ROOT}/editors/pack.js`, folder], options);
  const listing = execFileSync("python3", ["-m", "zipfile", "-l", `${folder}/corewright.vsix`], options);
  const named = readProjectFile("editors/vscode/package.json").match(/(?<="\.\/)[^"]+/g);
  assert.ok(named.includes("extension.js"));
  assert.deepEqual(named.filter((name) => !listing.includes(`extension/${name}`)), []);
});
