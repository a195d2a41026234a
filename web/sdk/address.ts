import { VeilcastError } from "./errors.ts";

/** One of a server's endpoints, from its page's address or its socket's, in either scheme. */
export function endpoint(server: string | URL, name: "stream" | "pipelines" | "engines"): URL {
  const base = globalThis.location?.href;
  const url = URL.canParse(server, base) ? new URL(server, base) : undefined;
  if (!url || !/^(http|ws)s?:$/.test(url.protocol)) {
    throw new VeilcastError("bad-argument", `"${server}" is not an http or ws address.`);
  }
  const folder = url.pathname.replace(/\/(stream\/?|index\.html)?$/, "");
  const scheme =
    (name === "stream" ? "ws" : "http") + (/^(http|ws)s:$/.test(url.protocol) ? "s" : "");
  return new URL(`${scheme}://${url.host}${folder}/${name}`);
}
