import { Command, Option } from "commander";
import type { Backend, Lane } from "../../web/sdk/types.ts";
import { engineNames } from "../index.ts";
import { builtInDefinitions } from "../language/built-in.ts";
import {
  collectLimit,
  collectOrigin,
  collectPath,
  parseCount,
  parseIndex,
  parsePort,
  parseServerUrl,
  parseSize,
} from "./arguments.ts";
import { explain } from "./explain.ts";
import { keygen } from "./key-file.ts";
import { DEFAULT_FRAME_RATE, outputFormats } from "./media/index.ts";
import { publish } from "./publish.ts";
import { run } from "./run.ts";
import { serve } from "./serve.ts";
import { watch } from "./watch.ts";

const PORT = 8420;
const LANES: Lane[] = ["live", "boot"];
const PIPELINE_HELP = `${Object.keys(builtInDefinitions).join(", ")}, or one of your own`;
const IN_HELP = "an image, a video or JSON; - reads standard input";
const OUT_HELP = "file to write, in the format of its extension; - writes standard output";
const LOG_LEVELS = ["silent", "error", "warn", "info", "debug"];
const BACKENDS: Backend[] = ["auto", "wasm", "webgpu", "rtl"];

/** The command line's grammar. Aborting the signal stops whichever command is running. */
export function createProgram(signal: AbortSignal): Command {
  const program = new Command("veilcast").description(
    "Video processed by a server that cannot see it",
  );

  program
    .command("serve")
    .description("serve the page and the pipelines")
    .option("--port <n>", "port to listen on; 0 picks a free one", parsePort, PORT)
    .option(
      "--host <address>",
      "address to listen on; beyond loopback it needs a token",
      "127.0.0.1",
    )
    .addOption(pipelinesOption())
    .addOption(engineOption())
    .addOption(workersOption())
    .addOption(queueOption("leave the boot lane to workers on this Valkey").conflicts("workers"))
    .option(
      "--allow-origin <origin>",
      "with no token, accept this page too (repeatable)",
      collectOrigin,
    )
    .addOption(tokenOption())
    .option("--tls-cert <file>", "certificate chain, in PEM")
    .option("--tls-key <file>", "its private key")
    .option("--key-store <folder>", "where to keep lasting evaluation keys; default in the cache")
    .option("--limit <name=n>", "change one of the server's limits (repeatable)", collectLimit)
    .addOption(logLevelOption())
    .action((options) => serve(options, signal));

  program
    .command("worker")
    .description("compute for the servers on a queue")
    .addOption(queueOption("the Valkey that they use").makeOptionMandatory())
    .addOption(engineOption())
    .addOption(workersOption())
    .addOption(logLevelOption())
    .action(async (options) => (await import("./worker.ts")).worker(options, signal));

  program
    .command("run")
    .description("encrypt a file, have a server process it, and decrypt the result")
    .argument("<pipeline>", PIPELINE_HELP)
    .argument("<in>", IN_HELP)
    .argument("<out>", OUT_HELP)
    .addOption(formatOption())
    .option("--key <file>", "a key from keygen, whose evaluation keys the server then keeps")
    .option(
      "--with <file>",
      "a further input, of the same size and length (repeatable)",
      collectPath,
    )
    .addOption(pipelinesOption().conflicts("server"))
    .option("--server <url>", "use this server rather than an embedded one", parseServerUrl)
    .addOption(tokenOption())
    .addOption(engineOption())
    .addOption(laneOption())
    .option("--client-aided", "let the pipeline hand steps such as relu back to this client")
    .addOption(new Option("--backend <name>", "what encrypts").choices(BACKENDS).default("auto"))
    .option("--json", "print the run's sizes and times as one JSON object")
    .action((pipeline, input, output, options) =>
      run({ ...options, pipeline, input, output }, signal),
    );

  program
    .command("keygen")
    .description("make a secret key that lasts")
    .argument("<file>", "file to create; one that exists is never overwritten")
    .action((file) => keygen(file));

  program
    .command("watch")
    .description("record what cameras publish to a stream of yours, through a pipeline")
    .argument("<stream>", "a name of your choice")
    .argument("<pipeline>", PIPELINE_HELP)
    .argument("<out>", OUT_HELP)
    .requiredOption("--key <file>", "your key, from keygen")
    .option("--server <url>", "the server", parseServerUrl, `http://127.0.0.1:${PORT}`)
    .addOption(tokenOption())
    .addOption(formatOption())
    .option("--frames <n>", "stop after this many; default when the last camera closes", parseCount)
    .option("--rate <n>", "frames a second that the output states", parseCount, DEFAULT_FRAME_RATE)
    .addOption(engineOption())
    .addOption(laneOption())
    .action((stream, pipeline, output, options) =>
      watch({ ...options, stream, pipeline, output }, signal),
    );

  program
    .command("publish")
    .description("send frames to a stream, under its owner's public key")
    .argument("<link>", "the link that watch or the page gave")
    .argument("<in>", IN_HELP)
    .option("--input <n>", "which of the pipeline's inputs to feed, from 0", parseIndex)
    .option("--server <url>", "the server, in place of the link's", parseServerUrl)
    .addOption(tokenOption())
    .action((link, path, options) => publish({ ...options, link, path }, signal));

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

function workersOption(): Option {
  return new Option("--workers <n>", "cores that an engine uses; default all").argParser(
    parseCount,
  );
}

/** It has no parser, since Commander would print a refused value, and with it a password. */
function queueOption(description: string): Option {
  return new Option("--queue <url>", description).env("VEILCAST_QUEUE");
}

function logLevelOption(): Option {
  return new Option("--log-level <name>", "what to log").choices(LOG_LEVELS).default("warn");
}

function tokenOption(): Option {
  return new Option("--token-file <file>", "tokens, one on each line; default $VEILCAST_TOKEN");
}

function formatOption(): Option {
  return new Option("--format <name>", "the output's format, whatever its extension").choices(
    outputFormats,
  );
}
