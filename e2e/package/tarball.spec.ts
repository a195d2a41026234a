import { readdir, rm, writeFile } from "node:fs/promises";
import { test as base, expect } from "@playwright/test";
import { glob } from "tinyglobby";
import { build, createServer } from "vite";
import { applyBuiltIn, worstError } from "../../bench/plain-filters.ts";
import { ROOT } from "../../scripts/root.ts";
import { App } from "../support/app.ts";
import { errorOf } from "../support/compare.ts";
import { hostFolder, policy } from "./support/host.ts";
import { expectRunWorks } from "./support/main-job.ts";
import { Project } from "./support/project.ts";

const BROWSER_BUILD = "node_modules/veilcast/dist/browser";
const ANY_PORT = ["--port", "0"];

const test = base.extend({
  project: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads dependencies from this pattern.
    async ({}, use) => {
      const project = await Project.withTarball();
      await use(project);
      await project.stopServers();
      await rm(project.folder, { recursive: true });
    },
    { scope: "worker", timeout: 300_000 },
  ],
  /** The address of the installed `veilcast serve`. */
  server: [
    async ({ project }, use) => {
      const pipelines = ["--pipelines", "examples/pipelines/emboss.ts"];
      await use(
        await project.start([
          "veilcast",
          "serve",
          ...ANY_PORT,
          ...pipelines,
          "--key-store",
          "keys",
        ]),
      );
    },
    { scope: "worker" },
  ],
  /** Serves a folder of the project for one test. */
  async host({ project, server }, use) {
    const hosts = [];
    await use(async (folder, headers = { "content-security-policy": policy(server) }) => {
      hosts.push(await hostFolder(project.path(folder), headers));
      return hosts.at(-1).url;
    });
    for (const host of hosts) await host.close();
  },
  /** Opens a page of the project, and gives its outcome and the files that it fetched. */
  async visit({ server, page, context }, use) {
    await use(async (address, query) => {
      const fetched = [];
      context.on("request", (request) => fetched.push(request.url()));
      const response = await page.goto(`${address}?${new URLSearchParams({ server, ...query })}`);
      expect(response.status()).toBe(200);
      const output = page.locator("output");
      await expect(output).not.toBeEmpty({ timeout: 45_000 });
      return { outcome: JSON.parse(await output.textContent()), fetched };
    });
  },
  /** Checks a page on Wasm, which must fetch no other backend, and then on the accelerator. */
  async expectWorks({ visit, page }, use) {
    await use(async (address, query) => {
      const started = page.waitForEvent("worker");
      const { outcome, fetched } = await visit(address, { ...query, backend: "wasm" });
      expect(outcome).toEqual(decrypted("wasm"));
      await started;
      expect(await page.evaluate("crossOriginIsolated")).toBe(false);
      expect(fetched.filter((url) => /(gpu|accelerator)[^/]*\.wasm/.test(url))).toEqual([]);
      expect((await visit(address, { ...query, backend: "rtl" })).outcome).toEqual(
        decrypted("rtl"),
      );
    });
  },
});

function decrypted(backend) {
  return { backend, inverted: [255, 254, 155, 0], again: [0, 1, 100, 255] };
}

test("the package holds what users need, and nothing else", async ({ project }) => {
  const files = await glob("**", { cwd: project.path("node_modules/veilcast") });
  const unwanted = /^dist\/(bench|scripts|rtl\/sim)|\.test\.|test(s|ing)\/|\.(rs|sv|pyc|map)$/;
  expect(files.filter((file) => unwanted.test(file))).toEqual([]);
  expect(files.filter((file) => !file.startsWith("dist/")).sort()).toEqual([
    "README.md",
    "package.json",
  ]);
  const python = await glob("server/**/*.py", { cwd: ROOT, ignore: ["**/tests/**"] });
  expect(files).toEqual(expect.arrayContaining(python.map((file) => `dist/${file}`)));
  expect(await readdir(project.path("node_modules"))).not.toContain("webgpu");
});

test("npx veilcast run bootstraps on the packed engine", async ({ project }) => {
  const report = await expectRunWorks(project, "edges", ["--engine", "native"]);
  expect(report).toMatchObject({ lane: "boot", engine: "native" });
});

test("npx veilcast serve has a working page", async ({ server, page }) => {
  const app = new App(page, server);
  await app.open({ pipeline: "blur", lane: "live" });
  const { sent, result } = await app.result({ pipeline: "blur", lane: "live" });
  expect(errorOf(result, "blur", sent)).toBeLessThanOrEqual(1);
});

test("in Node", async ({ project, server }) => {
  const { stdout } = await project.run("node", ["script.js", server, "rtl"]);
  expect(JSON.parse(stdout)).toEqual(decrypted("rtl"));
});

test("the example script runs the example pipeline", async ({ project, server }) => {
  const { stdout } = await project.run("node", ["examples/node/client.js", server]);
  expect(worstError(stdout.split(" ").map(Number), [128, 208, 208, 128])).toBeLessThanOrEqual(1);
});

test("a strict consumer compiles, with the package's own types checked", async ({ project }) => {
  const compile = async (names, options) => {
    const compilerOptions = { strict: true, noEmit: true, target: "es2022", ...options };
    const files = names.map((name) => `${name}.ts`);
    await writeFile(
      project.path("typed/tsconfig.json"),
      JSON.stringify({ compilerOptions, files }),
    );
    await project.npx(["tsc", "--project", "typed"]);
  };
  const node = { module: "nodenext", lib: ["es2022"], types: ["node"] };
  await compile(["client", "page"], { module: "preserve", lib: ["es2022", "dom"], types: [] });
  await compile(["client"], node);
  await compile(["server"], node);
});

