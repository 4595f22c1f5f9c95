// Puts the playground's static files into the folder that the second argument names. The first names
// that of the engine, which cmake/web.cmake builds.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

import { build } from "esbuild";

const EXAMPLES = [
  ["Loaf-8: add up a table", "examples/loaf8/loaf8.isa", "examples/loaf8/sum.s"],
  ["Dozen: 12-bit cells", "examples/dozen/dozen.isa", "examples/dozen/greet.s"],
  ["Pile-16: a stack machine", "examples/pile16/pile16.isa", "examples/pile16/factorial.s"],
  ["abCore16: primes, in SSL", "targets/abcore16.isa", "examples/ssl/primes.ssl"],
  ["abCore16: Pascal's triangle, in SSL", "targets/abcore16.isa", "examples/ssl/pascal.ssl"],
  ["Ember: a greeting", "targets/ember.isa", "web/examples/ember.s"],
  ["ECLair: a greeting", "targets/eclair.isa", "web/examples/eclair.s"],
  ["RV32IM: a greeting", "targets/rv32im.isa", "web/examples/rv32im.s"],
];

// A browser cannot reserve 4 GB for a memory, so those machines get 16 MB.
const SHRINKINGS = [
  ["0x1_0000_0000 cells of 8 bits, little endian", "0x100_0000 cells of 8 bits, little endian // was 4 GB"],
  ["STACK_TOP = 0x7FFF_FFF0", "STACK_TOP = 0xFF_FFF0"],
  ["at 0x0100_0000..0x3FFF_FFFF", "at 0x40_0000..0xBF_FFFF"],
];

/** @param {string} description */
const shrink = (description) => SHRINKINGS.reduce((text, [from, to]) => text.replace(from, to), description);

const root = fileURLToPath(new URL("..", import.meta.url));
const [engine, output] = process.argv.slice(2);
/** @param {string} name */
const read = (name) => fs.readFileSync(path.join(root, name), "utf8");

await build({
  entryPoints: [path.join(root, "web/page.js")], outdir: output, bundle: true, minify: true, format: "esm",
});
for (const name of ["index.html", "style.css", "worker.js"])
  fs.copyFileSync(path.join(root, "web", name), path.join(output, name));
for (const name of ["engine.js", "engine.wasm"])
  fs.copyFileSync(path.join(engine, name), path.join(output, name));
fs.writeFileSync(path.join(output, "examples.json"), JSON.stringify(
  EXAMPLES.map(([title, description, program]) => ({
    title, description: shrink(read(description)),
    name: path.basename(program), program: read(program), input: "",
  }))));
