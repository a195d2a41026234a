import type { RedisOptions } from "ioredis";
import { VeilcastError } from "../../../web/sdk/errors.ts";

export type Address = Pick<RedisOptions, "host" | "port" | "username" | "password" | "db" | "tls">;

/** No error quotes the URL, which can hold a password. */
export function parseAddress(text: string): Address {
  try {
    const { protocol, hostname, port, username, password, pathname, search, hash } = new URL(text);
    const scheme = /^(?:redis|valkey)(s?):$/.exec(protocol);
    if (scheme && hostname && /^\/?\d*$/.test(pathname) && !search && !hash) {
      return {
        host: hostname.replace(/^\[|\]$/g, ""),
        port: Number(port || 6379),
        username: decodeURIComponent(username),
        password: decodeURIComponent(password),
        db: Number(pathname.slice(1)),
        tls: scheme[1] ? {} : undefined,
      };
    }
  } catch {
    // Refused below, without the cause.
  }
  throw new VeilcastError(
    "bad-argument",
    "Give the queue as redis://[[USER]:PASSWORD@]HOST[:PORT][/DB], or rediss:// for TLS.",
  );
}
