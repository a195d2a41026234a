import { defineConfig } from "@playwright/test";
import { chromiumLaunchOptions } from "./scripts/chromium.ts";

// OpenFHE takes seconds for each ciphertext and fills every core, hence the limits and one worker.
export default defineConfig({
  testDir: "e2e",
  testMatch: "*.spec.ts",
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 90_000 },
  forbidOnly: true,
  reporter: "list",
  use: { launchOptions: await chromiumLaunchOptions(), screenshot: "only-on-failure" },
});
