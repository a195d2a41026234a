import { frameOf } from "veilcast";
import { FRAME_RATE, type Source } from "./source.ts";

/** Plays a stream or an address out of sight. `release` runs on closing, or if it cannot play. */
export async function playVideo(
  name: string,
  media: MediaStream | string,
  release: () => void,
  onError: () => void,
): Promise<Source> {
  const video = document.createElement("video");
  video.muted = true;
  video.loop = true;
  video.playsInline = true;
  if (typeof media === "string") video.src = media;
  else video.srcObject = media;

  function close(): void {
    video.onerror = null;
    video.srcObject = null;
    video.removeAttribute("src");
    video.load();
    release();
  }

  try {
    await video.play();
    if (video.videoWidth === 0) throw new Error("The media has no picture.");
  } catch (error) {
    close();
    throw error;
  }
  video.onerror = onError;

  return {
    name,
    still: false,
    position: () => Math.floor(video.currentTime * FRAME_RATE),
    // While it loops back to the start, a video has a new time but no picture for it yet.
    capture: (shape) =>
      video.readyState < video.HAVE_CURRENT_DATA ? undefined : frameOf(video, shape),
    close,
  };
}
