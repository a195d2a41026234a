import { VeilcastError } from "../../web/sdk/errors.ts";
import type { Shape } from "../../web/sdk/protocol/limits.ts";
import { Terms } from "../../web/sdk/session/terms.ts";
import type { Info, Lane } from "../../web/sdk/types.ts";
import { MISS_CHANCE } from "../planner/analysis/widths.ts";
import { explain as costsOf, type Explanation } from "../planner/explain.ts";
import { Catalogue, type Order } from "../service/catalogue.ts";
import type { Size } from "./media/types.ts";
import { outlineOf } from "./outline.ts";
import { loadPipelines } from "./pipelines-file.ts";
import { counted, formatBytes } from "./report.ts";

export interface ExplainOptions {
  pipeline: string;
  size: Size;
  channels: number;
  batch: number;
  lane?: Lane;
  pipelines?: string;
  json?: boolean;
}

/** What `explain --json` prints. */
export interface Account extends Explanation {
  pipeline: string;
  description: string;
  frame: Shape;
  inputs: number;
  result: Info["result"];
  whyNotLive?: string;
}

const OPERATIONS: Record<keyof Explanation["operations"], [one: string, many?: string]> = {
  bootstraps: ["bootstrap"],
  midBootstraps: ["bootstrap in mid-pipeline", "bootstraps in mid-pipeline"],
  clientAids: ["round trip to the client", "round trips to the client"],
  multiplications: ["multiplication"],
  keySwitches: ["key switch", "key switches"],
  plainProducts: ["product with a constant", "products with a constant"],
  rescales: ["rescale"],
  replies: ["reply", "replies"],
};

/** `veilcast explain`: plans a pipeline, and prints how it would run. */
export async function explain(options: ExplainOptions): Promise<void> {
  const account = await accountOf(options);
  console.log(options.json ? JSON.stringify(account) : formatAccount(account));
}

async function accountOf(options: ExplainOptions): Promise<Account> {
  const { pipeline, size, channels, batch, lane } = options;
  const catalogue = await Catalogue.of(await loadPipelines(options.pipelines));
  const frame = { ...size, channels };
  const job = { pipeline, ...frame, batch, lane, clientAided: true };
  const plan = catalogue.plan(job);
  const { inputs, result } = outlineOf(new Terms("job", job, plan.manifest));
  const { form, width, height } = result;
  return {
    pipeline,
    description: catalogue.list().find(({ name }) => name === pipeline)?.description ?? "",
    frame,
    inputs,
    result: { form, width, height, channels: result.channels },
    ...costsOf(plan),
    whyNotLive: plan.manifest.lane === "boot" ? whyNotLive(catalogue, job) : undefined,
  };
}

function whyNotLive(catalogue: Catalogue, order: Order): string {
  try {
    catalogue.plan({ ...order, lane: "live" });
    return "--lane asks for it, though the live lane could run it";
  } catch (error) {
    if (error instanceof VeilcastError && error.cause instanceof Error) return error.cause.message;
    throw error;
  }
}

function formatAccount(account: Account): string {
  const { pipeline, description, inputs, result, batch, fill, heldBytes } = account;
  const unit = account.frame.channels * inputs === 1 ? "pixel" : "sample";
  const [up, down] = [account.bytesUp, account.bytesDown].map((bytes) => rounded(bytes));
  const operations = Object.entries(OPERATIONS).flatMap(([name, words]) => {
    const count = account.operations[name as keyof typeof OPERATIONS];
    return count > 0 ? counted(count, ...words) : [];
  });
  const rows = {
    Takes: `${counted(inputs, "frame")} of ${formatShape(account.frame)}`,
    Gives:
      result.form === "numbers"
        ? counted(result.width, "number")
        : `${formatShape(result)}, as ${result.form === "bytes" ? "bytes" : "real numbers"}`,
    Lane: account.whyNotLive
      ? `boot: ${account.whyNotLive}`
      : "live: it is linear, so needs no keys",
    Preset: account.preset,
    Depth: counted(account.depth, "multiplication"),
    Traffic: `${up} bytes a ${unit} up, ${down} down`,
    Error:
      `at most ${rounded(account.errorBound)}${result.form === "bytes" ? " of a grey level" : ""}` +
      `, but for a chance of 2^${Math.log2(MISS_CHANCE)} in each value`,
    Packing:
      `${counted(batch, "frame")} in ${counted(account.ciphertexts, "ciphertext")}; ` +
      `${percent(fill.used)} of slots used, ${percent(fill.pixels)} without halos`,
    Work: operations.join(", "),
    ...(heldBytes > 0 && { Memory: `${formatBytes(heldBytes)} of ciphertexts kept on the server` }),
  };
  return [
    description ? `${pipeline}: ${description}` : pipeline,
    ...Object.entries(rows).map(([label, text]) => `  ${label.padEnd(9)}${text}`),
  ].join("\n");
}

function formatShape({ width, height, channels }: Shape): string {
  return `${width}×${height} in ${counted(channels, "channel")}`;
}

function rounded(value: number): number {
  return Number(value.toPrecision(3));
}

function percent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}
