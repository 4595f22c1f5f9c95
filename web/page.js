// The playground's controls.
import { callEngine } from "./engine_client.js";
import { packTexts, unpackTexts } from "./link.js";
import { byId, describeRest, showMachine } from "./machine_view.js";
import { breakpointLines, showNextLine } from "./marks.js";
import { TextEditor } from "./text_editor.js";

const FORMATS = ["bin", "ihex", "srec", "readmemh", "readmemb", "coe", "mif", "logisim", "c", "vhdl"];
const Move = { CONTINUE: 0, STEP: 1, STEP_INSTRUCTION: 3 }; // as in src/debug/debugger.h
const TYPING_PAUSE_MILLISECONDS = 150;

const description = new TextEditor(byId("description"), noteEdit, askAboutTexts);
const program = new TextEditor(byId("program"), noteEdit, askAboutTexts);

/** @type {(Texts & {title: string})[]} */
const examples = await (await fetch("examples.json")).json();

let programName = "";
let edition = 0; // counts edits, so that late answers can be dropped
let typingTimer = 0;
let loading = Promise.resolve();
/** @type {MachineState | undefined} of the present texts */
let state;
/** @type {object | undefined} stands for the run that is under way */
let running;

/**
 * @param {string} text
 * @param {boolean} [isBad]
 */
function tell(text, isBad) {
  byId("status").textContent = text;
  byId("status").className = isBad ? "bad" : "";
}

/** @param {object | undefined} run */
function setRunning(run) {
  running = run;
  byId("run").textContent = run ? "Pause" : "Run";
  for (const id of ["step", "back", "rewind"]) byId(id).disabled = Boolean(run);
}

/** @param {string} problem */
function showProblem(problem) {
  state = undefined;
  setRunning(undefined);
  byId("machine").className = "stale";
  tell(problem, true);
}

/** @param {MachineState} next */
function show(next) {
  if (next.problem) return showProblem(next.problem);
  showMachine(next, state);
  state = next;
  byId("machine").className = "";
  showNextLine(program.view, running || next.rest === "halted" ? 0 : next.line);
  tell(describeRest(next, Boolean(running)), next.rest === "faulted");
}

/** @type {(name: string, ...values: (string | number | boolean)[]) => Promise<any>} */
async function askAboutTexts(name, ...values) {
  const [, answer] = await Promise.all([
    callEngine("set_texts", description.text, programName, program.text), callEngine(name, ...values)]);
  return answer;
}

/** @type {(editor: TextEditor, found: import("@codemirror/lint").Diagnostic[]) => string | undefined} */
function firstError(editor, found) {
  const [error] = found.filter(({ severity }) => severity === "error").sort((a, b) => a.from - b.from);
  return error && `${editor.isDescription ? "Description" : "Program"}, line ` +
    `${editor.view.state.doc.lineAt(error.from).number}: ${error.message.split("\n")[0]}`;
}

async function checkAndLoad() {
  const checked = edition;
  const [found, loaded] = await Promise.all([
    askAboutTexts("check"), callEngine("load", byId("input").value)]);
  if (checked !== edition) return;
  description.mark(found.description, []);
  program.mark(found.program, found.highlights);
  const error = firstError(description, found.description) ?? firstError(program, found.program);
  if (error) showProblem(error);
  else show(loaded);
}

function forgetRun() {
  edition++;
  state = undefined;
  setRunning(undefined);
  clearTimeout(typingTimer);
  typingTimer = 0;
}

function reload() {
  forgetRun();
  return (loading = checkAndLoad());
}

function noteEdit() {
  forgetRun();
  typingTimer = window.setTimeout(reload, TYPING_PAUSE_MILLISECONDS);
}

// The engine runs in slices, and between them the page can be heard.
/** @type {(kind: number, isBackwards: boolean) => Promise<void>} */
async function move(kind, isBackwards) {
  const hasEnded = !isBackwards && kind === Move.CONTINUE && state?.rest === "halted";
  await (typingTimer || hasEnded ? reload() : loading);
  if (!state || running) return;
  const moved = edition, run = kind === Move.CONTINUE ? {} : undefined;
  setRunning(run);
  do {
    callEngine("clear_breakpoints");
    for (const line of breakpointLines(program.view)) callEngine("add_breakpoint", line);
    const next = await callEngine("move", kind, isBackwards);
    if (moved !== edition) return;
    if (next.rest !== "paused") setRunning(undefined);
    show(next);
  } while (run && running === run);
}

/** @param {boolean} isBackwards */
const step = (isBackwards) =>
  move(byId("by-instruction").checked ? Move.STEP_INSTRUCTION : Move.STEP, isBackwards);

/** @returns {HTMLSelectElement} */
const memoryChoice = () => byId("memory-name");

async function viewMemory() {
  const digits = byId("address").value.trim().replace(/^(0x|\$)/i, "") || "0", viewed = edition;
  if (!/^[\da-f]+$/i.test(digits)) return tell("An address is written in hexadecimal, such as 1F00", true);
  const next = state && (await callEngine("view", memoryChoice().selectedIndex, parseInt(digits, 16)));
  if (next && viewed === edition) show(next);
}

async function download() {
  const memory = state ? memoryChoice().selectedIndex : -1;
  const { problem, name, hex } = await askAboutTexts("image", byId("format").value, memory);
  if (problem) return tell(problem, true);
  const bytes = Uint8Array.from(hex.match(/../g) ?? [], (digits) => parseInt(digits, 16));
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([bytes]));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

async function share() {
  const texts = { description: description.text, name: programName, program: program.text };
  history.replaceState(null, "", `#${await packTexts({ ...texts, input: byId("input").value })}`);
  const isCopied = await navigator.clipboard?.writeText(location.href).then(() => true, () => false);
  tell(isCopied ? "The link is copied." : "The link is in the address bar.");
}

/** @param {Texts} texts */
function open(texts) {
  byId("program-name").textContent = programName = texts.name;
  description.open("machine.isa", texts.description);
  program.open(texts.name, texts.program);
  byId("input").value = texts.input;
  byId("address").value = "";
  return reload();
}

async function openLink() {
  const shared = await unpackTexts(location.hash.slice(1));
  byId("example").value = shared ? "" : "0";
  await open(shared ?? examples[0]);
  if (location.hash && !shared) tell("The link is cut short or damaged, so this is an example.", true);
}

byId("example").append(...examples.map(({ title }, i) => new Option(title, String(i))),
  Object.assign(new Option("From a link", ""), { hidden: true }));
byId("format").append(...FORMATS.map((format) => new Option(format)));
byId("example").onchange = () => {
  history.replaceState(null, "", location.pathname);
  open(examples[Number(byId("example").value)]);
};
byId("run").onclick = () => (running ? setRunning(undefined) : move(Move.CONTINUE, false));
byId("rewind").onclick = () => move(Move.CONTINUE, true);
byId("step").onclick = () => step(false);
byId("back").onclick = () => step(true);
byId("reset").onclick = reload;
byId("input").oninput = noteEdit;
byId("address").onchange = memoryChoice().onchange = viewMemory;
byId("download").onclick = download;
byId("share").onclick = share;
onhashchange = openLink;
onunhandledrejection = ({ reason }) => showProblem(reason.message);
await openLink();
