import { cp, mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { stripVTControlCharacters } from "node:util";
import { execa } from "execa";
import { ROOT } from "../../../scripts/root.ts";

/** A user's shell: npm's own variables would point a nested npm back at the checkout. */
const SHELL = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^npm_(package|lifecycle|config_(local_)?prefix)|^FORCE_COLOR/.test(name),
    ),
  ),
  NEXT_TELEMETRY_DISABLED: "1",
};

/** A user's project, in a folder outside the checkout. */
export class Project {
  #started = [];

  constructor(folder) {
    this.folder = folder;
    this.run = execa({ cwd: folder, env: SHELL, extendEnv: false, stdin: "ignore" });
  }

  static async empty() {
    const project = new Project(await mkdtemp(join(tmpdir(), "veilcast-user-")));
    await project.run("npm", ["init", "--yes"]);
    return project;
  }

  /** `../project` and the examples, with the package as `npm pack` makes it from dist/. */
  static async withTarball() {
    const project = await Project.empty();
    await cp(join(ROOT, "e2e/package/project"), project.folder, { recursive: true });
    await cp(join(ROOT, "examples"), project.path("examples"), { recursive: true });
    const pack = ["pack", "--ignore-scripts", "--silent", "--pack-destination", project.folder];
    const { stdout } = await project.run("npm", pack, { cwd: ROOT });
    await project.install(`./${stdout}`);
    return project;
  }

  install(spec) {
    return this.run("npm", [
      "install",
      "--engine-strict",
      "--prefer-offline",
      "--no-audit",
      "--no-fund",
      spec,
    ]);
  }

  path(...parts) {
    return join(this.folder, ...parts);
  }

  npx(args, options) {
    return this.run("npx", ["--no", "--", ...args], options);
  }

  /** Starts a server, and gives the first address that it prints. */
  async start(args, options) {
    // npx does not pass signals on, so the server gets a process group to be stopped by.
    const child = this.npx(args, { ...options, detached: true, reject: false, stderr: "inherit" });
    this.#started.push(child);
    for await (const line of createInterface(child.stdout)) {
      const [url] = /http:\/\/[\w.]+:\d+/.exec(stripVTControlCharacters(line)) ?? [];
      if (!url) continue;
      child.stdout.resume();
      return url;
    }
    throw new Error(`${args.join(" ")} ended without printing its address.`);
  }

  async stopServers() {
    for (const child of this.#started.splice(0)) {
      if (child.exitCode === null) process.kill(-child.pid);
      await child;
    }
  }
}
