// Installs a tool in a process of its own. Logs the attempt, then waits for standard input to end.
import { appendFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { installOnce } from "../install-once.ts";

const folder = await installOnce({
  name: "tool",
  label: "a tool",
  pins: ["1"],
  async install(folder) {
    await writeFile(join(folder, `from-${process.pid}`), "");
    await appendFile(process.argv[2], `${process.pid}\n`);
    await text(process.stdin);
  },
});
console.log(folder);
