// An editor for one of the two texts, with the engine's hovers and completions.
import { autocompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { EditorView, hoverTooltip, keymap, lineNumbers } from "@codemirror/view";

import isa from "../editors/vscode/syntaxes/isa.json";
import ssl from "../editors/vscode/syntaxes/ssl.json";
import { coloursFrom, givenColours, setHighlights } from "./colours.js";
import { programMarks } from "./marks.js";

/** @param {string} markdown */
function hoverBox(markdown) {
  const dom = document.createElement("pre");
  dom.className = "hover";
  dom.textContent = markdown.replace(/^```.*\n/gm, "").replaceAll("`", "").replace(/\n+/g, "\n").trim();
  return { dom };
}

export class TextEditor {
  /**
   * @param {HTMLElement} parent
   * @param {() => void} onEdit
   * @param {(name: string, ...values: (number | boolean)[]) => Promise<any>} ask the engine, about
   *   the texts as they are
   */
  constructor(parent, onEdit, ask) {
    this.view = new EditorView({ parent });
    this.isDescription = parent.id === "description";
    this.ask = ask;
    this.extensions = [
      history(),
      bracketMatching(),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      this.isDescription ? lineNumbers() : programMarks,
      givenColours,
      hoverTooltip((_, position) => this.#hover(position)),
      autocompletion({ icons: false, override: [(context) => this.#complete(context)] }),
      EditorView.contentAttributes.of({ "aria-label": parent.id }),
      EditorView.updateListener.of((update) => update.docChanged && onEdit()),
    ];
  }

  get text() {
    return this.view.state.doc.toString();
  }

  /**
   * @param {string} name
   * @param {string} doc
   */
  open(name, doc) {
    const grammar = this.isDescription ? isa : name.endsWith(".ssl") && ssl;
    const extensions = [this.extensions, grammar ? coloursFrom(grammar) : []];
    this.view.setState(EditorState.create({ doc: doc.replace(/^\uFEFF/, ""), extensions }));
    this.view.scrollDOM.scrollTo(0, 0);
  }

  /**
   * @param {import("@codemirror/lint").Diagnostic[]} diagnostics
   * @param {Highlight[]} highlights
   */
  mark(diagnostics, highlights) {
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
    if (highlights.length) this.view.dispatch({ effects: setHighlights.of(highlights) });
  }

  /**
   * @param {string} name
   * @param {number} position
   */
  #askAt(name, position) {
    const offset = new TextEncoder().encode(this.text.slice(0, position)).length;
    return this.ask(name, this.isDescription, offset);
  }

  /** @param {number} pos */
  async #hover(pos) {
    const markdown = await this.#askAt("hover", pos);
    return markdown && { pos, create: () => hoverBox(markdown) };
  }

  /** @param {import("@codemirror/autocomplete").CompletionContext} context */
  async #complete(context) {
    if (!context.explicit && !context.matchBefore(/[\w.]/)) return null;
    const { typed, options } = await this.#askAt("complete", context.pos);
    return { from: context.pos - typed.length, options, validFor: /^\.?\w*$/ };
  }
}
