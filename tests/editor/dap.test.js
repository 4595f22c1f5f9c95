// The debug adapter, driven by Microsoft's test client.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import test from "node:test";

import { DebugClient } from "@vscode/debugadapter-testsupport";

import { COREWRIGHT, makeFolder, readProjectFile } from "./support.js";

const TOUR = { "tour.c": readProjectFile("tests/vectors/debug/tour.c") };
const LOOP = { "loop.s": "start: ldi r1, 0\nagain: add r1, r1, 1\n bra again\n" };
const threadId = 1;

class Client extends DebugClient {
  constructor(t, files) {
    super("", "", "corewright");
    this.defaultTimeout = 60000;
    this.folder = makeFolder(t, files);
    this.process = spawn(COREWRIGHT, ["dap"], { stdio: ["pipe", "pipe", "inherit"] });
    this.connect(this.process.stdout, this.process.stdin);
    t.after(() => this.process.kill());
  }

  /** Launches for Ember. The program starts with `configurationDone`. */
  async open(name, more = {}) {
    this.source = { path: path.join(this.folder, name) };
    await this.initializeRequest();
    await Promise.all([this.waitForEvent("initialized"),
      this.launchRequest({ program: name, cwd: this.folder, target: "ember", ...more })]);
  }

  ask = async (command, parameters) => (await this.send(command, parameters)).body;
  value = async (expression, context) => (await this.ask("evaluate", { expression, context })).result;

  /** As `REASON FUNCTION:LINE`. */
  async stopAfter(command, parameters = {}) {
    const [event] = await Promise.all([this.waitForEvent("stopped"),
      this.send(command, { threadId, ...parameters })]);
    [this.frame] = (await this.ask("stackTrace", { threadId })).stackFrames;
    return `${event.body.reason} ${this.frame.name}:${this.frame.line}`;
  }

  async children({ variablesReference }) {
    const { variables } = await this.ask("variables", { variablesReference });
    return Object.fromEntries(variables.map((variable) => [variable.name, variable]));
  }

  /** The exit status also tells of leaks under the sanitizers. */
  async quit() {
    const [[status]] = await Promise.all([once(this.process, "exit"), this.disconnectRequest()]);
    assert.equal(status, 0);
  }
}

test("breakpoints, steps in both directions, output and the end", async (t) => {
  const client = new Client(t, TOUR);
  await client.open("tour.c");
  const { breakpoints } = await client.ask("setBreakpoints", {
    source: client.source, breakpoints: [{ line: 10, condition: "n == 2", hitCondition: "2" }, { line: 99 },
      { line: 8, condition: "m" }],
  });
  assert.deepEqual(breakpoints.map((b) => b.verified), [true, false, false]);
  assert.match(breakpoints[2].message, /no `m`/);
  assert.equal(await client.stopAfter("configurationDone"), "breakpoint factorial:10");
  assert.equal(client.frame.source.path, client.source.path);
  const { stackFrames } = await client.ask("stackTrace", { threadId });
  assert.deepEqual(stackFrames.map((frame) => frame.name), ["factorial", "factorial", "main"]);
  assert.equal((await client.ask("evaluate", { expression: "n", frameId: stackFrames[1].id })).result, "3");
  await client.ask("setBreakpoints", { source: client.source, breakpoints: [] });
  assert.equal(await client.stopAfter("stepIn"), "step factorial:8");
  assert.equal(await client.stopAfter("stepOut"), "step factorial:10");
  assert.equal(await client.stopAfter("next"), "step factorial:11");
  assert.equal(await client.stopAfter("stepBack"), "step factorial:10");
  await client.ask("setFunctionBreakpoints", { breakpoints: [{ name: "main" }] });
  assert.equal(await client.stopAfter("reverseContinue"), "breakpoint main:14");
  const [, exited] = await Promise.all([client.assertOutput("stdout", "34 hello\n"),
    client.waitForEvent("exited"),
    client.waitForEvent("terminated"), client.continueRequest({ threadId })]);
  assert.equal(exited.body.exitCode, 3);
  await client.quit();
});

