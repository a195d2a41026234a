import { defineConfig } from "@playwright/test";
import { chromiumLaunchOptions } from "./scripts/chromium.ts";

// OpenFHE takes seconds for each ciphertext, hence the limits, and gigabytes, hence two workers.
export default defineConfig({
  testDir: "e2e",
  testMatch: "*.spec.ts",
  workers: 2,
  timeout: 180_000,
  expect: { timeout: 90_000 },
  forbidOnly: true,
  reporter: "list",
  use: { launchOptions: await chromiumLaunchOptions(), screenshot: "only-on-failure" },
});
