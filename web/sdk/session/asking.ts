/** How each kind of order is put to a server, and what its answer must be like. */
import { PublicCipher } from "#wasm";
import { fingerprintOf, ticketOf } from "../credentials.ts";
import { parsing, VeilcastError } from "../errors.ts";
import { encodeControl } from "../protocol/control.ts";
import { checkShape } from "../protocol/limits.ts";
import type { JobOrder, Order, PublishOrder, WatchOrder } from "./host.ts";
import type { Answer, Link } from "./link.ts";
import { Terms } from "./terms.ts";
import type { Vault } from "./vault.ts";

export interface Accepted {
  terms: Terms;
  engine: string;
  window: number;
  /** A camera's. */
  input?: number;
  publicCipher?: PublicCipher;
}

type Acceptance = Extract<Answer, { type: "accepted" }>;

/** A refusal leaves the link as it was. An unusable answer ends it. */
export function ask(link: Link, order: Order, vault?: Vault): Promise<Accepted> {
  link.waits.check();
  if (order.type === "job") return askToProcess(link, order);
  return order.type === "watch"
    ? askToWatch(link, order, vault as Vault)
    : askToPublish(link, order);
}

function askToProcess(link: Link, { channels = 1, ...order }: JobOrder): Promise<Accepted> {
  const job = { ...order, channels };
  const { range: _, ...asked } = job;
  link.send(encodeControl(asked));
  return answered(link, ({ manifest }) => ({ terms: new Terms("job", job, manifest) }));
}

function askToWatch(link: Link, { stream, ...order }: WatchOrder, vault: Vault): Promise<Accepted> {
  link.send(encodeControl({ ...order, ticket: ticketOf(vault.key(), stream, link.host) }));
  link.send(vault.key().publicKey());
  return answered(link, ({ manifest, shape }) => {
    parsing("The stream's size", () => checkShape(shape));
    return { terms: new Terms("watch", { ...order, ...shape }, manifest) };
  });
}

async function askToPublish(link: Link, order: PublishOrder): Promise<Accepted> {
  const { range: _, fingerprint, ...asked } = order;
  const publicKey = fingerprint !== undefined;
  link.send(encodeControl({ ...asked, publicKey }));
  const offer = link.expect("public-key");
  const accepted = answered(link, ({ manifest }) => ({
    terms: new Terms("publish", { ...order, pipeline: "", publicKey }, manifest),
  }));
  accepted.catch(() => {});
  const { message } = await offer;
  if (!publicKey) return accepted;
  if (fingerprintOf(message) !== fingerprint) {
    throw new VeilcastError(
      "wrong-key",
      "The server offered a public key that does not match the link's fingerprint. Nothing was sent.",
    );
  }
  const isLive = (await accepted).terms.manifest.lane === "live";
  const publicCipher = parsing("The public key", () => new PublicCipher(message, isLive));
  return { ...(await accepted), publicCipher };
}

async function answered(
  link: Link,
  check: (answer: Acceptance) => Pick<Accepted, "terms">,
): Promise<Accepted> {
  const answer = await link.expect("accepted", "refused");
  if (answer.type === "refused") throw new VeilcastError(answer.code, answer.message);
  try {
    return { engine: answer.engine, window: answer.window, input: answer.input, ...check(answer) };
  } catch (error) {
    link.fail(VeilcastError.from(error, "internal", "The connection failed"));
    throw error;
  }
}
