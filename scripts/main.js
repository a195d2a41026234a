// The entry of every npm script. It is plain JavaScript because it runs before node_modules exists.
// package.json starts it with `exec`, or the shell in between would swallow npm's signals.
import { spawnSync } from "node:child_process";
import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import { packagesAreCurrent } from "./packages.js";

const root = fileURLToPath(new URL("..", import.meta.url));

// npm also runs `prepare` after installing the checkout's own packages, and that needs no build.
const project = process.env.npm_config_local_prefix;
if (process.argv[2] === "prepare" && project && relative(root, project) === "") process.exit();

if (!packagesAreCurrent(root)) {
  console.error("veilcast: installing npm packages");
  const { status } = spawnSync("npm", ["ci", "--include=dev", "--no-audit", "--no-fund"], {
    cwd: root,
    stdio: ["ignore", process.stderr, process.stderr],
  });
  if (status !== 0) process.exit(status ?? 1);
}

const { register } = await import("tsx/esm/api");
register();
await import("./dispatch.ts");
