// The program's breakpoints, and the line that runs next.
import { RangeSet, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, GutterMarker, gutter, lineNumbers } from "@codemirror/view";

/** @type {import("@codemirror/state").StateEffectType<number>} */
const toggleBreakpoint = StateEffect.define();
/** @type {import("@codemirror/state").StateEffectType<number>} */
const setNextLine = StateEffect.define();

const dot = new (class extends GutterMarker {
  toDOM() {
    return document.createTextNode("●");
  }
})();

/** @type {StateField<RangeSet<GutterMarker>>} */
const breakpoints = StateField.define({
  create: () => RangeSet.empty,
  update(dots, { changes, effects, state }) {
    dots = dots.map(changes);
    const toggled = effects.find((effect) => effect.is(toggleBreakpoint));
    if (!toggled) return dots;
    const others = dots.update({ filter: (from) => state.doc.lineAt(from).from !== toggled.value });
    return others.size < dots.size ? others : dots.update({ add: [dot.range(toggled.value)] });
  },
});

const nextLine = StateField.define({
  create: () => Decoration.none,
  update(mark, { docChanged, effects, state }) {
    const given = effects.find((effect) => effect.is(setNextLine));
    if (!given?.value) return given || docChanged ? Decoration.none : mark;
    return Decoration.set(Decoration.line({ class: "next" }).range(state.doc.line(given.value).from));
  },
  provide: (field) => EditorView.decorations.from(field),
});

const domEventHandlers = {
  /** @type {(view: EditorView, line: {from: number}) => boolean} */
  mousedown(view, line) {
    view.dispatch({ effects: toggleBreakpoint.of(line.from) });
    return true;
  },
};

export const programMarks = [
  breakpoints,
  nextLine,
  gutter({ class: "breakpoints", markers: (view) => view.state.field(breakpoints), domEventHandlers }),
  lineNumbers({ domEventHandlers }),
];

/** @param {EditorView} view */
export function breakpointLines(view) {
  const lines = [];
  for (const at = view.state.field(breakpoints).iter(); at.value; at.next())
    lines.push(view.state.doc.lineAt(at.from).number);
  return lines;
}

/**
 * It scrolls the editor alone, so that a small screen stays where its reader has put it.
 * @param {EditorView} view
 * @param {number} line 0 for none
 */
export function showNextLine(view, line) {
  view.dispatch({ effects: setNextLine.of(line) });
  if (!line) return;
  const { top, bottom } = view.lineBlockAt(view.state.doc.line(line).from), port = view.scrollDOM;
  if (top < port.scrollTop || bottom > port.scrollTop + port.clientHeight)
    port.scrollTop = top - port.clientHeight / 3;
}
