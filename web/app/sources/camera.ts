import type { Source } from "./source.ts";
import { playVideo } from "./video.ts";

const EXPLANATIONS: Record<string, string> = {
  NotAllowedError:
    "Permission to use the camera was denied. Allow it in this site's settings, then try again.",
  NotFoundError: "No camera was found. Connect one, then try again.",
  NotReadableError: "The camera would not start. Another program may be using it.",
};

export const CAMERA_STOPPED = "The camera stopped. It may have been unplugged or turned off.";

/** Turns the camera on, or throws an error fit for users. */
export async function askForCamera(facingMode = "user"): Promise<MediaStreamTrack> {
  if (!navigator.mediaDevices) {
    throw new Error("Browsers offer the camera only to pages on HTTPS or on localhost.");
  }
  try {
    const stream = await navigator.mediaDevices.getUserMedia({ video: { facingMode } });
    return stream.getVideoTracks()[0];
  } catch (cause) {
    const explanation = cause instanceof Error ? EXPLANATIONS[cause.name] : undefined;
    throw new Error(explanation ?? "The camera could not be opened.", { cause });
  }
}

export async function openCamera(onBroken: (error: Error) => void): Promise<Source> {
  const track = await askForCamera();
  const onStopped = (): void => onBroken(new Error(CAMERA_STOPPED));
  track.onended = onStopped;
  return playVideo("Camera", new MediaStream([track]), () => track.stop(), onStopped);
}
