import { type PipelineInfo, type Progress, watch } from "veilcast";
import type { KeyHolder } from "../key/holder.ts";
import { server } from "../server.ts";
import { readStart } from "../settings.ts";
import { copyText } from "../view/copy.ts";
import { byId, setText } from "../view/dom.ts";
import { failureNotice, showRetry } from "../view/failure.ts";
import { clearNotice, showNotice } from "../view/notice.ts";
import { showResult } from "../view/result.ts";
import { showInvitation } from "./invitation.ts";

const STATES = {
  idle: "Not watching",
  connecting: "Connecting",
  keying: "Sending the boot lane's keys",
  waiting: "Waiting for a camera",
  streaming: "Watching",
  reconnecting: "Reconnecting",
};

/** The Watch tab: a named stream's result, and the link for its cameras. It goes on while hidden. */
export class WatchPanel {
  readonly #keys: KeyHolder;
  readonly #stream = byId<HTMLInputElement>("watch-stream");
  readonly #picker = byId<HTMLSelectElement>("watch-pipeline");
  readonly #settings = readStart(location.search).settings;
  #pipelines: PipelineInfo[] = [];
  #watching?: AbortController;
  #frames = 0;

  constructor(keys: KeyHolder) {
    this.#keys = keys;
    byId("watch-form").addEventListener("submit", (event) => {
      event.preventDefault();
      if (this.#watching) this.#stop();
      else this.#start();
    });
    this.#picker.addEventListener("change", () => {
      this.#describe();
      if (this.#watching) this.#start();
    });
    keys.addEventListener("key", () => this.#watching && this.#start());
    byId("watch-copy").addEventListener("click", () => copyText("watch-link", "watch-copied"));
  }

  enter(): void {
    if (this.#pipelines.length > 0) return;
    clearNotice("watch");
    this.#offerPipelines().catch((error) => this.#explain(error, () => this.enter()));
  }

  async #offerPipelines(): Promise<void> {
    this.#pipelines = await server.pipelines();
    const isWanted = (name: string): boolean => name === this.#settings.pipeline;
    this.#picker.replaceChildren(
      ...this.#pipelines.map(({ name }) => new Option(name, name, false, isWanted(name))),
    );
    this.#describe();
  }

  #describe(): void {
    setText("watch-description", this.#pipelines[this.#picker.selectedIndex]?.description ?? "");
  }

  readonly #start = (): void => {
    this.#watching?.abort();
    this.#watching = new AbortController();
    const { signal } = this.#watching;
    clearNotice("watch");
    this.#show("connecting");
    this.#watch(signal).catch((error) => {
      if (signal.aborted) return;
      this.#stop();
      this.#explain(error, this.#start);
    });
  };

  #stop(): void {
    this.#watching?.abort();
    this.#watching = undefined;
    clearNotice("watch");
    showInvitation(undefined);
    this.#show("idle");
  }

  /** A viewer ends with its last camera, but the page waits for the next. */
  async #watch(signal: AbortSignal): Promise<void> {
    const key = await this.#keys.need();
    const { lane, engine } = this.#settings;
    while (!signal.aborted) {
      const viewer = await watch(server.url, {
        stream: this.#stream.value,
        pipeline: this.#picker.value,
        key,
        lane,
        engine,
        token: server.token,
        signal,
        onProgress: (progress) => this.#showProgress(progress),
        onReconnect: (retry) => this.#showRetry(retry !== undefined),
      });
      showInvitation(viewer.link);
      this.#show("waiting");
      for await (const result of viewer) {
        if (viewer.info) showResult("watched", result, viewer.info);
        byId("watched").dataset.frames = String(++this.#frames);
        this.#show("streaming");
      }
      await viewer.close();
    }
  }

  #showProgress({ stage, done, total }: Progress): void {
    if (stage === "upload") this.#show(done < total ? "keying" : "waiting");
  }

  #showRetry(isReconnecting: boolean): void {
    showRetry("watch", isReconnecting, this.#start);
    this.#show(isReconnecting ? "reconnecting" : "waiting");
  }

  #explain(error: unknown, retry: () => void): void {
    showNotice("watch", failureNotice("The stream cannot be watched.", error, retry));
  }

  #show(state: keyof typeof STATES): void {
    if (byId("watch-status").dataset.state === state) return;
    byId("watch-status").dataset.state = state;
    setText("watch-status", STATES[state]);
    setText("watched-empty", STATES[state]);
    setText("watch-start", state === "idle" ? "Watch" : "Stop");
    byId("watched-empty").hidden = state === "streaming";
    this.#stream.readOnly = state !== "idle";
  }
}
