/** What a batch means to each kind of client. */
import type { Upload } from "../planner/flow.ts";
import { layoutOf, type Plan } from "../planner/plan.ts";
import type { Intake } from "./intake.ts";
import type { Outbox } from "./outbox.ts";
import type { Runner } from "./runner.ts";
import type { Publisher } from "./streams/publisher.ts";
import type { Watcher } from "./streams/watcher.ts";

/** Takes a batch of frames. It yields whenever it needs the client's next ciphertext. */
export type Desk = (frames: number) => AsyncGenerator<void, void, Uint8Array>;

export function jobDesk(runner: Runner, intake: Intake, outbox: Outbox): Desk {
  return async function* (frames) {
    const needs = runner.batch(frames);
    for (let need = await needs.next(); !need.done; ) {
      const { feed, count, bits } = need.value;
      // What is no feed is an answer, which only the secret key's owner can give.
      const upload =
        feed === undefined
          ? intake.open(yield, count, bits)
          : intake.openFeed(yield, count, runner.plan.manifest);
      outbox.took();
      need = await needs.next(upload);
    }
  };
}

export function watchDesk(runner: Runner, watcher: Watcher, outbox: Outbox): Desk {
  return async function* () {
    const uploadOf = await watcher.next().catch(async (error) => {
      // The stream's end must not overtake its last results.
      await outbox.drained();
      throw error;
    });
    const needs = runner.batch(1);
    for (let need = await needs.next(); !need.done; ) need = await needs.next(uploadOf(need.value));
  };
}

export function publishDesk(
  plan: Plan,
  publisher: Publisher,
  intake: Intake,
  outbox: Outbox,
): Desk {
  const layout = layoutOf(plan, 1);
  return async function* () {
    const frame: Upload[][] = [];
    for (let tile = 0; tile < layout.tiles; tile++) {
      frame.push([]);
      for (const [feed, { input }] of plan.manifest.feeds.entries()) {
        if (input !== publisher.input) continue;
        const upload = intake.openFeed(yield, layout.samples(tile), plan.manifest);
        // Every viewer reads it, and expanding a seed is most of a conference's work.
        let c1: Uint32Array | undefined;
        frame[tile][feed] = { ...upload, liveC1: () => (c1 ??= upload.liveC1()) };
        outbox.took();
      }
    }
    await publisher.offer(frame);
    void outbox.say({ type: "cost", prepareMs: 0, finishMs: 0 });
  };
}
