import { Command, Option } from "commander";
import type { Backend, Lane } from "../../web/sdk/types.ts";
import { engineNames } from "../index.ts";
import { collectOrigin, parseCount, parsePort, parseServerUrl } from "./arguments.ts";
import { extensions } from "./media/index.ts";
import { run } from "./run.ts";
import { serve } from "./serve.ts";

const LANES: Lane[] = ["boot"];
const BACKENDS: Backend[] = ["auto", "wasm"];

/** The command line's grammar. Aborting the signal stops whichever command is running. */
export function createProgram(signal: AbortSignal): Command {
  const program = new Command("veilcast").description(
    "Video processed by a server that cannot see it",
  );

  program
    .command("serve")
    .description("serve the page and the pipelines")
    .option("--port <n>", "port to listen on; 0 picks a free one", parsePort, 8420)
    .option("--host <address>", "address to listen on", "127.0.0.1")
    .addOption(engineOption())
    .option("--workers <n>", "number of engine workers", parseCount)
    .option("--allow-origin <origin>", "accept this origin too (repeatable)", collectOrigin)
    .action((options) => serve(options, signal));

  program
    .command("run")
    .description("encrypt a file, have a server process it, and decrypt the result")
    .argument("<pipeline>", "such as identity, invert, blur, sharpen or edges")
    .argument("<in>", `image or video to read (${extensions.join(", ")})`)
    .argument("<out>", "image or video to write, in the format of its extension")
    .option("--server <url>", "use this server rather than an embedded one", parseServerUrl)
    .addOption(engineOption().conflicts("server"))
    .addOption(new Option("--lane <name>", "lane; the server picks if not given").choices(LANES))
    .addOption(new Option("--backend <name>", "what encrypts").choices(BACKENDS).default("auto"))
    .option("--json", "print the run's sizes and times as one JSON object")
    .action((pipeline, input, output, options) =>
      run({ ...options, pipeline, input, output }, signal),
    );

  return program;
}

function engineOption(): Option {
  return new Option("--engine <name>", "what the server computes with").choices(engineNames);
}
