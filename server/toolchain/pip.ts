import { execa } from "execa";

/** Installs wheels from PyPI into the environment that `python` belongs to. */
export async function pipInstall(python: string, requirements: readonly string[]): Promise<void> {
  // -I hides the user's own packages, which pip would otherwise count as installed.
  const pip = ["-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"];
  await execa(python, [...pip, "--no-user", "--only-binary=:all:", ...requirements], {
    stdin: "ignore",
    env: { PIP_REQUIRE_VIRTUALENV: "false" },
  });
}
