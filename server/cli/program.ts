import { Command, Option } from "commander";
import type { Backend, Lane } from "../../web/sdk/types.ts";
import { engineNames } from "../index.ts";
import { builtInDefinitions } from "../language/built-in.ts";
import {
  collectOrigin,
  collectPath,
  parseCount,
  parsePort,
  parseServerUrl,
  parseSize,
} from "./arguments.ts";
import { explain } from "./explain.ts";
import { extensions } from "./media/index.ts";
import { run } from "./run.ts";
import { serve } from "./serve.ts";

const LANES: Lane[] = ["live", "boot"];
const PIPELINE_HELP = `${Object.keys(builtInDefinitions).join(", ")}, or one of your own`;
const BACKENDS: Backend[] = ["auto", "wasm", "webgpu", "rtl"];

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
    .addOption(pipelinesOption())
    .addOption(engineOption())
    .option("--workers <n>", "cores that an engine uses; default all", parseCount)
    .option("--allow-origin <origin>", "accept this origin too (repeatable)", collectOrigin)
    .action((options) => serve(options, signal));

  program
    .command("run")
    .description("encrypt a file, have a server process it, and decrypt the result")
    .argument("<pipeline>", PIPELINE_HELP)
    .argument("<in>", `file to read (${extensions.join(", ")})`)
    .argument("<out>", "file to write, in the format of its extension")
    .option(
      "--with <file>",
      "a further input, of the same size and length (repeatable)",
      collectPath,
    )
    .addOption(pipelinesOption().conflicts("server"))
    .option("--server <url>", "use this server rather than an embedded one", parseServerUrl)
    .addOption(engineOption())
    .addOption(laneOption())
    .option("--client-aided", "let the pipeline hand steps such as relu back to this client")
    .addOption(new Option("--backend <name>", "what encrypts").choices(BACKENDS).default("auto"))
    .option("--json", "print the run's sizes and times as one JSON object")
    .action((pipeline, input, output, options) =>
      run({ ...options, pipeline, input, output }, signal),
    );

  program
    .command("explain")
    .description("plan a pipeline, and print how it would run and what it would cost")
    .argument("<pipeline>", PIPELINE_HELP)
    .addOption(
      new Option("--size <WxH>", "size of a frame")
        .argParser(parseSize)
        .default({ width: 640, height: 480 }, "640x480"),
    )
    .option("--channels <n>", "1 for grey, 3 for colour", parseCount, 1)
    .addOption(laneOption())
    .option("--batch <n>", "most frames that may share ciphertexts, as in a file", parseCount, 1)
    .addOption(pipelinesOption())
    .option("--json", "print the figures as one JSON object")
    .action((pipeline, options) => explain({ ...options, pipeline }));

  return program;
}

function pipelinesOption(): Option {
  return new Option("--pipelines <file>", "TypeScript or JavaScript module that exports pipelines");
}

function laneOption(): Option {
  return new Option("--lane <name>", "default: live if it can run the pipeline").choices(LANES);
}

function engineOption(): Option {
  return new Option("--engine <name>", "what the server computes with").choices(engineNames);
}
