// What engine.js offers, and the answers of src/playground/.

type Engine = { HEAPU8: Uint8Array } & Record<`_${string}`, (...values: number[]) => number>;
declare function startEngine(): Promise<Engine>;
declare function importScripts(url: string): void;

// An example, or what a link holds.
interface Texts {
  description: string;
  name: string;
  program: string;
  input: string;
}

interface Highlight {
  from: number;
  to: number;
  style: string;
}

interface MachineState {
  problem?: string; // then there is nothing else
  rest: "arrived" | "breakpoint" | "paused" | "halted" | "faulted" | "start";
  fault: string | null;
  exitStatus: number;
  instructions: number;
  cycles: number;
  line: number; // 0: not in the program's text
  output: string;
  isOutputCut: boolean;
  registers: { name: string; value: string; isFlag: boolean }[];
  memories: string[];
  memory: { index: number; address: number; addressDigits: number; cells: string[] };
  listing: { address: string; cells: string; text: string; isNext: boolean }[];
}
