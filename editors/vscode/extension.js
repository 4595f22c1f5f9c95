// Starts `corewright lsp` and `corewright dap`, which do all the work.
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node.js";

const LANGUAGES = ["isa", "ssl", "javaverilog", "corewright-asm"];

const settings = () => vscode.workspace.getConfiguration("corewright");
const executable = () => settings().get("path", "corewright");

/** @type {LanguageClient | undefined} */
let client;

/**
 * Without a launch.json, F5 debugs the file in front.
 * @param {vscode.WorkspaceFolder | undefined} _folder
 * @param {vscode.DebugConfiguration} given
 */
function resolveDebugConfiguration(_folder, given) {
  const usual = { type: "corewright", request: "launch", name: "Debug this file", program: "${file}" };
  return { target: settings().get("target") || undefined, ...(given.type ? given : usual) };
}

/** @param {vscode.DebugSession} session */
function createDebugAdapterDescriptor(session) {
  const cwd = session.workspaceFolder?.uri.fsPath;
  return new vscode.DebugAdapterExecutable(executable(), ["dap"], { cwd });
}

/** @param {vscode.ExtensionContext} context */
export async function activate(context) {
  const fileEvents = vscode.workspace.createFileSystemWatcher("**/*.{isa,s,asm,inc,sal,ab,ssl,h,jv,lst}");
  context.subscriptions.push(
    fileEvents,
    vscode.debug.registerDebugConfigurationProvider("corewright", { resolveDebugConfiguration }),
    vscode.debug.registerDebugAdapterDescriptorFactory("corewright", { createDebugAdapterDescriptor }),
  );
  client = new LanguageClient("corewright", "Corewright", { command: executable(), args: ["lsp"] }, {
    documentSelector: ["file", "untitled"].flatMap((scheme) =>
      LANGUAGES.map((language) => ({ scheme, language }))),
    initializationOptions: settings,
    synchronize: { configurationSection: "corewright", fileEvents },
  });
  await client.start();
}

export function deactivate() {
  return client?.stop();
}
