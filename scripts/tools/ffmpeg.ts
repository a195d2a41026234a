import { join } from "node:path";
import { condaInstall } from "../../server/toolchain/conda.ts";
import { installOnce } from "../../server/toolchain/install-once.ts";
import type { Environment } from "../run.ts";
import { pathWith } from "./path.ts";

const FFMPEG = "9.0.2";
// The other build has no H.264 encoder that keeps every chroma layout.
const SPECS = [`ffmpeg ==${FFMPEG} gpl_*`];

/** An environment with the pinned `ffmpeg` and `ffprobe`. */
export async function ffmpegEnvironment(): Promise<Environment> {
  const folder = await installOnce({
    name: "ffmpeg",
    label: `ffmpeg ${FFMPEG}`,
    pins: SPECS,
    install: (folder) => condaInstall(folder, SPECS),
  });
  return { PATH: pathWith([join(folder, "bin")]) };
}
