import { frameOf } from "veilcast";
import type { Source } from "./source.ts";
import { playVideo } from "./video.ts";

/** Opens an image or a video. Names and declared types are often wrong, so it tries both. */
export async function openFile(file: File, onBroken: (error: Error) => void): Promise<Source> {
  try {
    return await openImage(file).catch(() => openVideo(file, onBroken));
  } catch (cause) {
    throw new Error(
      `This browser cannot decode “${file.name}” as an image or a video. Try PNG, JPEG, WebP, MP4 or WebM.`,
      { cause },
    );
  }
}

async function openImage(file: File): Promise<Source> {
  const bitmap = await createImageBitmap(file);
  return {
    name: file.name,
    still: true,
    position: () => 0,
    capture: (shape) => frameOf(bitmap, shape),
    close: () => bitmap.close(),
  };
}

function openVideo(file: File, onBroken: (error: Error) => void): Promise<Source> {
  const address = URL.createObjectURL(file);
  return playVideo(
    file.name,
    address,
    () => URL.revokeObjectURL(address),
    () => onBroken(new Error(`“${file.name}” stopped playing. It may be damaged.`)),
  );
}
