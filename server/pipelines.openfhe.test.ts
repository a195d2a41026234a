import { afterAll, expect, test, vi } from "vitest";
import { picture } from "../bench/pictures.ts";
import { plainFilters } from "../bench/plain-filters.ts";
import { connect } from "../web/sdk/index.ts";
import { startEngine } from "./engines/index.ts";
import { loadScheme } from "./scheme.ts";
import { connectForTest, startServer } from "./testing/harness.ts";
import { expectPromiseKept, patchwork } from "./testing/promises.ts";

const { app, url, engine } = await startServer({
  engine: await startEngine("openfhe", await loadScheme(), 2),
});
const veil = await connect(url, { pipeline: "identity", width: 1, height: 1, lane: "boot" });
afterAll(async () => {
  await veil.close();
  await app.close();
});

test.each(Object.keys(plainFilters))("%s keeps its promise on OpenFHE", async (name) => {
  const kinds = ["scene", "black", "white", "checkerboard"];
  await expectPromiseKept(
    veil,
    name,
    kinds.map((kind) => picture(kind, 252, 124)),
  );
  await expectPromiseKept(veil, name, [picture("white", 1, 1), picture("noise", 1, 1, 3)]);
  await expectPromiseKept(veil, name, [patchwork(271, 131, 3)]);
  expect(veil.info).toMatchObject({ engine: "openfhe", ciphertexts: 4 });
});

test("a worker that dies fails its frame clearly, and the server goes on", async () => {
  const frame = picture("scene", 8, 8);
  const [onProgress, onError] = [vi.fn(), vi.fn()];
  const victim = await connectForTest(url, { onProgress, onError });
  const doomed = victim.process(frame);
  await vi.waitFor(() => expect(onProgress.mock.lastCall[0].stage).toBe("frame"), 60_000);
  for (const pid of engine.pids) process.kill(pid, "SIGKILL");
  await expect(doomed).rejects.toMatchObject({
    code: "engine-failed",
    message: "The server's worker died (SIGKILL).",
  });
  expect(onError).toHaveBeenCalledOnce();
  await expectPromiseKept(veil, "identity", [frame]);
});
