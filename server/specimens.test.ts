import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { picture } from "../bench/pictures.ts";
import { connect } from "../web/sdk/index.ts";
import { pipeline } from "./index.ts";
import { connectForTest, startServer } from "./testing/harness.ts";
import { useKnownKey } from "./testing/known-key.ts";
import { expectAgreement, expectPromiseKept } from "./testing/promises.ts";
import { SPECIMENS, specimenPipelines } from "./testing/specimens.ts";

const DECISIONS = {
  argmax: (frame) => frame.argmax().times(100),
  threshold: (frame) => frame.threshold(127.5).times(255),
  "max of channels": (frame) => frame.max(),
  "threshold of a number": (frame) => frame.mean().threshold(10),
};

useKnownKey();
const { app, url } = await startServer({
  pipelines: [
    ...specimenPipelines,
    ...Object.entries(DECISIONS).map(([name, define]) => pipeline(name, define)),
  ],
});
const veil = await connect(url, { pipeline: "identity", width: 1, height: 1 });
afterAll(async () => {
  await veil.close();
  await app.close();
});

// Keys for deep take long to make, so only OpenFHE runs it.
test.each(specimenPipelines.filter(({ preset }) => preset === "video").map(({ name }) => name))(
  "%s agrees with a plain evaluation",
  async (name) => {
    const { define, inputs, options } = SPECIMENS[name];
    await expectAgreement(veil, { pipeline: name, range: options?.range }, define, inputs);
  },
);

test.each(Object.keys(DECISIONS))("%s is exact on whole numbers, ties too", async (name) => {
  const frames = ["noise", "speckle"].map((kind) => picture(kind, 100, 90, 3));
  await expectAgreement(veil, { pipeline: name }, DECISIONS[name], frames);
});

test("a client-aided pipeline waits for the client's consent", async () => {
  const job = { pipeline: "a client-aided step", width: 8, height: 8 };
  await expect(veil.configure(job)).rejects.toMatchObject({ code: "needs-client-aid" });
  await expectPromiseKept(veil, "identity", [picture("noise", 8, 8)], {});
});

test("a real value outside the declared range is refused, not wrapped", async () => {
  await veil.configure({ pipeline: "real values", width: 2, height: 1, range: [-1, 1] });
  const frame = (value) => ({ width: 2, height: 1, channels: 1, data: Float64Array.of(0, value) });
  for (const value of [1.01, Number.NaN])
    await expect(veil.process(frame(value))).rejects.toMatchObject({ code: "bad-frame" });
  expect((await veil.process(frame(1))).values[1]).toBeCloseTo(0.5, 1);
});

test("a pipeline of two inputs refuses one frame, or frames of two shapes", async () => {
  await veil.configure({ pipeline: "two inputs", width: 8, height: 8 });
  const frame = picture("noise", 8, 8);
  for (const input of [frame, [frame, picture("noise", 8, 9)]])
    await expect(veil.process(input)).rejects.toMatchObject({ code: "bad-frame" });
});

test("the live lane needs neither keys nor an engine", async () => {
  const engine = vi.fn();
  const server = await startServer({ engine });
  const live = await connectForTest(server.url, { lane: undefined });
  await expectPromiseKept(live, "blur", [picture("scene", 640, 480)], {});
  expect(live.info).toMatchObject({ lane: "live", keyBytes: 0 });
  expect(engine).not.toHaveBeenCalled();
  await live.close();
  await server.app.close();
});

test("live frames overtake keys that go in the background, which a later job then uses", async () => {
  // The other server holds this key's already.
  const other = await startServer();
  onTestFinished(() => other.app.close());
  const live = await connectForTest(other.url, { lane: "live" });
  const sent = vi.fn();
  const keys = live.sendKeys().then(sent);
  await expectPromiseKept(live, "blur", [picture("scene", 64, 48)], {});
  expect(sent).not.toHaveBeenCalled();
  await keys;
  const { keyBytes } = live.info;
  expect(keyBytes).toBeGreaterThan(0);
  await expectPromiseKept(live, "edges", [picture("scene", 64, 48)]);
  expect(live.info.keyBytes).toBe(keyBytes);
});
