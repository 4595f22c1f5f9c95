// The playground in headless Chromium. Its build is slow, so only `./dev test --long` makes and
// tests it. $COREWRIGHT_PICTURES may name a folder for screenshots.
/* global document, location */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { after, before, describe, test } from "node:test";

import { chromium } from "playwright-core";

import { COREWRIGHT, IS_LONG, ROOT, makeFolder } from "./support.js";

const SITE = `${ROOT}/build/web`;
const TYPES = {
  ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm",
};

const server = http.createServer((request, response) => {
  const name = path.basename(request.url) || "index.html";
  response.setHeader("Content-Type", TYPES[path.extname(name)] ?? "text/plain");
  response.end(fs.readFileSync(path.join(SITE, name)));
});
let browser;

class Playground {
  static async open(t, fragment = "", viewport = { width: 1280, height: 800 }) {
    const page = await browser.newPage({ viewport }), errors = [];
    page.setDefaultTimeout(20000);
    page.on("pageerror", (error) => errors.push(error));
    t.after(() => page.close().then(() => assert.deepEqual(errors, [])));
    await page.goto(`http://127.0.0.1:${server.address().port}/${fragment}`);
    await page.locator("#status", { hasNotText: "Loading" }).waitFor();
    return Object.assign(new Playground(), { page });
  }

  status = (hasText) => this.page.locator("#status", { hasText }).waitFor();
  text = (selector) => this.page.locator(selector).allTextContents();
  output = () => this.page.textContent("#output");

  async press(button, status) {
    await this.page.click(`#${button}`);
    await this.status(status);
  }

  async type(editor, text, status) {
    await this.page.click(`#${editor} .cm-content`);
    await this.page.keyboard.press("Control+a");
    await this.page.keyboard.insertText(text);
    if (status) await this.status(status);
  }

  async choose(index) {
    await this.page.evaluate(() => document.getElementById("status").replaceChildren());
    await this.page.selectOption("#example", String(index));
    await this.status("Ready");
  }

  async picture(name) {
    const folder = process.env.COREWRIGHT_PICTURES;
    if (folder) await this.page.screenshot({ path: `${folder}/${name}.png`, fullPage: true });
  }
}

const TINY = `machine tiny
memory ram: 256 cells of 8 bits
register A: 8
register PC: 8, program counter
instruction "in" = 0x01 { A = u8(get()) }
instruction "put" = 0x02 { put(A) }
instruction "jnz {to:ram}" = 0x03, to { if A != 0xFF { PC = to } }
instruction "<b>" = 0x04 { fault odd "<img src=x>" }
`;

