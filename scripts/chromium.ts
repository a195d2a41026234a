import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { chromium, type LaunchOptions } from "@playwright/test";
import { execa } from "execa";
import which from "which";
import { announce } from "../server/toolchain/announce.ts";

const PROGRAMS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

/** Stops Chromium from calling home, which is slow and noisy on a closed network. */
const QUIET_NETWORK = [
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/** How to launch Chromium for tests and benchmarks. Installs one if the machine has none. */
export async function chromiumLaunchOptions(args: readonly string[] = []): Promise<LaunchOptions> {
  const executablePath = findChromium() ?? (await installChromium());
  return { executablePath, args: [...QUIET_NETWORK, ...args] };
}

function findChromium(): string | undefined {
  const chosen = process.env.VEILCAST_CHROMIUM;
  if (chosen) {
    const path = which.sync(chosen, { nothrow: true });
    if (path === null) throw new Error(`VEILCAST_CHROMIUM is ${chosen}, which is not a program.`);
    return path;
  }
  const onPath = PROGRAMS.map((program) => which.sync(program, { nothrow: true }));
  return [...onPath, chromium.executablePath()]
    .filter((path) => path !== null)
    .find((path) => existsSync(path));
}

async function installChromium(): Promise<string> {
  const advice = "Install Chromium, or set VEILCAST_CHROMIUM to its path.";
  try {
    await ((await canInstallFromDebian()) ? installFromDebian() : downloadWithPlaywright());
  } catch (cause) {
    throw new Error(`Could not install Chromium. ${advice}`, { cause });
  }
  const path = findChromium();
  if (path === undefined) throw new Error(`Could not find the new Chromium. ${advice}`);
  return path;
}

/** Ubuntu has apt too, but its Chromium is a snap, which does not run in containers. */
async function canInstallFromDebian(): Promise<boolean> {
  if (process.getuid?.() !== 0) return false;
  const { failed } = await execa("grep", ["-qx", "ID=debian", "/etc/os-release"], {
    reject: false,
  });
  return !failed;
}

async function installFromDebian(): Promise<void> {
  announce("installing Debian's chromium with apt");
  const apt = execa({ env: { DEBIAN_FRONTEND: "noninteractive" }, stderr: "inherit" });
  await apt("apt-get", ["update"]);
  await apt("apt-get", ["install", "--yes", "--no-install-recommends", "chromium"]);
}

async function downloadWithPlaywright(): Promise<void> {
  announce("downloading Playwright's Chromium");
  const cli = createRequire(import.meta.url).resolve("@playwright/test/cli");
  await execa(process.execPath, [cli, "install", "--no-shell", "chromium"], { stderr: "inherit" });
}
