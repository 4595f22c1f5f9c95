// Colours for the editors. A style is the first word of a TextMate scope, and has a class in style.css.
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import { Tag } from "@lezer/highlight";

const STYLES = ["comment", "keyword", "storage", "string", "constant", "variable", "support", "entity"];
const tokenTable = Object.fromEntries(STYLES.map((style) => [`as_${style}`, Tag.define()]));
const classes = syntaxHighlighting(HighlightStyle.define(
  STYLES.map((style) => ({ tag: tokenTable[`as_${style}`], class: `style-${style}` }))));

/**
 * Follows one of the VS Code extension's grammars, which are flat lists of patterns.
 * @param {{patterns: {name: string, match?: string, begin?: string, end?: string}[]}} grammar
 */
export function coloursFrom(grammar) {
  const rules = grammar.patterns.map(({ name, match, begin, end }) => ({
    token: `as_${name.split(".")[0]}`,
    start: new RegExp(match ?? begin ?? "", "y"),
    end: end && new RegExp(`^.*?${end}`),
  }));
  const language = StreamLanguage.define({
    tokenTable,
    languageData: { commentTokens: { line: "//" } },
    startState: () => ({ open: -1 }),
    token(stream, state) {
      const open = rules[state.open];
      if (open?.end) {
        if (stream.match(open.end)) state.open = -1;
        else stream.skipToEnd();
        return open.token;
      }
      for (const [index, rule] of rules.entries()) {
        rule.start.lastIndex = stream.pos;
        if (!rule.start.test(stream.string)) continue;
        stream.pos = rule.start.lastIndex;
        state.open = rule.end ? index : -1;
        return rule.token;
      }
      stream.next();
      return null;
    },
  });
  return [language, classes];
}

/**
 * Assembly gets its colours from the engine, since they follow the description.
 * @type {import("@codemirror/state").StateEffectType<Highlight[]>}
 */
export const setHighlights = StateEffect.define();

export const givenColours = StateField.define({
  create: () => Decoration.none,
  update(marks, { changes, effects }) {
    const given = effects.find((effect) => effect.is(setHighlights));
    if (!given) return marks.map(changes);
    return Decoration.set(given.value.map(({ from, to, style }) =>
      Decoration.mark({ class: `style-${style}` }).range(from, to)));
  },
  provide: (field) => EditorView.decorations.from(field),
});
