import { expect, onTestFinished, test } from "vitest";
import { connect, listEngines } from "../../web/sdk/index.ts";
import { createServer } from "../index.ts";
import { startServer } from "../testing/harness.ts";

const JOB = { pipeline: "edges", width: 8, height: 8 };

async function listening(options) {
  const app = await createServer({ logLevel: "silent", ...options });
  onTestFinished(() => app.close());
  return app.listen({ port: 0, host: "127.0.0.1" });
}

test("a server lists the engines that run here, slowest first, with its own choice", async () => {
  const engines = await listEngines(await listening({ engine: "native" }));
  expect(engines.slice(0, 2)).toMatchObject([
    { name: "openfhe", isDefault: false },
    { name: "native", isDefault: true, description: expect.stringMatching(/^Rust, with /) },
  ]);
});

test("an engine that it lacks is refused by name, before any key is made", async () => {
  await expect(connect(await listening(), { ...JOB, engine: "abacus" })).rejects.toMatchObject({
    code: "engine-failed",
    message: expect.stringMatching(
      /^This server has no engine "abacus". It offers openfhe, native/,
    ),
  });
  await expect(createServer({ engine: "abacus" })).rejects.toThrow(
    "Choose from openfhe, native, gpu",
  );
});

test("an engine of the operator's own is the only one", async () => {
  const { app, url } = await startServer();
  onTestFinished(() => app.close());
  expect(await listEngines(url)).toEqual([]);
  await expect(connect(url, { ...JOB, engine: "native" })).rejects.toThrow("It offers no choice.");
});
