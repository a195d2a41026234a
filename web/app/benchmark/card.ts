import type { Backend } from "veilcast";
import { byId } from "../view/dom.ts";
import { messageOf } from "../view/notice.ts";
import { linesOf } from "./report.ts";
import type { Findings } from "./trial.ts";

/** A backend on this device. */
export interface Candidate {
  backend: Backend;
  /** What it runs on, or why it cannot run. */
  about: string;
  available: boolean;
}

/** One backend's button and figures. */
export class Card {
  readonly candidate: Candidate;
  readonly element: HTMLElement;
  #lines: [string, string][] = [];

  constructor(candidate: Candidate, onPress: (card: Card) => void) {
    const { content } = byId<HTMLTemplateElement>("benchmark-card");
    this.candidate = candidate;
    this.element = content.children[0].cloneNode(true) as HTMLElement;
    this.element.ariaLabel = candidate.backend;
    this.#part("h2").textContent = candidate.backend;
    this.#part(".about").textContent = candidate.about;
    this.#part("button").addEventListener("click", () => onPress(this));
    this.#part("dl").hidden = !candidate.available;
    this.show({ frames: [] });
    this.follow(undefined);
  }

  get text(): string {
    const { backend, about, available } = this.candidate;
    const lines = available ? this.#lines.map((line) => `  ${line.join(": ")}`) : [];
    const failure = this.#part("[role=alert]").textContent;
    return [`${backend}: ${about}`, ...lines, ...(failure ? [`  ${failure}`] : [])].join("\n");
  }

  show(findings: Findings): void {
    this.#lines = linesOf(findings);
    const cells = this.#lines.flatMap((line) =>
      ["dt", "dd"].map((tag, at) =>
        Object.assign(document.createElement(tag), { textContent: line[at] }),
      ),
    );
    this.#part("dl").replaceChildren(...cells);
    this.#part("[role=alert]").textContent = "";
  }

  fail(error: unknown): void {
    this.#part("[role=alert]").textContent = `Timing stopped. ${messageOf(error)}`;
  }

  /** Only one backend runs at a time, or each would slow the other. */
  follow(running: Card | undefined): void {
    const button = this.#part<HTMLButtonElement>("button");
    button.textContent = running === this ? "Stop" : "Run";
    button.disabled = running ? running !== this : !this.candidate.available;
    this.#part("progress").hidden = running !== this;
  }

  #part<T extends HTMLElement>(selector: string): T {
    return this.element.querySelector(selector) as T;
  }
}
