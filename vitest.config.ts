import { defineConfig } from "vitest/config";

const FOLDERS = "{bench,examples,scripts,server,web}";
const OPENFHE_TESTS = `${FOLDERS}/**/*.openfhe.test.ts`;
const TWO_MINUTES = 120_000;
const FIVE_MINUTES = 300_000;

export default defineConfig({
  // Makes `#platform` resolve to its source, as the code under test does.
  ssr: { resolve: { conditions: ["source", "node"] } },
  test: {
    allowOnly: false,
    // Vitest would leave one core idle, which is half of a small machine.
    maxWorkers: "100%",
    projects: [
      {
        extends: true,
        test: {
          name: "quick",
          include: [`${FOLDERS}/**/*.test.ts`],
          exclude: [OPENFHE_TESTS, "**/node_modules/**"],
          testTimeout: TWO_MINUTES,
          hookTimeout: TWO_MINUTES,
        },
      },
      {
        extends: true,
        test: {
          name: "openfhe",
          include: [OPENFHE_TESTS],

          testTimeout: FIVE_MINUTES,
          hookTimeout: FIVE_MINUTES,
        },
      },
    ],
  },
});
