import { expose, transfer } from "comlink";
import { VeilcastError } from "../errors.ts";
import type { Failure, SessionHost } from "./host.ts";
import { Session } from "./session.ts";

/** Comlink keeps only the message of an Error, but passes plain data whole. */
function asData(error: unknown): never {
  const { code, message } = VeilcastError.from(error, "internal", "The worker failed");
  throw { code, message } satisfies Failure;
}

const session = new Session();

expose({
  // Events share the channel of the results, so that the two stay in order.
  open: (options) => session.open(options, (event) => postMessage({ event })).catch(asData),
  configure: (job) => session.configure(job).catch(asData),
  sendKeys: () => session.sendKeys().catch(asData),
  process: (batch) =>
    session.process(batch).then(
      (out) =>
        transfer(
          out,
          out.map(({ data }) => data.buffer),
        ),
      asData,
    ),
  close: () => session.close(),
} satisfies SessionHost);
