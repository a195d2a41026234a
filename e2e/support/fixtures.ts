import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { test as base, expect } from "@playwright/test";
import { App } from "./app.ts";

const COMMAND = fileURLToPath(new URL("../../dist/server/cli/main.js", import.meta.url));

/** Two tests run at once, and each further worker would load the keys again. */
const SERVE = ["serve", "--workers", "1"];

async function addressOf(child) {
  for await (const line of createInterface(child.stdout)) {
    const [url] = /http:\S+/.exec(line) ?? [];
    if (url) return url;
  }
  throw new Error("The server ended without printing its address.");
}

export const test = base.extend({
  /** The default engine is OpenFHE, which costs a test several times as much. */
  engine: ["native", { option: true }],
  token: [undefined, { option: true }],

  /** The built command, serving for one test. `start` brings it back at the same address. */
  async server({ engine, token }, use, testInfo) {
    const env = { ...process.env, VEILCAST_TOKEN: token };
    const options = ["--engine", engine];
    const server = {
      async start() {
        await server.exited;
        const port = server.url ? new URL(server.url).port : "0";
        server.process = spawn(process.execPath, [COMMAND, ...SERVE, ...options, "--port", port], {
          env,
          stdio: ["ignore", "pipe", "inherit"],
        });
        server.exited = once(server.process, "exit");
        server.url = await addressOf(server.process);
      },
    };
    try {
      await server.start();
      await use(server);
    } finally {
      server.process.kill("SIGTERM");
      // In case the test left it frozen.
      server.process.kill("SIGCONT");
      await server.exited;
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