test("variables are shown, set, watched and read as memory", async (t) => {
  const client = new Client(t, TOUR);
  await client.open("tour.c", { stopOnEntry: true });
  assert.equal(await client.stopAfter("configurationDone"), "entry main:14");
  const { scopes } = await client.ask("scopes", { frameId: client.frame.id });
  assert.deepEqual(scopes.map((scope) => scope.name), ["Locals", "Globals", "Registers"]);
  const globals = await client.children(scopes[1]);
  const { next } = await client.children(globals.first);
  const second = await client.children(next);
  assert.deepEqual([next.type, second.name.value, second.colour.value], ["struct node *", '"two"', "BLUE"]);
  await client.ask("setVariable", { variablesReference: next.variablesReference, name: "key",
    value: "6 * 7" });
  assert.equal(await client.value(second.key.evaluateName, "hover"), "42");
  const { data } = await client.ask("readMemory", { memoryReference: second.name.memoryReference, count: 4 });
  assert.equal(Buffer.from(data, "base64").toString(), "two\0");
  const { dataId } = await client.ask("dataBreakpointInfo",
    { variablesReference: globals.table.variablesReference, name: "[3]" });
  await client.ask("setDataBreakpoints", { breakpoints: [{ dataId }] });
  assert.match(await client.stopAfter("continue"), /^data breakpoint main:1[78]$/);
  assert.equal(await client.value("table[3]"), "6");
  await assert.rejects(client.children(next), /no longer/);
  assert.match(await client.value("bt", "repl"), /^#0 {2}main/);
  await assert.rejects(client.value("total = 1", "hover"), /nothing can be set/);
  assert.deepEqual((await client.ask("completions", { text: "first.ne", column: 9 })).targets,
    [{ label: "next" }]);
  await client.quit();
});

test("behind a page table, memory is read and watched where a variable really lies", async (t) => {
  const client = new Client(t, { "p.c": 'char name[] = "two";\nint main(void) {\nreturn name[1];\n}\n' });
  await client.open("p.c", { target: "eclair", stopOnEntry: true });
  await client.stopAfter("configurationDone");
  const { memoryReference } = await client.ask("evaluate", { expression: "name" });
  const { data } = await client.ask("readMemory", { memoryReference, count: 3 });
  assert.equal(Buffer.from(data, "base64").toString(), "two");
  const { dataId } = await client.ask("dataBreakpointInfo", { name: "name[1]" });
  await client.ask("setDataBreakpoints", { breakpoints: [{ dataId, accessType: "read" }] });
  assert.equal(await client.stopAfter("continue"), "data breakpoint main:3");
  await client.quit();
});

test("a program that loops takes breakpoints and pauses", async (t) => {
  const client = new Client(t, LOOP);
  await client.open("loop.s");
  await client.configurationDoneRequest();
  assert.equal((await client.ask("threads")).threads[0].name, "ember");
  assert.equal(await client.stopAfter("setBreakpoints",
    { source: client.source, breakpoints: [{ line: 3 }] }), "breakpoint again:3");
  await client.ask("setBreakpoints", { source: client.source, breakpoints: [] });
  const { instructions } = await client.ask("disassemble", {
    memoryReference: client.frame.instructionPointerReference, instructionOffset: -1, instructionCount: 2 });
  assert.deepEqual(instructions.map((i) => [i.line, i.instruction]),
    [[2, "add r1, r1, $0001"], [3, "bra again"]]);
  assert.equal(await client.stopAfter("stepBack", { granularity: "instruction" }), "step again:2");
  await client.continueRequest({ threadId });
  assert.match(await client.stopAfter("pause"), /^pause again/);
  await client.continueRequest({ threadId });
  await client.quit();
});

test("mistakes get errors, and the adapter lives on", async (t) => {
  const client = new Client(t, { "bad.s": "frobnicate\n", "wild.s": ".word 0\n" });
  let replies = "";
  client.process.stdout.on("data", (bytes) => (replies += bytes));
  client.process.stdin.write("Content-Length: 5\r\n\r\n{oops" + "Length: 0\r\n\r\n");
  client.process.stdin.write("Content-Length: 2\r\n\r\n{}");
  await assert.rejects(client.ask("stackTrace"), /no program has been launched/);
  assert.match(replies, /is not JSON.*no `Content-Length`.*expected a request/s);
  await assert.rejects(client.ask("levitate"), /not supported/);
  await assert.rejects(client.launchRequest({ program: 5 }), /take strings/);
  await assert.rejects(client.launchRequest({ program: "bad.s", cwd: client.folder, target: "ember" }),
    /bad\.s:1:1: error/);
  await client.open("wild.s", { target: "rv32im" });
  assert.match(await client.stopAfter("configurationDone"), /^exception /);
  for (const command of ["variables", "setVariable", "disassemble", "readMemory", "setBreakpoints",
    "evaluate"])
    await assert.rejects(client.ask(command, "nonsense"));
  await client.quit();
});
