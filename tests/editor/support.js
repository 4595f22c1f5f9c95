// What the tests in this folder share. They drive the executable that $COREWRIGHT names.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

import lsp from "vscode-languageserver-protocol/node.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const COREWRIGHT = path.resolve(process.env.COREWRIGHT ?? `${ROOT}/build/corewright`);
export const IS_LONG = Boolean(process.env.COREWRIGHT_LONG);

export const readProjectFile = (name) => fs.readFileSync(path.join(ROOT, name), "utf8");

/** A folder with those files, which lasts for the test. Its name needs escapes in a URI. */
export function makeFolder(t, files = {}) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "café #"));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
  return folder;
}

export function positionAt(text, offset) {
  const lines = text.slice(0, offset).split(/\r\n|\r|\n/);
  return { line: lines.length - 1, character: lines.at(-1).length };
}

/** Numbers below a limit, the same for the same seed. */
export function randomFrom(seed) {
  return (limit) => Math.floor(((seed = (seed * 48271) % 0x7fffffff) / 0x7fffffff) * limit);
}

/** An editor with a language server, in a folder of its own. */
export class Editor {
  #texts = new Map();
  #shown = new Map();
  #events = new EventEmitter();
  #version = 0;

  static async start(t, files, settings = {}, environment = {}) {
    const editor = new Editor(makeFolder(t, files), environment);
    t.after(() => editor.process.kill());
    const rootUri = pathToFileURL(editor.folder).href;
    editor.initialized = await editor.connection.sendRequest(lsp.InitializeRequest.type, {
      processId: null, rootUri, capabilities: {}, initializationOptions: settings,
    });
    await editor.connection.sendNotification(lsp.InitializedNotification.type, {});
    return editor;
  }

  constructor(folder, environment) {
    this.folder = folder;
    this.process = spawn(COREWRIGHT, ["lsp"], {
      env: { ...process.env, COREWRIGHT_CACHE: `${folder}/.cache`, ...environment },
      stdio: ["pipe", "pipe", "inherit"],
    });
    this.connection = lsp.createProtocolConnection(this.process.stdout, this.process.stdin);
    this.connection.onNotification(lsp.PublishDiagnosticsNotification.type, (report) => {
      this.#shown.set(report.uri, report.diagnostics);
      this.#events.emit(report.uri, report);
    });
    this.process.on("exit", (status, signal) => {
      this.connection.dispose();
      if (this.#events.listenerCount("error"))
        this.#events.emit("error", new Error(`the server ended with ${signal ?? status}`));
    });
    this.connection.listen();
  }

  uri = (name) => (name.includes(":") ? name : pathToFileURL(path.join(this.folder, name)).href);
  text = (name) => this.#texts.get(name);

  /** Sends a notification, and gives the diagnostics of `name` that follow it. */
  async notify(type, parameters, name) {
    const report = once(this.#events, this.uri(name));
    await this.connection.sendNotification(type, parameters);
    return (await report)[0].diagnostics;
  }

  /** The diagnostics of a file, once the server has nothing more to say. */
  async shown(name) {
    await this.connection.sendRequest("none").catch(() => {});
    return this.#shown.get(this.uri(name));
  }

  open(name, text = fs.readFileSync(path.join(this.folder, name), "utf8"), languageId = "") {
    this.#texts.set(name, text);
    const textDocument = { uri: this.uri(name), languageId, version: ++this.#version, text };
    return this.notify(lsp.DidOpenTextDocumentNotification.type, { textDocument }, name);
  }

  close(name) {
    const textDocument = { uri: this.uri(name) };
    return this.notify(lsp.DidCloseTextDocumentNotification.type, { textDocument }, name);
  }

  splice(name, start, end, text) {
    const old = this.text(name);
    this.#texts.set(name, old.slice(0, start) + text + old.slice(end));
    const range = { start: positionAt(old, start), end: positionAt(old, end) };
    return this.notify(lsp.DidChangeTextDocumentNotification.type, {
      textDocument: { uri: this.uri(name), version: ++this.#version },
      contentChanges: [{ range, text }],
    }, name);
  }

  replace(name, old, text) {
    const start = this.#find(name, old);
    return this.splice(name, start, start + old.length, text);
  }

  #find(name, text) {
    const start = this.text(name).indexOf(text);
    if (start < 0) throw new Error(`${name} does not hold ${text}`);
    return start;
  }

  /** `place` is an offset, or some of the file's text with `|` for the cursor. */
  ask(type, name, place) {
    const offset =
      typeof place === "number" ? place : this.#find(name, place.replace("|", "")) + place.indexOf("|");
    return this.connection.sendRequest(type, {
      textDocument: { uri: this.uri(name) }, position: positionAt(this.text(name), offset),
    });
  }

  hover = async (name, place) => (await this.ask(lsp.HoverRequest.type, name, place))?.contents.value;

  completions = async (name, place) =>
    ((await this.ask(lsp.CompletionRequest.type, name, place)) ?? []).map((item) => item.label);

  /** As `FILE:LINE:TEXT`, with lines from 1. */
  async definition(name, place) {
    const found = await this.ask(lsp.DefinitionRequest.type, name, place);
    if (!found) return null;
    const file = fileURLToPath(found.uri), { start, end } = found.range;
    const text = this.text(path.relative(this.folder, file)) ?? fs.readFileSync(file, "utf8");
    const word = text.split(/\r?\n/)[start.line].slice(start.character, end.character);
    return `${path.basename(file)}:${start.line + 1}:${word}`;
  }

  tokens(name) {
    const textDocument = { uri: this.uri(name) };
    return this.connection.sendRequest(lsp.SemanticTokensRequest.type, { textDocument });
  }

  /** Gives the exit status, which also tells of leaks under the sanitizers. */
  async quit() {
    const exit = once(this.process, "exit");
    await this.connection.sendRequest(lsp.ShutdownRequest.type);
    await this.connection.sendNotification(lsp.ExitNotification.type);
    return (await exit)[0];
  }
}
