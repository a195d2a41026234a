import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

const FOLDERS = "{bench,examples,scripts,server,web}";
const OPENFHE_TESTS = `${FOLDERS}/**/*.openfhe.test.ts`;
const TWO_MINUTES = 120_000;
const FIVE_MINUTES = 300_000;

/** The files that take longest, slowest first. One that started last would leave a core idle. */
const SLOWEST = [
  "server/specimens.openfhe.test.ts",
  "server/pipelines.openfhe.test.ts",
  "server/random-pipelines.test.ts",
  "server/planner/boot/mask.openfhe.test.ts",
  "rtl/tests/bytes.test.ts",
  "rtl/unit/benches.test.ts",
  "server/pipelines.test.ts",
  "server/random-tiles.test.ts",
];

class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number =>
      [...SLOWEST, ""].findIndex((path) => moduleId.endsWith(path));
    return (await super.sort(files)).toSorted((one, other) => rank(one) - rank(other));
  }
}

function project(name: string, include: string, timeout: number, exclude: string[] = []) {
  const files = { include: [include], exclude: [...exclude, "**/node_modules/**"] };
  return {
    extends: true,
    test: { name, ...files, testTimeout: timeout, hookTimeout: timeout },
  } as const;
}

export default defineConfig({
  // Makes `#platform` resolve to its source, as the code under test does.
  ssr: { resolve: { conditions: ["source", "node"] } },
  test: {
    allowOnly: false,
    // Vitest would leave one core idle, which is half of a small machine.
    maxWorkers: "100%",
    sequence: { sequencer: SlowestFirst },
    projects: [
      project("quick", `${FOLDERS}/**/*.test.ts`, TWO_MINUTES, [OPENFHE_TESTS]),
      project("openfhe", OPENFHE_TESTS, FIVE_MINUTES),
      project("rtl", "rtl/**/*.test.ts", FIVE_MINUTES),
    ],
  },
});