test("a bundle of the client holds nothing of the server", async ({ project }) => {
  const { output } = await build({
    root: project.folder,
    logLevel: "warn",
    build: { write: false },
  });
  const installed = output
    .flatMap((file) => file.moduleIds ?? file.originalFileNames)
    .map((id) => id.split("node_modules/")[1])
    .filter(Boolean);
  const parts = installed.map(
    (path) => /^veilcast\/dist\/(web\/sdk|rtl\/driver|.*)|^(@[^/]+\/)?[^/]+/.exec(path)[0],
  );
  const libraries = [
    "@msgpack/msgpack",
    "comlink",
    "valibot",
    "@noble/hashes",
    "p-retry",
    "is-network-error",
  ];
  expect([...new Set(parts)].filter((part) => !libraries.includes(part)).sort()).toEqual(
    [
      "browser/worker.js",
      "rtl-wasm/accelerator.wasm",
      "rtl/driver",
      "wasm/client.js",
      "wasm/client_bg.wasm",
      "wasm/gpu.js",
      "wasm/gpu_bg.wasm",
      "web/sdk",
    ].map((path) => `veilcast/dist/${path}`),
  );
});

test("in Vite 8's dev server", async ({ project, expectWorks }) => {
  await expectWorks(await project.start(["vite", ...ANY_PORT]));
});

test("in Vite 8's build", async ({ project, host, expectWorks }) => {
  await project.npx(["vite", "build", "--outDir", "vite-8"]);
  await expectWorks(await host("vite-8"));
});

// The checkout's own Vite is 7, which bundles with other tools than 8 does.
test("in Vite 7's dev server", async ({ project, expectWorks }) => {
  const vite = await createServer({ root: project.folder, logLevel: "warn", server: { port: 0 } });
  try {
    await expectWorks((await vite.listen()).resolvedUrls.local[0]);
  } finally {
    await vite.close();
  }
});

test("in Vite 7's build", async ({ project, host, expectWorks }) => {
  await build({ root: project.folder, logLevel: "warn", build: { outDir: "vite-7" } });
  await expectWorks(await host("vite-7"));
});

test("in Next.js, in a client component and a server one", async ({
  project,
  page,
  expectWorks,
}) => {
  const { all } = await project.npx(["next", "build"], { all: true });
  expect(all).not.toMatch(/warning/i);
  await expectWorks(await project.start(["next", "start", "--hostname", "127.0.0.1", ...ANY_PORT]));
  expect(JSON.parse(await page.locator("pre").textContent())).toEqual(decrypted("rtl"));
});

test("in a plain module script", async ({ host, expectWorks }) => {
  await expectWorks(`${await host(".")}/plain/`, { from: `/${BROWSER_BUILD}` });
});

test("in a plain module script, from another origin", async ({ server, host, expectWorks }) => {
  const cdn = await host(BROWSER_BUILD, { "access-control-allow-origin": "*" });
  const site = await host(".", { "content-security-policy": policy(server, cdn) });
  await expectWorks(`${site}/plain/`, { from: cdn });
});

test("a policy that forbids Wasm is named in the error", async ({ server, host, visit }) => {
  const site = await host(".", {
    "content-security-policy": policy(server).replace("'wasm-unsafe-eval'", ""),
  });
  const { outcome } = await visit(`${site}/plain/`, { from: `/${BROWSER_BUILD}`, backend: "wasm" });
  expect(outcome).toEqual({
    code: "internal",
    message: expect.stringMatching(/Wasm module did not load.*Content Security/is),
  });
});

test("the example page blurs its picture", async ({ project, server, page }) => {
  await page.goto(
    `${await project.start(["vite", "examples/page", ...ANY_PORT])}?server=${server}`,
  );
  await expect.poll(async () => (await pixelsOf(page, "#after")).data[3]).toBeGreaterThan(0);
  const [before, after] = [await pixelsOf(page, "#before"), await pixelsOf(page, "#after")];
  expect(worstError(after.data, before.data)).toBeGreaterThan(20);
  expect(worstError(after.data, applyBuiltIn("blur", before, []))).toBeLessThanOrEqual(1);
});

test("the example camera is seen by the example viewer", async ({
  project,
  server,
  page,
  context,
}) => {
  await context.addInitScript(() => {
    navigator.mediaDevices.getUserMedia = async () => {
      const pen = document.createElement("canvas").getContext("2d");
      pen.fillStyle = "rgb(200 100 30)";
      setInterval(() => pen.fillRect(0, 0, 300, 150), 100);
      return pen.canvas.captureStream();
    };
  });
  await page.goto(
    `${await project.start(["vite", "examples/camera", ...ANY_PORT])}?server=${server}`,
  );
  await page.getByRole("link", { name: "Open a camera" }).click();
  await expect
    .poll(async () => [...(await pixelsOf(page, "canvas")).data.subarray(-4)], { timeout: 45_000 })
    .toEqual([55, 155, 225, 255]);
});

function pixelsOf(page, selector) {
  return page.locator(selector).evaluate((canvas) => {
    const { width, height } = canvas;
    const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
    return { width, height, channels: 4, data };
  });
}
