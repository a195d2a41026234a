import { rm } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import { expect, test } from "@playwright/test";
import { ROOT } from "../../scripts/root.ts";
import { expectRunWorks } from "./support/main-job.ts";
import { Project } from "./support/project.ts";

// It compiles the last commit from nothing, which takes minutes: `npm test -- install` runs it.
test("a git URL installs, and OpenFHE is fetched on first use", { tag: "@slow" }, async () => {
  test.setTimeout(30 * 60_000);
  const project = await Project.empty();
  try {
    await project.install(`git+${pathToFileURL(ROOT)}`);
    const server = await project.start(["veilcast", "serve", "--port", "0", "--engine", "native"]);
    expect(await expectRunWorks(project, "edges", ["--server", server])).toMatchObject({
      engine: "native",
    });
    expect(await (await fetch(server)).text()).toContain("<title>Veilcast");

    const env = { ...process.env, XDG_CACHE_HOME: project.path("cache") };
    const first = await expectRunWorks(project, "edges", [], { env });
    expect(first.engine).toBe("openfhe");
    expect(first.stderr).toMatch(/installing Python 3.10 with OpenFHE into .*cache/);
  } finally {
    await project.stopServers();
  }
  await rm(project.folder, { recursive: true });
});
