// Shows the machine's state. All that comes from a user's texts goes into text nodes.

/**
 * @template {HTMLElement} [T=HTMLInputElement]
 * @param {string} id
 */
export const byId = (id) => /** @type {T} */ (document.getElementById(id));

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @type {(now: string, before: string | undefined) => string} */
const changeClass = (now, before) => (before === undefined || before === now ? "" : "changed");

/** @type {(state: MachineState, before?: MachineState) => void} */
function showRegisters({ registers }, before) {
  const rows = registers.map(({ name, value }, i) => element("div", "",
    element("span", "name", name), element("span", changeClass(value, before?.registers[i].value), value)));
  /** @param {"name" | "value"} part */
  const widest = (part) => Math.max(...registers.map((each) => (each.isFlag ? 0 : each[part].length)));
  byId("registers").style.setProperty("--name-width", `${widest("name")}ch`);
  byId("registers").style.setProperty("--width", `${widest("name") + widest("value") + 1}ch`);
  byId("registers").replaceChildren(...rows.filter((_, i) => !registers[i].isFlag));
  byId("flags").replaceChildren(...rows.filter((_, i) => registers[i].isFlag));
}

/** @type {(state: MachineState, before?: MachineState) => void} */
function showMemory({ memories, memory: { index, address, addressDigits, cells } }, before) {
  const old = before?.memory.index === index && before.memory.address === address ? before.memory.cells : [];
  const columns = cells[0].length <= 2 ? 16 : cells[0].length <= 4 ? 8 : 4, rows = [];
  for (let first = 0; first < cells.length; first += columns)
    rows.push(element("tr", "",
      element("th", "", (address + first).toString(16).toUpperCase().padStart(addressDigits, "0")),
      ...cells.slice(first, first + columns).map((cell, i) =>
        element("td", changeClass(cell, old[first + i]), cell))));
  byId("memory").replaceChildren(...rows);
  if (!before)
    byId("memory-name").replaceChildren(
      ...memories.map((name, i) => new Option(name, "", false, i === index)));
}

/** @type {(state: MachineState, before?: MachineState) => void} */
function showOutput({ output, isOutputCut }, before) {
  const old = output.slice(0, before?.output.length), box = byId("output");
  box.replaceChildren(old, element("span", "changed", output.slice(old.length)),
    element("span", "name", isOutputCut ? "\n(further output is not shown)" : ""));
  if (old.length < output.length) box.scrollTop = box.scrollHeight;
}

/**
 * @param {MachineState} state
 * @param {MachineState} [before] of the same run; what differs from it is marked
 */
export function showMachine(state, before) {
  showRegisters(state, before);
  showMemory(state, before);
  showOutput(state, before);
  byId("listing").replaceChildren(...state.listing.map(({ address, cells, text, isNext }) =>
    element("tr", isNext && state.rest !== "halted" ? "next" : "",
      element("th", "", address), element("td", "", cells), element("td", "", text))));
}

/**
 * @param {MachineState} state
 * @param {boolean} isRunning
 */
export function describeRest({ rest, fault, exitStatus, instructions, cycles }, isRunning) {
  const words = {
    arrived: instructions ? "Stopped" : "Ready",
    breakpoint: "At a breakpoint",
    paused: isRunning ? "Running" : "Paused",
    halted: exitStatus ? `Halted with status ${exitStatus}` : "Halted",
    faulted: `Fault: ${fault}`,
    start: "At the start of the history",
  };
  /** @type {(count: number, noun: string) => string} */
  const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
  return `${words[rest]} · ${counted(instructions, "instruction")}, ${counted(cycles, "cycle")}`;
}
