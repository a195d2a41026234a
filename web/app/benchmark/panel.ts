import { findGpu } from "veilcast";
import { server } from "../server.ts";
import { copyText } from "../view/copy.ts";
import { byId, setText } from "../view/dom.ts";
import { type Candidate, Card } from "./card.ts";
import { trial } from "./trial.ts";

/** The benchmark tab. */
export class Panel {
  readonly #cards: Card[];
  #running?: AbortController;

  static async open(): Promise<Panel> {
    const wasm: Candidate = { backend: "wasm", about: "Wasm SIMD on one core.", available: true };
    return new Panel([wasm, await webGpu()]);
  }

  private constructor(candidates: Candidate[]) {
    this.#cards = candidates.map(
      (candidate) =>
        new Card(candidate, (card) => (this.#running ? this.leave() : this.#run(card))),
    );
    byId("benchmark-cards").replaceChildren(...this.#cards.map(({ element }) => element));
    byId("benchmark-copy").addEventListener("click", () =>
      copyText("benchmark-text", "benchmark-copied"),
    );
    this.#write();
  }

  leave(): void {
    this.#running?.abort();
  }

  async #run(card: Card): Promise<void> {
    this.#running = new AbortController();
    const { signal } = this.#running;
    for (const each of this.#cards) each.follow(card);
    card.show({ frames: [] });
    try {
      for await (const findings of trial(server, card.candidate.backend, signal)) {
        card.show(findings);
      }
    } catch (error) {
      if (!signal.aborted) card.fail(error);
    }
    this.#running = undefined;
    for (const each of this.#cards) each.follow(undefined);
    this.#write();
  }

  #write(): void {
    const device = `Veilcast on ${navigator.userAgent}, ${navigator.hardwareConcurrency} threads`;
    setText("benchmark-text", [device, ...this.#cards.map(({ text }) => text)].join("\n\n"));
    setText("benchmark-copied", "");
  }
}

async function webGpu(): Promise<Candidate> {
  const backend = "webgpu";
  const adapter = await findGpu().catch((error: Error) => error);
  if (adapter instanceof Error) {
    return { backend, about: `${adapter.message}.`, available: false };
  }
  const about = adapter.software
    ? `A software adapter (${adapter.name}), not a GPU. It uses the processor, and can take minutes.`
    : `GPU: ${adapter.name}.`;
  return { backend, about, available: true };
}
