/** How a token travels: in a header, and never in an address, which proxies log. */
import { VeilcastError } from "../errors.ts";

export const PROTOCOL = "veilcast";
const PREFIX = "token.";
/** What both a header and a subprotocol can hold, once base64's padding and slash are changed. */
export const TOKEN = /^[\w+/=.~-]{16,512}$/;

export function bearer(token: string): string {
  if (!TOKEN.test(token)) throw unauthorized();
  return `Bearer ${token}`;
}

/** A browser can set no header on a WebSocket but its subprotocols. */
export function protocolsFor(token: string | undefined): string[] {
  if (token === undefined) return [];
  if (!TOKEN.test(token)) throw unauthorized();
  return [PROTOCOL, PREFIX + token.replaceAll("/", "*").replaceAll("=", "!")];
}

export function tokenIn(headers: {
  authorization?: string;
  "sec-websocket-protocol"?: string;
}): string | undefined {
  const offered = headers["sec-websocket-protocol"]?.split(",").map((each) => each.trim());
  const protocol = offered?.find((each) => each.startsWith(PREFIX))?.slice(PREFIX.length);
  const inHeader = /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
  return protocol?.replaceAll("*", "/").replaceAll("!", "=") ?? inHeader;
}

export function unauthorized(): VeilcastError {
  return new VeilcastError(
    "unauthorized",
    "This server needs a token, and got none that it knows.",
  );
}
