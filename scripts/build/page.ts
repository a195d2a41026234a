import { run } from "../run.ts";
import type { BuildStep } from "./step.ts";

export const pageStep: BuildStep = {
  label: "the page",
  inputs: [
    "web/app",
    "dist/web/sdk",
    "dist/browser/worker.js",
    "dist/wasm",
    "dist/rtl/driver",
    "dist/rtl-wasm",
    "tsconfig.json",
    "package.json",
    "package-lock.json",
    "scripts/build/page.ts",
  ],
  outputs: ["dist/page"],
  run: () => run("vite", ["build", "web/app", "--logLevel", "warn"]),
};
