import { openSocket } from "#platform";
import { MessageKind } from "#wasm";
import { VeilcastError } from "../errors.ts";
import { decodeControl, kindOf, ServerControl } from "../protocol/control.ts";
import { HEARTBEAT, MAX_MESSAGE_BYTES } from "../protocol/limits.ts";
import { protocolsFor } from "../protocol/token.ts";
import { Waits } from "./waits.ts";

/** The second says only that the caller did not ask for the close, and so may be back. */
const CLOSURE = { asked: 1000, failed: 4000 };
const MESSAGE_TOO_BIG = 1009;
const NOTICES = ["keys", "taken", "bank", "progress", "waiting"] as const;

/** What a server says unasked. */
export type Notice = Extract<ServerControl, { type: (typeof NOTICES)[number] }>;

/** What a server says in answer, with its size on the wire. */
export type Answer = { bytes: number } & (
  | Exclude<ServerControl, Notice | { type: "failed" | "alive" }>
  | { type: "reply"; message: Uint8Array }
  | { type: "public-key"; message: Uint8Array }
);

interface Expectation {
  types: readonly Answer["type"][];
  resolve(answer: Answer): void;
  reject(error: unknown): void;
}

/** A socket on which every answer is expected, in the order asked. Anything else ends it. */
export class Link {
  readonly host: string;
  readonly opened: Promise<void>;
  readonly waits = new Waits();
  readonly #socket: WebSocket;
  readonly #expected: Expectation[] = [];
  readonly #watch: ReturnType<typeof setInterval>;
  readonly #onFailure: (error: VeilcastError) => void;

  constructor(
    { url, token }: { url: string; token?: string },
    onNotice: (notice: Notice) => void,
    onFailure: (error: VeilcastError) => void,
  ) {
    this.host = new URL(url).hostname;
    this.#onFailure = onFailure;
    const socket = openSocket(url, protocolsFor(token));
    this.#socket = socket;
    socket.binaryType = "arraybuffer";
    let wasOpen = false;
    this.opened = this.waits.on(
      new Promise((resolve) => {
        socket.onopen = () => {
          wasOpen = true;
          resolve();
        };
      }),
    );
    let silences = 0;
    this.#watch = setInterval(() => {
      if (++silences > HEARTBEAT.misses) lose(": it went silent");
    }, HEARTBEAT.ms);
    socket.onmessage = ({ data }) => {
      if (this.waits.failed) return;
      silences = 0;
      try {
        this.#receive(data, onNotice);
      } catch (error) {
        this.fail(VeilcastError.from(error, "internal", "A message could not be handled"));
      }
    };
    const lose = (detail: string): void =>
      this.fail(
        wasOpen
          ? new VeilcastError("connection-lost", `The connection to the server was lost${detail}.`)
          : new VeilcastError("unreachable", `Cannot connect to ${url}${detail}.`),
      );
    // Only Node says why.
    socket.onerror = (event) => {
      const { error } = event as ErrorEvent;
      if (error?.code === "WS_ERR_UNSUPPORTED_MESSAGE_LENGTH") this.fail(tooLarge("sent"));
      else lose(error ? `: ${error.message}` : "");
    };
    socket.onclose = ({ code }) =>
      code === MESSAGE_TOO_BIG ? this.fail(tooLarge("refused")) : lose("");
  }

  send(message: Uint8Array): void {
    if (!this.waits.failed) this.#socket.send(message as Uint8Array<ArrayBuffer>);
  }

  /** The next answer that no earlier call has claimed, which must be of one of these types. */
  expect<T extends Answer["type"]>(...types: T[]): Promise<Extract<Answer, { type: T }>> {
    // Not one of `waits`: an answer that has come must outlive a failure close behind it.
    return new Promise<Answer>((resolve, reject) => {
      this.waits.check();
      this.#expected.push({ types, resolve, reject });
    }) as Promise<Extract<Answer, { type: T }>>;
  }

  /** Closes the socket. The server is never told what failed, so a reason cannot leak anything. */
  fail(error: VeilcastError): void {
    if (this.waits.failed) return;
    this.waits.fail(error);
    for (const { reject } of this.#expected.splice(0)) reject(error);
    clearInterval(this.#watch);
    this.#socket.close(error.code === "closed" ? CLOSURE.asked : CLOSURE.failed);
    this.#onFailure(error);
  }

  #receive(data: ArrayBuffer | string, onNotice: (notice: Notice) => void): void {
    if (typeof data === "string") throw new VeilcastError("bad-message", "The server sent text.");
    const [message, bytes] = [new Uint8Array(data), data.byteLength];
    if (bytes > MAX_MESSAGE_BYTES) throw tooLarge("sent");
    const kind = kindOf(message);
    if (kind === MessageKind.Reply) this.#answer({ type: "reply", message, bytes });
    else if (kind === MessageKind.PublicKey) this.#answer({ type: "public-key", message, bytes });
    else if (kind === MessageKind.Control) this.#control(message, onNotice);
    else
      throw new VeilcastError("bad-message", "The server sent a message that only clients send.");
  }

  #control(message: Uint8Array, onNotice: (notice: Notice) => void): void {
    const control = decodeControl(ServerControl, message);
    if (control.type === "failed") throw new VeilcastError(control.code, control.message);
    if (isNotice(control)) onNotice(control);
    else if (control.type !== "alive") this.#answer({ ...control, bytes: message.length });
  }

  #answer(answer: Answer): void {
    if (!this.#expected[0]?.types.includes(answer.type)) {
      throw new VeilcastError("bad-message", `The server sent "${answer.type}" out of order.`);
    }
    this.#expected.shift()?.resolve(answer);
  }
}

function isNotice(control: ServerControl): control is Notice {
  return NOTICES.some((type) => type === control.type);
}

function tooLarge(verb: string): VeilcastError {
  return new VeilcastError("too-large", `The server ${verb} a message that is too large.`);
}
