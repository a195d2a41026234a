/** Cuts operations into programs: one for each place in the flow at which some can run. */
import { after, compute, run, type Wire } from "../flow.ts";
import type { Action, Operation, Program } from "../program.ts";
import type { Builder, Node, Register } from "./builder.ts";

/** Gives every wire that the roots need from the builder a program to come from. */
export function link(builder: Builder, roots: readonly Wire[]): void {
  const { nodes, outputs } = builder;
  const live = liveNodes(builder, roots);
  const placeOf = (register: Register): string => {
    const { pass, depth, perTile } = nodes[register];
    return [pass, depth, perTile].join();
  };
  // Inputs and constants belong to no one program: each that reads one makes its own.
  const inner = [...live]
    .filter((register) => nodes[register].args.length > 0)
    .sort((a, b) => a - b);
  const groups = new Map<string, Set<Register>>();
  const add = (register: Register): void => {
    groups.set(placeOf(register), (groups.get(placeOf(register)) ?? new Set()).add(register));
  };
  inner.forEach(add);
  const crossings = new Map<Register, Wire<Uint8Array>>();
  for (const register of inner) {
    for (const arg of nodes[register].args) {
      if (nodes[arg].args.length === 0 || placeOf(arg) === placeOf(register)) continue;
      const wire = builder.output("store", arg);
      crossings.set(arg, wire);
      add(outputs.get(wire) as Register);
    }
  }

  const wires = new Map([...outputs].map(([wire, register]) => [register, wire]));
  for (const group of groups.values()) {
    const { program, inputs } = programOf(nodes, group, crossings);
    const registers = [...group];
    const running = Object.assign(run(program, inputs), after([nodes[registers[0]]]));
    for (const [index, wire] of registers
      .flatMap((register) => wires.get(register) ?? [])
      .entries()) {
      const { inputs, start } = compute([running], ([all]) => all[index]);
      Object.assign(wire, { inputs, start });
    }
  }
}

/** The one program that gives these outputs, in the order made, from its inputs in the order used. */
export function standalone(builder: Builder, outputs: readonly Wire[]): Program {
  link(builder, outputs);
  return outputs[0].inputs[0].program as Program;
}

/** The wires and operations that the roots depend on. */
export function dependencies(
  { nodes, outputs }: Builder,
  roots: readonly Wire[],
): Set<Wire | Register> {
  const found = new Set<Wire | Register>(roots);
  for (const item of found) {
    if (typeof item === "number") {
      const { action, args } = nodes[item];
      for (const next of "wire" in action ? [action.wire] : args) found.add(next);
    } else {
      for (const next of outputs.has(item) ? [outputs.get(item) as Register] : item.inputs)
        found.add(next);
    }
  }
  return found;
}

function liveNodes(builder: Builder, roots: readonly Wire[]): Register[] {
  return [...dependencies(builder, roots)].filter((item) => typeof item === "number");
}

function programOf(
  nodes: readonly Node[],
  group: ReadonlySet<Register>,
  crossings: ReadonlyMap<Register, Wire<Uint8Array>>,
): { program: Program; inputs: Wire<Uint8Array>[] } {
  const [operations, inputs]: [Operation[], Wire<Uint8Array>[]] = [[], []];
  const numbers = new Map<Register, number>();

  function actionOf({ action }: Node): Action {
    if ("wire" in action) return { op: action.op, input: inputs.push(action.wire) - 1 };
    if (action.op !== "constant") return action;
    // A loop, since `map` on these millions of values would take most of a plan's time.
    const values = action.values.slice();
    for (let at = 0; at < values.length; at++) values[at] *= action.gain;
    return { op: "constant", values };
  }

  function write(register: Register): number {
    const known = numbers.get(register);
    if (known !== undefined) return known;
    const wire = group.has(register) ? undefined : crossings.get(register);
    const node: Node = wire
      ? { ...nodes[register], action: { op: "load", wire }, args: [] }
      : nodes[register];
    const args = node.args.map(write);
    numbers.set(register, operations.length);
    return operations.push({ ...actionOf(node), args, limbs: node.limbs, frees: [] }) - 1;
  }

  for (const register of group) write(register);
  const seen = new Set<number>();
  for (const operation of operations.toReversed()) {
    operation.frees = [...new Set(operation.args)].filter((register) => !seen.has(register));
    for (const register of operation.args) seen.add(register);
  }
  return { program: { operations }, inputs };
}
