// The page's side of the worker. Calls are answered in their order.

const PATIENCE_MILLISECONDS = 20000; // for one call; a run comes in far shorter slices

/** @type {Worker | undefined} */
let worker;
/** @type {{resolve: (answer: any) => void, reject: (error: Error) => void}[]} */
const waiting = [];
let watchdog = 0;

/**
 * The next call gets a new worker, which has no texts and no run.
 * @param {string} why
 */
function giveUp(why) {
  worker?.terminate();
  worker = undefined;
  clearTimeout(watchdog);
  for (const call of waiting.splice(0)) call.reject(new Error(`the engine stopped: ${why}`));
}

function watch() {
  clearTimeout(watchdog);
  if (waiting.length) watchdog = window.setTimeout(giveUp, PATIENCE_MILLISECONDS, "it took too long");
}

function start() {
  const started = new Worker("worker.js");
  started.onerror = () => giveUp("it could not be loaded");
  started.onmessage = ({ data }) => {
    if (data.failure) return giveUp(data.failure);
    waiting.shift()?.resolve(data.answer);
    watch();
  };
  return started;
}

/**
 * @param {string} name of a function of playground.h, without `playground_`
 * @param {(string | number | boolean)[]} values
 * @returns {Promise<any>}
 */
export function callEngine(name, ...values) {
  return new Promise((resolve, reject) => {
    if (waiting.push({ resolve, reject }) === 1) watch();
    (worker ??= start()).postMessage({ name, values });
  });
}
