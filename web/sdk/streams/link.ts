/** A link to a stream. All that matters lies in its fragment, which a browser never sends. */
import * as v from "valibot";
import { endpoint } from "../address.ts";
import { SecretKey } from "../core.ts";
import { fingerprintOf, grantOf, ticketOf } from "../credentials.ts";
import { VeilcastError } from "../errors.ts";
import { Credential, Name } from "../protocol/fields.ts";
import { restoreKey } from "../stored-key.ts";

export interface StreamLink {
  server: string;
  /** For people to read. The grant alone finds the stream. */
  stream: string;
  /** Of the owner's public key. */
  fingerprint: string;
  /** The owner's leave to publish. */
  grant: string;
}

const Fields = v.object({ stream: Name, fingerprint: Credential, grant: Credential });

/** What a link says. A `server=` in its fragment serves a page that is hosted elsewhere. */
export function readLink(link: string | URL): StreamLink {
  const url = URL.canParse(link) ? new URL(link) : undefined;
  const fragment = new URLSearchParams(url?.hash.slice(1));
  const [grant, fingerprint] = fragment.get("camera")?.split(".") ?? [];
  const fields = { stream: fragment.get("stream") ?? "", fingerprint, grant };
  const { success, output } = v.safeParse(Fields, fields);
  if (!url || !success) {
    throw new VeilcastError(
      "bad-argument",
      "This is not a whole link to a stream. Copy all of the one that its viewer gives.",
    );
  }
  return { server: pageOf(fragment.get("server") ?? url), ...output };
}

export function linkTo(server: string | URL, stream: string, key: SecretKey): string {
  if (!(key instanceof SecretKey))
    throw new VeilcastError("bad-argument", "A stream's owner needs a SecretKey.");
  if (typeof stream !== "string" || !/^\P{Cc}{1,100}$/u.test(stream))
    throw new VeilcastError("bad-argument", "A stream's name has 1 to 100 printable characters.");
  const page = pageOf(server);
  const own = restoreKey(key.toBytes());
  const camera = `${grantOf(ticketOf(own, stream, new URL(page).hostname))}.${fingerprintOf(own.publicKey())}`;
  own.free();
  return `${page}#${new URLSearchParams({ camera, stream })}`;
}

function pageOf(server: string | URL): string {
  return new URL(".", endpoint(server, "pipelines")).href;
}
