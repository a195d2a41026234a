import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { randomCredential } from "../../web/sdk/credentials.ts";
import { encodeControl } from "../../web/sdk/protocol/control.ts";
import type { Dice } from "./dice.ts";
import { judge } from "./judge.ts";
import { mutateMessage } from "./mutate.ts";
import type { Party, Scene, Step } from "./scenes.ts";
import type { Tally } from "./tally.ts";
import type { Wire } from "./wires.ts";

/** A conversation that takes this long has hung, on however slow a machine. */
const HUNG_MS = 60_000;
/** The most mutants of one step that are tried in one conversation. */
const TRIES = 40;

export function encode(step: Step): Uint8Array {
  return step instanceof Uint8Array ? step : encodeControl(step);
}

/** Plays scenes on one kind of wire. */
export class Stage {
  readonly #dial: () => Wire | Promise<Wire>;
  readonly #tally: Tally;
  /** Each scene, as often as its weight says. */
  readonly #scenes: Scene[];
  readonly #steps: Step[];

  constructor(dial: () => Wire | Promise<Wire>, scenes: Scene[], tally: Tally) {
    [this.#dial, this.#tally] = [dial, tally];
    this.#scenes = scenes.flatMap((scene) => Array(scene.weight).fill(scene));
    this.#steps = scenes.flatMap(({ cast }) => cast("f".repeat(40)).flatMap(({ steps }) => steps));
  }

  /** Mutants prove little unless what they come from is valid. */
  async rehearse({ name, cast }: Scene): Promise<void> {
    const parties = cast(randomCredential()).filter(({ isStranger }) => !isStranger);
    const wires = await Promise.all(parties.map(this.#dial));
    const sent = parties.map(({ steps }) => steps.map(encode));
    const spoken = wires.map(async (wire, at) => {
      for (const message of sent[at]) await wire.send(message);
    });
    // A stream makes a moment of whichever cameras have come, so only its viewer is sure of one.
    const [{ steps }, wire] = [parties[0], wires[0]];
    const due = steps.filter((step) => "type" in step && step.type === "frames").length;
    const count = (type: string): number =>
      judge({ sent: sent[0], heard: wire.heard }).filter((said) => said === type).length;
    const deadline = performance.now() + HUNG_MS;
    while (count("accepted") === 0 || count("cost") < due) {
      assert(wire.isOpen && performance.now() < deadline, `The scene "${name}" is not valid.`);
      await sleep(5);
    }
    for (const wire of wires) wire.hangUp(true);
    await inTime(Promise.all(spoken));
  }

  /** Plays a scene in which one party goes wrong at one step, and then carries on. */
  async play(dice: Dice): Promise<void> {
    const parties = dice.pick(this.#scenes).cast(dice.bytes(20).toString("hex"));
    const [culprit, isClean] = [dice.pick(parties.filter((p) => !p.isStranger)), dice.oneIn(2)];
    const wires = await Promise.all(parties.map(this.#dial));
    const sent = parties.map((): Uint8Array[] => []);
    const spoken = Promise.all(
      parties.map((party, at) =>
        this.#speak(party, wires[at], sent[at], party === culprit ? dice : undefined),
      ),
    );
    // Cameras and viewers may wait for each other for ever, but must let go when told.
    await Promise.race([spoken, silence(wires)]);
    try {
      if (!sent.flat().some(joinsStream)) await inTime(spoken);
    } finally {
      for (const wire of wires) wire.hangUp(isClean);
    }
    await inTime(spoken);
    this.#tally.note("conversations");
    for (const [at, { isStranger }] of parties.entries()) {
      for (const what of judge({ sent: sent[at], heard: wires[at].heard, isStranger }))
        this.#tally.note(what);
    }
  }

  async #speak({ steps }: Party, wire: Wire, sent: Uint8Array[], dice?: Dice): Promise<void> {
    const send = (step: Step): Promise<boolean> => {
      sent.push(encode(step));
      return wire.send(sent[sent.length - 1]);
    };
    const wrongAt = dice?.below(steps.length);
    for (const [at, step] of steps.entries()) {
      if (!wire.isOpen) break;
      if (dice && at === wrongAt) await this.#stray(steps, at, wire, send, dice);
      else await send(step);
    }
    await wire.finish();
  }

  async #stray(
    steps: Step[],
    at: number,
    wire: Wire,
    send: (step: Step) => Promise<boolean>,
    dice: Dice,
  ): Promise<void> {
    const step = steps[at];
    this.#tally.inputs++;
    if (wire.misframe && dice.oneIn(50)) return wire.misframe(encode(step), dice);
    if (dice.oneIn(6)) {
      const [own, foreign] = [dice.pick(steps), dice.pick(this.#steps)];
      const disorder = dice.pick([[], [step, step], [own, step], [foreign, step], [step, foreign]]);
      for (const each of disorder) if (wire.isOpen) await send(each);
      return;
    }
    // One job can follow another. A socket does not tell in time whether it is still being read.
    const mayFollow = !wire.misframe && "type" in step && step.type === "job";
    for (let tries = 1; ; tries++) {
      const isUnparsed = await send(mutateMessage(step, dice));
      if (isUnparsed) this.#tally.note("unparsed");
      if (tries === TRIES || !wire.isOpen || !(isUnparsed || mayFollow)) return;
      this.#tally.inputs++;
    }
  }
}

function joinsStream(message: Uint8Array): boolean {
  return message.length < 20_000 && /"(watch|publish)"/.test(Buffer.from(message).toString());
}

/** Resolves when the server has said nothing for a few turns of the event loop. */
async function silence(wires: Wire[]): Promise<void> {
  const count = (): number => wires.reduce((sum, { heard }) => sum + heard.length, 0);
  for (let [quiet, before] = [0, 0]; quiet < 4; before = count()) {
    await sleep(5);
    quiet = count() === before ? quiet + 1 : 0;
  }
}

function inTime<T>(work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error("A conversation hung.")), HUNG_MS);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
