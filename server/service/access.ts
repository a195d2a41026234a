const LOOPBACK = /^(localhost|127(\.\d{1,3}){3}|\[::1])$/;

/**
 * Which requests to serve. Any page that the user visits can reach a loopback port: directly,
 * which shows in Origin, or by rebinding its own name to this address, which shows in Host.
 */
export class Access {
  readonly #allowed: URL[];

  constructor(origins: readonly string[]) {
    this.#allowed = origins.map((origin) => {
      const url = webAddress(origin);
      if (!url) throw new TypeError(`"${origin}" is not an origin such as https://example.org`);
      return url;
    });
  }

  /** Why a request with these headers is refused, if it is. Programs send no Origin. */
  refusal({ host = "", origin }: { host?: string; origin?: string }): string | undefined {
    const name = /[@/\\?#]/.test(host) ? undefined : webAddress(`http://${host}`)?.hostname;
    if (
      !name ||
      !(LOOPBACK.test(name) || this.#allowed.some(({ hostname }) => hostname === name))
    ) {
      return "This Host is neither loopback nor named with --allow-origin.";
    }
    if (origin === undefined) return undefined;
    const page = webAddress(origin);
    if (
      page &&
      (LOOPBACK.test(page.hostname) || this.#allowed.some((url) => url.origin === page.origin))
    ) {
      return undefined;
    }
    return "This Origin is neither loopback nor named with --allow-origin.";
  }
}

function webAddress(text: string): URL | undefined {
  return /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
}
