import { afterAll, afterEach, expect, test, vi } from "vitest";
import * as platform from "#platform";
import { picture } from "../../../bench/pictures.ts";
import { connectForTest, startServer } from "../../../server/testing/harness.ts";
import { expectPromiseKept } from "../../../server/testing/promises.ts";
import { WORTH_A_LOOK } from "./accelerator.ts";
import * as device from "./device.ts";
import * as measure from "./measure.ts";

const { app, url } = await startServer();
afterAll(() => app.close());
afterEach(() => vi.restoreAllMocks());

const live = { pipeline: "invert", lane: "live" };
const [small, large] = [picture("scene", 64, 64), picture("scene", 512, 512)];

/** An adapter whose device does no work, and a clock on which every step takes long. */
function standIn({ software = false, breakEven = 4 }) {
  const gpu = { device: { free: vi.fn() }, kernels: { maxCoefficients: () => 2 ** 23 } };
  const open = vi.fn(async () => gpu);
  let now = 0;
  vi.spyOn(performance, "now").mockImplementation(() => (now += WORTH_A_LOOK.ms));
  vi.spyOn(platform, "mayHaveGpu").mockReturnValue(true);
  vi.spyOn(measure, "measureBreakEven").mockResolvedValue(breakEven);
  return { gpu, open, find: vi.spyOn(device, "findAdapter").mockResolvedValue({ software, open }) };
}

test("webgpu with no adapter is an error that says why", async () => {
  vi.spyOn(platform, "webGpu").mockResolvedValue({ gpu: { requestAdapter: async () => null } });
  await expect(connectForTest(url, { ...live, backend: "webgpu" })).rejects.toMatchObject({
    code: "no-gpu",
    message: "The webgpu backend needs WebGPU: there is no adapter",
  });
});

test("auto looks for no GPU for small jobs or before a first frame, and wasm never does", async () => {
  const { find } = standIn({});
  await expectPromiseKept(await connectForTest(url, live), "invert", Array(5).fill(small), live);
  await connectForTest(url, { ...live, width: 512, height: 512 });
  const veil = await connectForTest(url, { ...live, backend: "wasm" });
  await expectPromiseKept(veil, "invert", [large, large], live);
  expect(find).not.toHaveBeenCalled();
});

test("auto does not open a software adapter", async () => {
  const { find, open } = standIn({ software: true });
  const veil = await connectForTest(url, live);
  await expectPromiseKept(veil, "invert", [large, large], live);
  expect([find.mock.calls.length, open.mock.calls.length, veil.info.backend]).toEqual([
    1,
    0,
    "wasm",
  ]);
});

test("auto lets go of a GPU that is slower", async () => {
  const { gpu } = standIn({ breakEven: Number.POSITIVE_INFINITY });
  const veil = await connectForTest(url, live);
  await expectPromiseKept(veil, "invert", [large], live);
  await vi.waitFor(() => expect(gpu.device.free).toHaveBeenCalledOnce());
  expect(veil.info.backend).toBe("wasm");
});

test("auto takes a quicker GPU for large batches alone, and drops it when it fails", async () => {
  const { gpu } = standIn({});
  const veil = await connectForTest(url, live);
  await expectPromiseKept(veil, "invert", [large], live);
  await vi.waitFor(() => expect(veil.info.backend).toBe("webgpu"));
  await expectPromiseKept(veil, "invert", [small], live);
  expect([veil.info.backend, gpu.device.free.mock.calls.length]).toEqual(["wasm", 0]);
  await expectPromiseKept(veil, "invert", [large], live);
  expect([veil.info.backend, gpu.device.free.mock.calls.length]).toEqual(["wasm", 1]);
});

test.each([
  [{ wasm: 0.25, one: 2, many: 2 }, 10],
  [{ wasm: 0.5, one: 1.1, many: 2.6 }, 4],
  [{ wasm: 5, one: 1, many: 0.9 }, 1],
  [{ wasm: 0.25, one: 1, many: 4.6 }, Number.POSITIVE_INFINITY],
])("the break-even of %o is %d", (timings, expected) => {
  expect(measure.breakEven(timings)).toBe(expected);
});