describe("the playground", { skip: !IS_LONG }, () => {
  before(async () => {
    await once(server.listen(0, "127.0.0.1"), "listening");
    const executablePath =
      process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
    browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  });
  after(async () => {
    await browser?.close();
    server.close();
  });

  test("each example prints what the command line prints", async (t) => {
    const play = await Playground.open(t);
    const examples = JSON.parse(fs.readFileSync(`${SITE}/examples.json`, "utf8"));
    for (const [index, { description, name, program }] of examples.entries()) {
      const cwd = makeFolder(t, { "m.isa": description, [name]: program });
      await play.choose(index);
      await play.press("run", "Halted");
      assert.equal(await play.output(), execFileSync(COREWRIGHT, ["run", name], { cwd, encoding: "utf8" }));
    }
  });

  test("from an edit, past an error, to output", async (t) => {
    const play = await Playground.open(t);
    await play.type("program", "; é😀\nlda #42\noot\nhlt", /Program, line 3: .*`out`/);
    assert.deepEqual(await play.text("#program .cm-lintRange-error"), ["oot"]);
    await play.type("program", "lda #42\nout\nhlt");
    await play.press("run", "Halted · 3 instructions");
    assert.equal(await play.output(), "42\n");
    assert.deepEqual(await play.text("#program .style-keyword"), ["lda", "out", "hlt"]);
    await play.type("description", TINY, /Program, line 1: /);
    await play.type("description", TINY.replace("{ A =", "{ B ="), /Description, line 5: .*`B`/);
  });

  test("steps go both ways, and changes are marked", async (t) => {
    const play = await Playground.open(t);
    await play.type("program", "lda #7\nsta 0x20\nout\nhlt");
    await play.press("step", "1 instruction,");
    assert.deepEqual(await play.text("#registers .changed"), ["07", "01"]);
    await play.press("step", "2 instructions");
    assert.deepEqual(await play.text("#memory .changed"), ["07"]);
    await play.page.locator("#program .next", { hasText: "out" }).waitFor();
    assert.deepEqual(await play.text("#listing .next td:last-child"), ["out"]);
    await play.press("step", "3 instructions");
    assert.equal(await play.output(), "7\n");
    await play.press("back", "2 instructions");
    assert.equal(await play.output(), "");
    await play.press("back", "1 instruction,");
    assert.deepEqual(await play.text("#memory .changed"), ["00"]);
  });

  test("a click in the margin sets a breakpoint", async (t) => {
    const play = await Playground.open(t);
    await play.page.locator("#program .cm-lineNumbers .cm-gutterElement", { hasText: /^18$/ }).click();
    await play.press("run", "At a breakpoint · 5 instructions");
    await play.press("run", "At a breakpoint · 13 instructions");
    await play.press("run", "At a breakpoint · 21 instructions");
    await play.press("rewind", "At a breakpoint · 13 instructions");
    await play.press("run", "At a breakpoint · 21 instructions");
    await play.press("step", "22 instructions");
    await play.picture("desktop");
  });

  test("hovers and completions", async (t) => {
    const play = await Playground.open(t);
    await play.page.locator("#program .style-keyword", { hasText: "tax" }).hover();
    assert.match(await play.page.textContent(".hover"), /0000 0011, 1 cell, 3 cycles.*X = A/s);
    await play.type("program", "; é\n");
    await play.page.keyboard.type("jn");
    await play.page.locator(".cm-completionLabel", { hasText: "jnz" }).waitFor();
  });

  test("an endless loop leaves the page usable", async (t) => {
    const play = await Playground.open(t);
    await play.type("program", "spin: out\njmp spin");
    await play.press("run", /Running · [\d,]{7}/);
    await play.press("run", "Paused");
    assert.match(await play.output(), /further output is not shown/);
    const count = Number((await play.text("#status"))[0].match(/[\d,]+/)[0].replaceAll(",", ""));
    await play.page.check("#by-instruction");
    await play.press("back", `${(count - 1).toLocaleString("en")} instructions`);
    await play.press("run", "Running");
    await play.type("program", "hlt", "Ready");
    await play.press("run", "Halted · 1 instruction,");
  });

  test("text and output stay text, also from a link", async (t) => {
    const first = await Playground.open(t), markup = "<img src=x onerror=alert(1)>";
    await first.type("description", TINY);
    await first.type("program", `next: in\nput\njnz next\n<b> ; ${markup}`);
    await first.page.fill("#input", markup);
    await first.press("share", "The link is");
    const play = await Playground.open(t, await first.page.evaluate(() => location.hash));
    await play.press("run", /Fault: .*<img src=x>/);
    assert.ok((await play.output()).startsWith(markup));
    assert.ok((await play.text("#listing td")).includes("<b>"));
    assert.equal(await play.page.locator("b, img[src=x]").count(), 0);
    await (await Playground.open(t, "#eJyrVkpJLU4u")).status("cut short or damaged");
  });

  test("a downloaded image is that of the command line", async (t) => {
    const play = await Playground.open(t);
    for (const format of ["bin", "ihex"]) {
      await play.page.selectOption("#format", format);
      const [download] = await Promise.all([
        play.page.waitForEvent("download"), play.page.click("#download")]);
      assert.deepEqual(fs.readFileSync(await download.path()),
        execFileSync(COREWRIGHT, ["build", `${ROOT}/examples/loaf8/sum.s`, "-f", format, "-o", "-"]));
    }
  });

  test("a memory that is too large for a browser is refused", async (t) => {
    const play = await Playground.open(t);
    await play.type("program", "nop");
    await play.type("description", "machine big extends rv32im", "make `ram` smaller");
  });

  test("a phone needs no sideways scrolling", async (t) => {
    const play = await Playground.open(t, "", { width: 375, height: 700 });
    await play.choose(3);
    await play.press("run", "Halted");
    assert.equal(await play.page.evaluate(() => document.documentElement.scrollWidth), 375);
    await play.picture("phone");
  });
});
