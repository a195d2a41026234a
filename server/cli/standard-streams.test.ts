import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { execa } from "execa";
import sharp from "sharp";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { openInputs } from "./inputs.ts";
import { MAIN, veilcast } from "./testing/command.ts";

const folder = mkdtempSync(join(tmpdir(), "veilcast-streams-"));
afterAll(() => rmSync(folder, { recursive: true }));
const options = { cwd: folder, env: { TMPDIR: folder } };
const HEADER = "YUV4MPEG2 W2 H1 F1:1 Cmono\n";

test("a Y4M stream is answered while it is still open", async () => {
  const command = execa(process.execPath, [MAIN, "run", "invert", "-", "-"], {
    ...options,
    encoding: "latin1",
  });
  command.stdin.write(`${HEADER}FRAME\nab`);
  await Promise.race([once(command.stdout, "data"), command]);
  command.stdin.end("FRAME\ncd");
  expect((await command).stdout).toBe(`${HEADER}FRAME\n\x9e\x9dFRAME\n\x9c\x9b`);
});

test("an image is known by its content, and comes out as PNG", async () => {
  const create = { width: 1, height: 1, channels: 3, background: "#c86432" } as const;
  const input = await sharp({ create }).webp({ lossless: true }).toBuffer();
  const { stdout } = await veilcast(["run", "invert", "-", "-"], {
    ...options,
    input,
    encoding: "buffer",
  });
  expect((await sharp(stdout).metadata()).format).toBe("png");
  expect([...(await sharp(stdout).raw().toBuffer())]).toEqual([55, 155, 205]);
  expect(readdirSync(folder)).toEqual([]);
});

test("a stream that breaks off leaves the old output", async () => {
  writeFileSync(join(folder, "kept.y4m"), "precious");
  const input = `${HEADER}FRAME\nabFRAME\nc`;
  expect(await veilcast(["run", "invert", "-", "kept.y4m"], { ...options, input })).toMatchObject({
    code: 1,
    stderr: "error: cannot read standard input: it is truncated in frame 2",
  });
  expect(readFileSync(join(folder, "kept.y4m"), "utf8")).toBe("precious");
});

test("a stream that outlasts another input is an error, and not a short output", async () => {
  writeFileSync(join(folder, "one.y4m"), `${HEADER}FRAME\nab`);
  const stream = Readable.from([Buffer.from(`${HEADER}FRAME\nabFRAME\ncd`)]);
  const stdin = vi.spyOn(process, "stdin", "get").mockReturnValue(stream as typeof process.stdin);
  onTestFinished(() => stdin.mockRestore());
  const inputs = await openInputs(["-", join(folder, "one.y4m")]);
  onTestFinished(inputs.close);
  await expect(Readable.from(inputs.moments()).toArray()).rejects.toThrow(
    "one.y4m has only 1 frame",
  );
});
