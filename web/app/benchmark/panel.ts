import { findGpu } from "veilcast";
import { byId, setText } from "../view/dom.ts";
import { type Candidate, Card } from "./card.ts";
import { trial } from "./trial.ts";

/** The video, which must rest while a backend is timed. */
export interface Video {
  suspend(): void;
  resume(): void;
}

/** The benchmark tab. */
export class Panel {
  readonly #video: Video;
  readonly #cards: Card[];
  #running?: AbortController;

  static async open(video: Video): Promise<Panel> {
    const wasm: Candidate = { backend: "wasm", about: "Wasm SIMD on one core.", available: true };
    return new Panel([wasm, await webGpu()], video);
  }

  private constructor(candidates: Candidate[], video: Video) {
    this.#video = video;
    this.#cards = candidates.map(
      (candidate) => new Card(candidate, (card) => (this.#running ? this.stop() : this.#run(card))),
    );
    byId("benchmark-cards").replaceChildren(...this.#cards.map(({ element }) => element));
    byId("benchmark-copy").addEventListener("click", copy);
    this.#write();
  }

  stop(): void {
    this.#running?.abort();
  }

  async #run(card: Card): Promise<void> {
    this.#running = new AbortController();
    const { signal } = this.#running;
    this.#video.suspend();
    for (const each of this.#cards) each.follow(card);
    card.show({ frames: [] });
    try {
      for await (const findings of trial(location.href, card.candidate.backend, signal)) {
        card.show(findings);
      }
    } catch (error) {
      if (!signal.aborted) card.fail(error);
    }
    this.#running = undefined;
    for (const each of this.#cards) each.follow(undefined);
    this.#write();
    this.#video.resume();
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

async function copy(): Promise<void> {
  const text = byId("benchmark-text");
  try {
    await navigator.clipboard.writeText(text.textContent);
    setText("benchmark-copied", "Copied.");
  } catch {
    getSelection()?.selectAllChildren(text);
    setText("benchmark-copied", "The browser would not copy it. It is selected for you to copy.");
  }
}
