// Packs the VS Code extension as corewright.vsix, in the folder that the argument names.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const here = fileURLToPath(new URL("vscode", import.meta.url));
const output = path.resolve(process.argv[2]), staged = path.join(output, "vscode");

fs.rmSync(staged, { recursive: true, force: true });
for (const name of ["package.json", "README.md", "braces.json", "syntaxes"])
  fs.cpSync(path.join(here, name), path.join(staged, name), { recursive: true });
fs.cpSync(path.join(here, "../../LICENSE"), path.join(staged, "LICENSE.txt"));
fs.writeFileSync(path.join(staged, ".vscodeignore"), "");
await build({
  entryPoints: [path.join(here, "extension.js")], outdir: staged,
  bundle: true, minify: true, platform: "node", external: ["vscode"],
});
await createVSIX({
  cwd: staged, packagePath: path.join(output, "corewright.vsix"),
  dependencies: false, allowMissingRepository: true,
});
