import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { createJiti } from "jiti";
import { afterAll, describe, expect, test } from "vitest";
import { picture } from "../bench/pictures.ts";
import { loadPipelines } from "../server/cli/pipelines-file.ts";
import { veilcast } from "../server/cli/testing/command.ts";
import { builtInDefinitions } from "../server/language/built-in.ts";
import { Image } from "../server/language/image.ts";
import { startServer } from "../server/testing/harness.ts";
import { useKnownKey } from "../server/testing/known-key.ts";
import { expectAgreement } from "../server/testing/promises.ts";
import { connect } from "../web/sdk/index.ts";

const at = (name) => fileURLToPath(new URL(name, import.meta.url));
const guide = readFileSync(at("../docs/pipelines.md"), "utf8");
const blocks = (language) =>
  [...guide.matchAll(/^```(\w+)\n(.*?)^```$/gms)].flatMap(([, tag, text]) =>
    tag === language ? text : [],
  );

const files = readdirSync(at("pipelines")).map((name) => `pipelines/${name}`);
const modules = files.map(at);
const pipelines = (await Promise.all(modules.map(loadPipelines))).flat();

// A pipeline keeps its definition to itself, so the files are loaded again to catch them.
const definitions = new Map();
const catcher = createJiti(import.meta.url, {
  fsCache: false,
  moduleCache: false,
  virtualModules: { "veilcast/server": { pipeline: definitions.set.bind(definitions) } },
});
for (const path of modules) await catcher.import(path);

useKnownKey();
const { app, url } = await startServer({ pipelines });
const veil = await connect(url, { pipeline: "identity", width: 1, height: 1 });
afterAll(async () => {
  await veil.close();
  await app.close();
});

describe("the examples", () => {
  const LIVE = ["emboss", "sepia", "change", "blend", "smooth"];

  function frameFor({ name, range }, seed) {
    const frame = picture("noise", 21, 13, name === "sepia" ? 3 : 1, seed);
    if (!range) return frame;
    const [low, high] = range;
    return { ...frame, data: Float64Array.from(frame.data, (x) => low + ((high - low) * x) / 255) };
  }

  test.for(pipelines)("$name agrees with plain arithmetic", { timeout: 120_000 }, async (each) => {
    const { name, inputs, range, tolerance = 1 } = each;
    const moments = Array.from({ length: /change|trails/.test(name) ? 3 : 1 }, (_, time) =>
      Array.from({ length: inputs }, (_, input) => frameFor(each, 10 * time + input)),
    );
    const worst = await expectAgreement(
      veil,
      { pipeline: name, range },
      definitions.get(name),
      moments,
    );
    expect(worst).toBeLessThan(tolerance);
    expect(veil.info.lane).toBe(LIVE.includes(name) ? "live" : "boot");
  });

  test("the client prints what the guide says", async () => {
    const { stdout } = await execa(process.execPath, [at("node/client.js"), url]);
    const promised = guide.match(/that prints `([\d ]+)`/)[1].split(" ");
    expect(stdout.split(" ").map(Number)).toEqual(
      promised.map((level) => expect.closeTo(Number(level), -0.5)),
    );
  });
});

describe("the guide", () => {
  test("shows every pipeline and the client as they are, and no other code", () => {
    const listings = [...files, "node/client.js"].map(
      (path) => `// ${basename(path)}\n${readFileSync(at(path), "utf8")}`,
    );
    expect([...blocks("ts"), ...blocks("js")].sort()).toEqual(listings.sort());
  });

  test("names each pipeline with the file that exports it", async () => {
    const uses = [...guide.matchAll(/veilcast (?:run|explain) (\w+) .*--pipelines (\S+)/g)];
    expect(uses.length).toBeGreaterThan(0);
    for (const [, name, file] of uses) {
      expect(await loadPipelines(at(`pipelines/${file}`))).toContainEqual(
        expect.objectContaining({ name }),
      );
    }
  });

  test.each(blocks("console"))("shows what the command prints (%#)", async (block) => {
    const [command, ...shown] = block.trimEnd().split("\n");
    const { stdout, stderr } = await veilcast(command.split(" ").slice(3), {
      cwd: at("pipelines"),
    });
    // Fractions move with every tuning of the planner, and teach the same.
    const wording = (text) => text.replace(/\d+\.\d+/g, "#");
    expect(wording(stdout + stderr)).toBe(wording(shown.join("\n")));
  });

  test("lists every step and built-in pipeline", () => {
    const members = Object.entries(Object.getOwnPropertyDescriptors(Image.prototype));
    const steps = members.flatMap(([name, { get }]) => (get || name === "constructor" ? [] : name));
    const listed = [...guide.matchAll(/^\| `(\w+)\(/gm)].map(([, name]) => name);
    expect(listed.sort()).toEqual(steps.sort());
    for (const name of Object.keys(builtInDefinitions)) expect(guide).toContain(`\`${name}\``);
  });
});
