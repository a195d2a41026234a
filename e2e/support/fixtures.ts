import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { test as base, expect } from "@playwright/test";
import { App } from "./app.ts";

const COMMAND = fileURLToPath(new URL("../../dist/server/cli/main.js", import.meta.url));

/** Two tests run at once, and each further worker would load the keys again. */
const SERVE = ["serve", "--port", "0", "--workers", "1"];

async function addressOf(child) {
  for await (const line of createInterface(child.stdout)) {
    const [url] = /http:\S+/.exec(line) ?? [];
    if (url) return url;
  }
  throw new Error("The server ended without printing its address.");
}

export const test = base.extend({
  /** The built command, serving for one test. */
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads dependencies from this pattern.
  async server({}, use) {
    const child = spawn(process.execPath, [COMMAND, ...SERVE], {
      stdio: ["ignore", "pipe", "inherit"],
    });
    const exited = once(child, "exit");
    try {
      await use({ url: await addressOf(child), process: child });
    } finally {
      child.kill("SIGTERM");
      // In case the test left it frozen.
      child.kill("SIGCONT");
      await exited;
    }
  },

  /** The page, not yet opened. Any uncaught error in it fails the test. */
  async app({ server, page }, use) {
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    await use(new App(page, server.url));
    await page.close();
    expect(errors).toEqual([]);
  },
});
