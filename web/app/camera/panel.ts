import { draw, type Frame, framesOf, publish, readLink } from "veilcast";
import { linkThrough } from "../address.ts";
import { server } from "../server.ts";
import { FRAME_SIZES } from "../settings.ts";
import { askForCamera, CAMERA_STOPPED } from "../sources/camera.ts";
import { byId, setText } from "../view/dom.ts";
import { codeOf, failureNotice, showRetry } from "../view/failure.ts";
import { formatCount } from "../view/format.ts";
import { clearNotice, messageOf, type Notice, showNotice } from "../view/notice.ts";
import { offerSizes } from "../view/sizes.ts";
import { WIRE_INTERVAL_MS, WirePane } from "../view/wire.ts";

const STATES = {
  idle: "The camera is off",
  opening: "Waiting for the camera",
  waiting: "Waiting for the viewer",
  streaming: "Sending",
  reconnecting: "Reconnecting",
};

/** Offers to be the camera that the address's fragment names. */
export function openCameraPanel(): void {
  // Rebuilt, so that it names the server that the page shows and holds a token for.
  const link = linkThrough(location.href, server.url, location.hash);
  byId("camera-panel").hidden = false;
  try {
    const { stream, fingerprint } = readLink(link);
    setText("camera-stream", stream);
    setText("camera-fingerprint", fingerprint);
    new CameraPanel(link);
  } catch (error) {
    byId("camera-offer").hidden = true;
    showNotice("camera", { title: "This link is damaged.", message: messageOf(error) });
  }
}

/** Nothing is captured or connected until the user starts it. */
class CameraPanel {
  readonly #link: string;
  readonly #size = byId<HTMLSelectElement>("camera-size");
  readonly #facing = byId<HTMLSelectElement>("camera-facing");
  readonly #canvas = byId<HTMLCanvasElement>("camera-sent");
  readonly #wire = new WirePane("camera-wire");
  #sending?: AbortController;
  #frames = 0;

  constructor(link: string) {
    this.#link = link;
    offerSizes(this.#size);
    byId("camera-form").addEventListener("submit", (event) => {
      event.preventDefault();
      if (this.#sending) this.#stop();
      else this.#start();
    });
    setInterval(() => this.#wire.paint(), WIRE_INTERVAL_MS);
  }

  readonly #start = (): void => {
    this.#stop();
    this.#sending = new AbortController();
    const { signal } = this.#sending;
    this.#show("opening");
    this.#send(signal).catch((error) => {
      if (signal.aborted) return;
      this.#stop();
      showNotice("camera", this.#explain(error));
    });
  };

  #stop(): void {
    this.#sending?.abort();
    this.#sending = undefined;
    this.#canvas.width = 0;
    clearNotice("camera");
    this.#show("idle");
  }

  async #send(signal: AbortSignal): Promise<void> {
    const track = await askForCamera(this.#facing.value);
    signal.addEventListener("abort", () => track.stop());
    if (signal.aborted) return track.stop();
    this.#show("waiting");
    const shape = { ...FRAME_SIZES[this.#size.selectedIndex], channels: 3 };
    byId("camera-stage").style.setProperty("--aspect", `${shape.width} / ${shape.height}`);
    const camera = await publish(this.#link, {
      ...shape,
      token: server.token,
      signal,
      onCiphertext: (message) => this.#wire.record(message),
      onReconnect: (retry) => this.#showRetry(retry !== undefined),
    });
    this.#show("streaming");
    await camera.stream(this.#shown(framesOf(track, shape, { signal })));
    throw new Error(CAMERA_STOPPED);
  }

  async *#shown(frames: AsyncIterable<Frame>): AsyncGenerator<Frame> {
    for await (const frame of frames) {
      draw(frame, this.#canvas);
      setText("camera-count", formatCount(++this.#frames, "frame"));
      yield frame;
    }
  }

  #explain(error: unknown): Notice {
    const code = codeOf(error);
    if (code === "wrong-key") {
      const message =
        "The public key that came from the server does not match this link's fingerprint, so nothing was encrypted under it. The server may be trying to see your picture. Ask for a new link.";
      return { code, title: "Wrong key.", message };
    }
    if (code) return failureNotice("Sending has stopped.", error, this.#start);
    const actions = { "Try again": this.#start };
    return { title: "No camera picture.", message: messageOf(error), actions };
  }

  #showRetry(isReconnecting: boolean): void {
    showRetry("camera", isReconnecting, this.#start);
    this.#show(isReconnecting ? "reconnecting" : "streaming");
  }

  #show(state: keyof typeof STATES): void {
    byId("camera-status").dataset.state = state;
    setText("camera-status", STATES[state]);
    setText("camera-empty", STATES[state]);
    setText("camera-start", state === "idle" ? "Start the camera" : "Stop the camera");
    byId("camera-empty").hidden = state === "streaming";
    for (const picker of [this.#size, this.#facing]) picker.disabled = state !== "idle";
  }
}
