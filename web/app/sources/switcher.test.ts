import { setImmediate as settle } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { SourceSwitcher } from "./switcher.ts";

const source = () => ({ close: vi.fn() });

test("choosing another source releases the camera", async () => {
  const switcher = new SourceSwitcher(() => {});
  const camera = source();
  await switcher.choose("camera", async () => camera);
  await switcher.choose("sample", async () => source());
  expect(camera.close).toHaveBeenCalledOnce();
});

test("a camera allowed after the user has moved on is released unused", async () => {
  const switcher = new SourceSwitcher(() => {});
  const [camera, sample] = [source(), source()];
  await Promise.all([
    switcher.choose("camera", () => settle(camera)),
    switcher.choose("sample", async () => sample),
  ]);
  expect(camera.close).toHaveBeenCalledOnce();
  expect(switcher.source).toBe(sample);
});

test("a source that breaks is released and reported once", async () => {
  const statuses = [];
  const switcher = new SourceSwitcher((state) => statuses.push(state.status));
  const camera = source();
  const open = vi.fn(async () => camera);
  await switcher.choose("camera", open);
  const [onBroken] = open.mock.calls[0];
  onBroken(new Error("Unplugged"));
  onBroken(new Error("Unplugged"));
  expect(statuses).toEqual(["opening", "open", "failed"]);
  expect(camera.close).toHaveBeenCalledOnce();
});
