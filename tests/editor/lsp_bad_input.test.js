// Malformed messages, half-typed files and long sessions.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";

import { COREWRIGHT, Editor, IS_LONG, randomFrom, readProjectFile } from "./support.js";

const frame = (body) => `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`;
const message = (fields) => frame(JSON.stringify({ jsonrpc: "2.0", ...fields }));

function converse(...messages) {
  const { stdout, status } = spawnSync(COREWRIGHT, ["lsp"], {
    input: messages.join(""), encoding: "utf8", timeout: 60000,
  });
  const replies = stdout.split(/Content-Length: \d+\r\n\r\n/).slice(1).map((body) => JSON.parse(body));
  return { status, replies: replies.map((r) => r.method ?? [r.id, r.error?.code ?? "result"]) };
}

test("malformed messages get protocol errors, and the server lives on", () => {
  const textDocument = { uri: "file:///none.s" }, hover = "textDocument/hover";
  const cases = [
    [message({ id: 1, method: hover }), [1, -32002]],
    [message({ id: 2, method: "initialize", params: {} }), [2, "result"]],
    [message({ id: 3, method: "initialize", params: {} }), [3, -32600]],
    [frame("{oops"), [null, -32700]],
    [frame("[".repeat(100000)), [null, -32700]],
    ["Content-Length: many\r\n\r\n", [null, -32700]],
    [message({ id: 4 }), [4, -32600]],
    [message({ id: {}, method: hover }), [null, -32600]],
    [message({ id: "five", method: "no/such" }), ["five", -32601]],
    [message({ id: 6, method: hover, params: [] }), [6, -32602]],
    [message({ id: 7, method: hover, params: { textDocument, position: { line: -1, character: 0 } } }),
      [7, -32602]],
    [message({ method: "textDocument/didOpen", params: { textDocument } }), "window/logMessage"],
    [message({ method: "textDocument/didChange", params: { textDocument } }), "window/logMessage"],
    [message({ id: 8, method: hover, params: { textDocument, position: { line: 9, character: 9 } } }),
      [8, "result"]],
    [message({ id: 9, method: "shutdown" }), [9, "result"]],
    [message({ id: 10, method: hover }), [10, -32600]],
  ];
  assert.deepEqual(converse(...cases.map(([sent]) => sent), message({ method: "exit" })),
    { status: 0, replies: cases.map(([, reply]) => reply) });
});

test("an end without a shutdown fails", () => {
  assert.equal(converse(message({ method: "exit" })).status, 1);
  assert.equal(converse("Content-Length: 99\r\n\r\n{").status, 1);
});

const SAMPLES = [
  ["examples/loaf8/loaf8.isa"],
  ["targets/abcore16-fpga.isa"],
  ["examples/wren/wren.isa"],
  ["examples/loaf8/sum.s", "examples/loaf8/loaf8.isa"],
  ["examples/pile16/factorial.s", "examples/pile16/pile16.isa"],
  ["tests/vectors/acheron/t06_calls.s", "targets/acheron.isa"],
  ["examples/ssl/pascal.ssl"],
  ["tests/vectors/javaverilog/Fir16/Fir16.jv"],
];
const SCRAPS = ['"', "'", "{", "}", "(", ")", "[", "/*", "\n", "\r", ".", ":", "\\", "#", "=", ",", "é",
  "\0", "-1", "99999999999999999999", "\n.macro m\n", "\n.scope\n", "\n.if 0\n", "\n#define "];

for (const [sample, description] of SAMPLES)
  test(`${sample}, half typed`, async (t) => {
    const random = randomFrom(Number(process.env.COREWRIGHT_SEED ?? 1));
    const whole = readProjectFile(sample), name = path.basename(sample);
    const editor = await Editor.start(t, description ? { "m.isa": readProjectFile(description) } : {});
    assert.deepEqual(await editor.open(name, whole), []);
    let failures = 0;
    for (let round = IS_LONG ? 600 : 25; round--;) {
      if (!random(3)) await editor.splice(name, 0, editor.text(name).length, whole);
      const text = editor.text(name), start = random(text.length);
      const end = random(4) ? Math.min(start + random(12), text.length) : text.length;
      const scrap = [() => "", () => SCRAPS[random(SCRAPS.length)],
        () => whole.substr(random(whole.length), random(40))][random(3)]();
      failures += (await editor.splice(name, start, end, scrap)).length > 0;
      const cursor = random(2) ? start + scrap.length : random(editor.text(name).length);
      await editor[["hover", "completions", "definition", "tokens"][random(4)]](name, cursor);
    }
    assert.ok(failures > 0);
    assert.deepEqual(await editor.splice(name, 0, editor.text(name).length, whole), []);
    assert.equal(await editor.quit(), 0);
  });

test("memory does not grow with edits", async (t) => {
  const editor = await Editor.start(t, { "m.isa": readProjectFile("examples/loaf8/loaf8.isa") }, {},
    { ASAN_OPTIONS: "quarantine_size_mb=0:malloc_context_size=0" });
  async function kilobytesAfter(rounds) {
    while (rounds--) {
      await editor.open("p.s", readProjectFile("examples/loaf8/sum.s"));
      await editor.replace("p.s", "tax", "tux");
      await editor.completions("p.s", "tu|x");
    }
    const status = fs.readFileSync(`/proc/${editor.process.pid}/status`, "utf8");
    return Number(/RssAnon:\s*(\d+)/.exec(status)[1]);
  }
  const before = await kilobytesAfter(100), growth = (await kilobytesAfter(400)) - before;
  assert.ok(growth < 300, `it grew by ${growth} kB`);
});
