import { VeilcastError } from "../errors.ts";
import { checkShape, type Shape } from "../protocol/limits.ts";
import type { Frame } from "../types.ts";
import { is, isLive, type Live } from "./kinds.ts";
import { frameOf } from "./picture.ts";

/** A track that is stopped says nothing, so it is looked at this often. */
const CHECK_MS = 250;

/**
 * A source's frames until it ends. Each is the newest when it is asked for, so a slow reader skips
 * some and no queue builds. The source stays the caller's to play, pause and stop.
 */
export async function* framesOf(
  live: Live,
  shape: Shape,
  { signal }: { signal?: AbortSignal } = {},
): AsyncGenerator<Frame> {
  checkShape(shape);
  signal?.throwIfAborted();
  const track = is(live, "HTMLVideoElement") ? undefined : videoTrackOf(live);
  const video = track ? playUnseen(track) : (live as HTMLVideoElement);
  const watcher = new Watcher(video);
  // At once, since a reader that has gone away never resumes this function.
  const release = (): void => {
    watcher.stop();
    if (track) video.srcObject = null;
    signal?.removeEventListener("abort", release);
  };
  signal?.addEventListener("abort", release);
  try {
    while (true) {
      signal?.throwIfAborted();
      if (video.error) {
        throw new VeilcastError("bad-frame", `The video cannot play: ${video.error.message}`);
      }
      if (hasStopped(video.srcObject)) return;
      if (watcher.takeNews()) yield frameOf(video, shape);
      else if (watcher.hasEnded) return;
      else await watcher.change();
    }
  } finally {
    release();
  }
}

function videoTrackOf(live: MediaStream | MediaStreamTrack): MediaStreamTrack {
  const track = is(live, "MediaStream") ? live.getVideoTracks().at(0) : live;
  if (isLive(track) && track.kind === "video") return track;
  throw new VeilcastError("bad-argument", "The source has no video track.");
}

function hasStopped(source: MediaProvider | null): boolean {
  if (!is(source, "MediaStream")) return false;
  const tracks = source.getVideoTracks();
  return tracks.length > 0 && tracks.every(({ readyState }) => readyState === "ended");
}

function playUnseen(track: MediaStreamTrack): HTMLVideoElement {
  if (!globalThis.document) {
    throw new VeilcastError("bad-argument", "A track can be read only in a page, not a worker.");
  }
  const video = document.createElement("video");
  Object.assign(video, { muted: true, playsInline: true, srcObject: new MediaStream([track]) });
  // It rejects if the video is released first. A failure to play shows in `video.error`.
  video.play().catch(() => {});
  return video;
}

/** Knows whether a video shows a frame that has not been taken. */
class Watcher {
  readonly #video: HTMLVideoElement;
  readonly #listening = new AbortController();
  readonly #timer = setInterval(() => this.#wake(), CHECK_MS);
  #callback = 0;
  #hasNews: boolean;
  #wasEmptied = false;
  #wake = (): void => {};

  constructor(video: HTMLVideoElement) {
    this.#video = video;
    this.#hasNews = video.readyState >= video.HAVE_CURRENT_DATA;
    const on = (type: string, note?: () => void): void => {
      const listener = (): void => {
        note?.();
        this.#wake();
      };
      video.addEventListener(type, listener, { signal: this.#listening.signal });
    };
    for (const type of ["ended", "error", "canplay"]) on(type);
    on("emptied", () => {
      this.#wasEmptied = video.networkState === video.NETWORK_EMPTY;
    });
    // A hidden tab gets no frame callbacks, but still hears this a few times a second.
    on("timeupdate", () => {
      this.#hasNews ||= video.ownerDocument.hidden;
    });
    this.#awaitFrame();
  }

  get hasEnded(): boolean {
    return this.#video.ended || this.#wasEmptied;
  }

  /** While a video seeks, as it does to loop, it has no frame to read. */
  takeNews(): boolean {
    if (!this.#hasNews || this.#video.readyState < this.#video.HAVE_CURRENT_DATA) return false;
    this.#hasNews = false;
    return true;
  }

  change(): Promise<void> {
    return new Promise((resolve) => {
      this.#wake = resolve;
    });
  }

  stop(): void {
    this.#video.cancelVideoFrameCallback(this.#callback);
    clearInterval(this.#timer);
    this.#listening.abort();
    this.#wake();
  }

  #awaitFrame(): void {
    this.#callback = this.#video.requestVideoFrameCallback(() => {
      this.#hasNews = true;
      this.#awaitFrame();
      this.#wake();
    });
  }
}
