import { VeilcastError } from "../../web/sdk/errors.ts";
import type { EngineInfo } from "../../web/sdk/types.ts";
import type { Scheme } from "../scheme.ts";
import type { Engine, Log } from "./engine.ts";
import { type EngineStarter, Engines, startEngine } from "./index.ts";
import { type EngineName, engineNames, type OfferedEngine, offeredEngines } from "./offered.ts";

/** Where engines run: on this machine, or behind a queue. */
export interface EngineSource {
  /** Why no work can be sent there now, if none can. */
  readonly trouble?: VeilcastError;
  offered(): Promise<OfferedEngine[]>;
  start(name: EngineName, scheme: Scheme): Promise<Engine>;
  close?(): Promise<void>;
}

export function thisMachine(cores: number | undefined, log: Log): EngineSource {
  return {
    offered: offeredEngines,
    start: (name, scheme) => startEngine(name, scheme, cores, log),
  };
}

/** A server's engines: its own choice, and the others that its clients may name. */
export class EngineChoice {
  readonly #preferred: EngineName | undefined;
  readonly #source: EngineSource;
  readonly #default: Engines;
  readonly #named = new Map<string, Engines>();

  constructor(choice: EngineName | EngineStarter, source: EngineSource) {
    this.#source = source;
    if (typeof choice === "function") {
      this.#default = new Engines(choice);
      return;
    }
    for (const name of engineNames)
      this.#named.set(name, new Engines((scheme) => source.start(name, scheme)));
    const engines = this.#named.get(choice);
    if (!engines) {
      const message = `There is no engine "${choice}". Choose from ${engineNames.join(", ")}.`;
      throw new VeilcastError("bad-argument", message);
    }
    [this.#preferred, this.#default] = [choice, engines];
  }

  async list(): Promise<EngineInfo[]> {
    const offered = this.#preferred ? await this.#source.offered() : [];
    return offered.map((each) => ({ ...each, isDefault: each.name === this.#preferred }));
  }

  /** The engine for a connection that gave this name, or none. */
  named(name: string | undefined): (scheme: Scheme) => Promise<Engine> {
    return async (scheme) => {
      if (name === undefined || name === this.#preferred) return this.#default.for(scheme);
      const names = (await this.list()).map((each) => each.name);
      const engines = names.includes(name) && this.#named.get(name);
      if (engines) return engines.for(scheme);
      const offer = names.length > 0 ? `It offers ${names.join(", ")}.` : "It offers no choice.";
      throw new VeilcastError("engine-failed", `This server has no engine "${name}". ${offer}`);
    };
  }

  async close(): Promise<void> {
    await Promise.all(
      [...new Set([this.#default, ...this.#named.values()])].map((each) => each.close()),
    );
    await this.#source.close?.();
  }
}
