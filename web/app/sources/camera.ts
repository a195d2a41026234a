import type { Source } from "./source.ts";
import { playVideo } from "./video.ts";

const EXPLANATIONS: Record<string, string> = {
  NotAllowedError:
    "Permission to use the camera was denied. Allow it in this site's settings, then try again.",
  NotFoundError: "No camera was found. Connect one, then try again.",
  NotReadableError: "The camera would not start. Another program may be using it.",
};

export async function openCamera(onBroken: (error: Error) => void): Promise<Source> {
  if (!navigator.mediaDevices) {
    throw new Error("Browsers offer the camera only to pages on HTTPS or on localhost.");
  }
  const onStopped = (): void =>
    onBroken(new Error("The camera stopped. It may have been unplugged or turned off."));
  try {
    const stream = await navigator.mediaDevices.getUserMedia({ video: { facingMode: "user" } });
    const tracks = stream.getTracks();
    for (const track of tracks) track.onended = onStopped;
    const release = (): void => {
      for (const track of tracks) track.stop();
    };
    return await playVideo("Camera", stream, release, onStopped);
  } catch (cause) {
    const explanation = cause instanceof Error ? EXPLANATIONS[cause.name] : undefined;
    throw new Error(explanation ?? "The camera could not be opened.", { cause });
  }
}
