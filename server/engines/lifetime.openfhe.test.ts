import { readFile } from "node:fs/promises";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { execaNode } from "execa";
import { expect, onTestFinished, test } from "vitest";

const PARENT = fileURLToPath(new URL("testing/busy-parent.js", import.meta.url));

/** A process's time on the CPU, in hundredths of a second, or nothing once it has ended. */
async function ticksOf(pid) {
  const stat = await readFile(`/proc/${pid}/stat`, "utf8").catch(() => ") Z");
  const fields = stat.split(") ")[1].split(" ");
  return fields[0] === "Z" ? undefined : Number(fields[11]) + Number(fields[12]);
}

test.each(["openfhe", "native"])(
  "a worker of %s ignores Ctrl-C, and dies in mid-computation with a server that is killed",
  async (engine) => {
    // In a group of its own, as a terminal would put it.
    const options = { detached: true, reject: false, stderr: "inherit", nodeOptions: [] };
    const parent = execaNode(PARENT, [engine], options);
    onTestFinished(() => void parent.kill("SIGKILL"));
    const lines = createInterface(parent.stdout)[Symbol.asyncIterator]();
    const worker = Number((await lines.next()).value);
    process.kill(-parent.pid, "SIGINT");
    expect((await lines.next()).value).toBe("running");

    const before = await ticksOf(worker);
    await expect.poll(() => ticksOf(worker), { timeout: 60_000 }).toBeGreaterThan(before + 50);
    let last = await ticksOf(worker);
    parent.kill("SIGKILL");
    const atKill = last;
    const isGone = async () => {
      const ticks = await ticksOf(worker);
      last = ticks ?? last;
      return ticks === undefined;
    };
    await expect.poll(isGone, { timeout: 120_000 }).toBe(true);
    // The call would have taken many times as long.
    expect(last - atKill).toBeLessThan(200);
  },
);
