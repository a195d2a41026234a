import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { VeilcastError } from "../../web/sdk/errors.ts";
import { TOKEN, tokenIn } from "../../web/sdk/protocol/token.ts";

const LOOPBACK = /^(localhost|(::ffff:)?127(\.\d{1,3}){3}|::1|\[::1])$/;
const PROXY_HEADERS = ["forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip"];

/** Which requests to serve: those with a token, or if there is none, those from this machine. */
export class Access {
  readonly #origins: string[];
  readonly #tokens: Buffer[];

  constructor(origins: readonly string[], tokens: readonly string[]) {
    this.#origins = origins.map((origin) => {
      const url = webAddress(origin);
      if (!url) throw badArgument(`"${origin}" is not an origin such as https://example.org.`);
      return url.origin;
    });
    if (!Array.isArray(tokens) || !tokens.every((token) => TOKEN.test(token)))
      throw badArgument("A token is 16 to 512 letters, digits and the signs + / = . _ ~ and -.");
    this.#tokens = tokens.map(digest);
  }

  checkListening(host: string): void {
    if (this.#tokens.length > 0 || LOOPBACK.test(host)) return;
    throw badArgument(
      `Listening on ${host} reaches beyond this machine, so it needs a token. ` +
        "Set VEILCAST_TOKEN, or give --token-file or the option tokens.",
    );
  }

  /** Every token is compared, as a digest, so the time tells nothing of any. */
  admits(headers: IncomingHttpHeaders): boolean {
    const offered = digest(tokenIn(headers) ?? "");
    const matches = this.#tokens.filter((token) => timingSafeEqual(token, offered));
    return this.#tokens.length === 0 || matches.length > 0;
  }

  /**
   * Why a server with no token refuses a request, if it does. Any page that the user visits can
   * reach a loopback port: directly, which shows in Origin, or by rebinding its own name to this
   * address, which shows in Host. Programs send no Origin.
   */
  refusal(headers: IncomingHttpHeaders, peer = "localhost"): string | undefined {
    if (this.#tokens.length > 0) return undefined;
    const { host = "", origin } = headers;
    const name = /[@/\\?#]/.test(host) ? undefined : webAddress(`http://${host}`)?.hostname;
    const proxied = PROXY_HEADERS.some((header) => header in headers);
    if (proxied || !LOOPBACK.test(peer) || !LOOPBACK.test(name ?? ""))
      return "This server has no token, so it serves only its own machine, and through no proxy.";
    if (origin === undefined) return undefined;
    const page = webAddress(origin);
    if (page && (LOOPBACK.test(page.hostname) || this.#origins.includes(page.origin)))
      return undefined;
    return "This Origin is neither loopback nor named with --allow-origin.";
  }
}

function digest(token: string): Buffer {
  return createHash("sha256").update(token).digest();
}

function webAddress(text: string): URL | undefined {
  return /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
}

function badArgument(message: string): VeilcastError {
  return new VeilcastError("bad-argument", message);
}
