import assert from "node:assert/strict";
import { Access } from "../../server/service/access.ts";
import { bearer, protocolsFor } from "../../web/sdk/protocol/token.ts";
import { mutateText } from "./mutate.ts";
import { type Run, type Tally, tryEach } from "./tally.ts";

const TOKEN = "fuzz/token+0123456789==";
const OFFERS = { authorization: bearer(TOKEN), "sec-websocket-protocol": `${protocolsFor(TOKEN)}` };
const HOSTS = ["localhost:8080", "127.0.0.1:8080", "[::1]:8080"];

/** A request's token, Host and Origin, as the rules of access read them. */
export function fuzzHeaders(run: Run): Promise<Tally> {
  const [open, locked] = [new Access([], []), new Access([], [TOKEN])];
  return tryEach("Server: tokens, Host and Origin", run, (dice) => {
    if (dice.oneIn(2)) {
      const [name, valid] = dice.pick(Object.entries(OFFERS));
      const text = mutateText(valid, dice);
      if (!locked.admits({ [name]: text })) return "unauthorized";
      assert.match(text, /fuzz[/*]token\+0123456789[=!]{2}\s*(,|$)/);
      return "accepted";
    }
    const [host, isOrigin] = [mutateText(dice.pick(HOSTS), dice), dice.oneIn(2)];
    if (open.refusal(isOrigin ? { host: HOSTS[0], origin: `http://${host}` } : { host }))
      return "forbidden";
    assert.match(new URL(`http://${host}`).hostname, /^(localhost|127(\.\d+){3}|\[::1])$/);
    return "accepted";
  });
}
