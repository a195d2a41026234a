import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { openfhePython } from "./python.ts";

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});

test("a platform that OpenFHE has no wheel for is named in the error", async () => {
  vi.spyOn(process, "arch", "get").mockReturnValue("arm64");
  await expect(openfhePython()).rejects.toThrow(/needs Linux on x86-64.*arm64/);
});

test("a machine with no usable Python is told what to install", async () => {
  const empty = await mkdtemp(join(tmpdir(), "veilcast-"));
  onTestFinished(() => rm(empty, { recursive: true }));
  vi.stubEnv("XDG_CACHE_HOME", empty);
  vi.stubEnv("PATH", empty);
  vi.spyOn(process.stderr, "write").mockReturnValue(true);
  await expect(openfhePython()).rejects.toThrow("apt install python3-venv");
});
