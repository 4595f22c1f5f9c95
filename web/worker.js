// Calls the engine's functions (src/playground/playground.h) for the page.
/* global importScripts, startEngine */
importScripts("engine.js");

const started = startEngine();

/**
 * @param {Engine} engine
 * @param {string} name
 * @param {(string | number | boolean)[]} values
 */
function call(engine, name, values) {
  /** @type {number[]} */
  const copies = [];
  const numbers = values.map((value) => {
    if (typeof value !== "string") return Number(value);
    // A zero would end the text early.
    const bytes = new TextEncoder().encode(`${value.replaceAll("\0", "\x01")}\0`);
    const copy = engine._malloc(bytes.length);
    engine.HEAPU8.set(bytes, copy);
    copies.push(copy);
    return copy;
  });
  const answer = engine[`_playground_${name}`](...numbers);
  copies.forEach((copy) => engine._free(copy));
  if (!answer) return undefined;
  const bytes = engine.HEAPU8.subarray(answer, engine.HEAPU8.indexOf(0, answer));
  return JSON.parse(new TextDecoder().decode(bytes));
}

onmessage = async ({ data: { name, values } }) => {
  try {
    postMessage({ answer: call(await started, name, values) });
  } catch (error) {
    postMessage({ failure: String(error) });
  }
};
