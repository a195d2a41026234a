import { expect } from "@playwright/test";
import sharp from "sharp";
import { picture } from "../../../bench/pictures.ts";
import { applyBuiltIn, worstError } from "../../../bench/plain-filters.ts";

/** Has `npx veilcast run` filter a picture in the project, and checks every pixel. */
export async function expectRunWorks(project, pipeline, args, options) {
  const frame = picture("scene", 48, 32, 3);
  const { data, ...raw } = frame;
  await sharp(data, { raw }).toFile(project.path("in.png"));
  const command = ["veilcast", "run", pipeline, "in.png", "out.png", "--json", ...args];
  const { stdout, stderr } = await project.npx(command, options);
  const result = await sharp(project.path("out.png")).raw().toBuffer();
  expect(result).toHaveLength(data.length);
  expect(worstError(result, applyBuiltIn(pipeline, frame, []))).toBeLessThanOrEqual(1);
  return { ...JSON.parse(stdout), stderr };
}
