import { transfer, wrap } from "comlink";
import { VeilcastError } from "../errors.ts";
import type { Failure, SessionEvent, SessionHost } from "./host.ts";
import { Waits } from "./waits.ts";

/** Runs a session in `worker.ts`. */
export function hostInWorker(worker: Worker): SessionHost {
  const remote = wrap<Omit<SessionHost, "open"> & { open(options: unknown): void }>(worker);
  const waits = new Waits();
  const call = <T>(result: Promise<T>): Promise<T> =>
    waits.on(
      result.catch(({ code, message }: Failure) => {
        throw new VeilcastError(code, message);
      }),
    );

  return {
    open(options, emit) {
      worker.addEventListener("message", ({ data }: MessageEvent<{ event?: SessionEvent }>) => {
        if (data.event) emit(data.event);
      });
      worker.addEventListener("error", ({ message }) => {
        const cause = message ?? "its script did not load";
        const error = new VeilcastError("internal", `The worker failed: ${cause}`);
        waits.fail(error);
        emit({ type: "failed", code: error.code, message: error.message });
      });
      // Moved and not copied, so that no copy of the key stays in the page.
      return call(remote.open(transfer(options, options.key ? [options.key.buffer] : [])));
    },
    configure: (job) => call(remote.configure(job)),
    sendKeys: () => call(remote.sendKeys()),
    process: (batch) =>
      call(
        remote.process(
          transfer(
            batch,
            batch.flat().map(({ data }) => data.buffer),
          ),
        ),
      ),
    async close() {
      // A worker that has already failed has nothing left to close.
      await call(remote.close()).catch(() => {});
      waits.fail(new VeilcastError("closed", "The connection is closed."));
      worker.terminate();
    },
  };
}
