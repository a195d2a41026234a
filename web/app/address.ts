/** What the page's own address says, besides the video's settings. */
export interface Address {
  /** The folder of the server: the one named by a camera's link or by `?server=`, or else the page's own. */
  server: URL;
  /** From `#token=`. */
  token?: string;
  /** The fragment without the token, which is not to stay in the address bar or be shared. */
  fragment: string;
  complaint?: string;
}

export const isCameraLink = (fragment: string): boolean => fragment.startsWith("camera=");

export function readAddress(href: string): Address {
  const { searchParams, hash } = new URL(href);
  const parts = hash.slice(1).split("&");
  const isToken = (part: string): boolean => part.startsWith("token=");
  const fragment = parts.filter((part) => !isToken(part)).join("&");
  // Tokens are often base64, whose plus is no space.
  const token = new URLSearchParams(parts.find(isToken)?.replaceAll("+", "%2B")).get("token");

  const own = new URL(".", href);
  const linked = isCameraLink(fragment) ? new URLSearchParams(fragment).get("server") : null;
  const named = linked ?? searchParams.get("server");
  if (!named) return { server: own, token: token || undefined, fragment };
  if (!/^https?:\/\//i.test(named) || !URL.canParse(named)) {
    // The token was meant for another server, so this one does not get it.
    return { server: own, fragment, complaint: "The server must be an http or https address." };
  }
  const { origin, pathname } = new URL(named);
  const server = new URL(origin + pathname.replace(/\/?$/, "/"));
  return { server, token: token || undefined, fragment };
}

/** A camera's link that opens this copy of the page, which its user trusts, and not the server's. */
export function linkThrough(pageHref: string, server: URL, fragment: string): string {
  const page = Object.assign(new URL(pageHref), { search: "", hash: "" });
  const fields = new URLSearchParams(fragment.slice(1));
  fields.delete("server");
  if (new URL(".", page).href !== server.href) fields.set("server", server.href);
  return `${page}#${fields}`;
}
