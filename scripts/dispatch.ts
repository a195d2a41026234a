import { ExecaError } from "execa";
import { announce } from "../server/toolchain/announce.ts";
import { bench } from "./commands/bench.ts";
import { build, buildEssentials } from "./commands/build.ts";
import { rtl } from "./commands/rtl.ts";
import { start } from "./commands/start.ts";
import { test } from "./commands/test.ts";
import { tool } from "./commands/tool.ts";
import { describeFailure } from "./run.ts";
import { select } from "./select.ts";

const COMMANDS = { start, test, build, bench, rtl, tool, prepare: buildEssentials };

const [name = "", ...args] = process.argv.slice(2);
try {
  for (const [, command] of select(COMMANDS, [name])) await command(args);
} catch (error) {
  announce(describeFailure(error));
  process.exitCode = (error instanceof ExecaError && error.exitCode) || 1;
}
