/** Two ways to a conversation: through a server's socket, and straight into it. */
import { once, setMaxListeners } from "node:events";
import WebSocket from "ws";
import { Conversation, type Services } from "../../server/service/conversation.ts";
import { VeilcastError } from "../../web/sdk/errors.ts";
import { encodeControl } from "../../web/sdk/protocol/control.ts";
import { MAX_MESSAGE_BYTES } from "../../web/sdk/protocol/limits.ts";
import type { Dice } from "./dice.ts";
import { jobOf } from "./scenes.ts";

export interface Wire {
  readonly heard: Uint8Array[];
  readonly isOpen: boolean;
  /** Gives true if it was refused, and the conversation stands where it stood. */
  send(message: Uint8Array): Promise<boolean>;
  /** Something that only a socket can get wrong. */
  misframe?(message: Uint8Array, dice: Dice): void;
  /** Resolves when the server has dealt with all that was sent. */
  finish(): Promise<unknown>;
  hangUp(isClean: boolean): void;
}

export async function socketWire(url: string): Promise<Wire> {
  const socket = new WebSocket(`${url}/stream`, { perMessageDeflate: false });
  const heard: Uint8Array[] = [];
  socket.on("message", (message: Buffer) => heard.push(message));
  await once(socket, "open");
  // A server may hang up while this end still writes.
  const closed = new Promise((resolve) => socket.on("error", () => {}).on("close", resolve));
  return {
    heard,
    get isOpen() {
      return socket.readyState === WebSocket.OPEN;
    },
    async send(message) {
      socket.send(message);
      return false;
    },
    misframe: (message, dice) =>
      dice.pick([
        () => socket.send(message, { binary: false }),
        () => socket.send(message, { mask: false }),
        () => socket.send(Buffer.concat([message], MAX_MESSAGE_BYTES + dice.below(2))),
      ])(),
    finish() {
      // A job waits for every earlier answer, and an empty message ends any conversation.
      socket.send(encodeControl(jobOf("")));
      socket.send(new Uint8Array());
      return closed;
    },
    hangUp: (isClean) => (isClean ? socket.close(1000) : socket.terminate()),
  };
}

/** These are refused before anything is changed, so the next mutant needs no new conversation. */
const UNPARSED = /^A (control )?message is (invalid|past)/;
const GONE = {
  clean: new VeilcastError("closed", "It has gone."),
  lost: new VeilcastError("connection-lost", "It has gone."),
};

export function directWire(services: Services): Wire {
  const [heard, ended] = [[] as Uint8Array[], new AbortController()];
  const { signal } = ended;
  setMaxListeners(0, signal);
  const fail = (error: unknown): void => {
    if (signal.aborted) return;
    const { code, message } = VeilcastError.from(error, "internal", "The conversation threw");
    heard.push(encodeControl({ type: "failed", code, message }));
    ended.abort(error);
  };
  const notify = (message: Uint8Array): void => void (signal.aborted || heard.push(message));
  const send = async (message: Uint8Array): Promise<void> => notify(message);
  const conversation = new Conversation(services, { signal, fail, notify, send });
  return {
    heard,
    get isOpen() {
      return !signal.aborted;
    },
    async send(message) {
      try {
        await conversation.receive(message);
      } catch (error) {
        if (error instanceof VeilcastError && UNPARSED.test(error.message)) return true;
        fail(error);
      }
      return false;
    },
    finish: () => conversation.drained().catch(fail),
    hangUp: (isClean) => ended.abort(isClean ? GONE.clean : GONE.lost),
  };
}
