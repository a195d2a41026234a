import { openSocket } from "#platform";
import { MessageKind } from "#wasm";
import { VeilcastError } from "../errors.ts";
import { decodeControl, kindOf, ServerControl } from "../protocol/control.ts";
import { MAX_MESSAGE_BYTES } from "../protocol/limits.ts";
import { Waits } from "./waits.ts";

const NORMAL_CLOSURE = 1000;
const MESSAGE_TOO_BIG = 1009;

/** What a server says unasked. */
export type Notice = Extract<ServerControl, { type: "bank" | "progress" }>;

/** What a server says in answer, with its size on the wire. */
export type Answer = { bytes: number } & (
  | Exclude<ServerControl, Notice | { type: "failed" }>
  | { type: "reply"; message: Uint8Array }
);

interface Expectation {
  types: readonly Answer["type"][];
  resolve(answer: Answer): void;
}

/** A socket on which every answer is expected, in the order asked. Anything else ends it. */
export class Link {
  readonly opened: Promise<void>;
  readonly waits = new Waits();
  readonly #socket: WebSocket;
  readonly #expected: Expectation[] = [];
  readonly #onFailure: (error: VeilcastError) => void;

  constructor(
    url: string,
    onNotice: (notice: Notice) => void,
    onFailure: (error: VeilcastError) => void,
  ) {
    this.#onFailure = onFailure;
    const socket = openSocket(url);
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
    socket.onmessage = ({ data }) => {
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
    socket.onerror = (event) => lose("message" in event ? `: ${event.message}` : "");
    socket.onclose = ({ code }) => {
      if (code !== MESSAGE_TOO_BIG) return lose("");
      this.fail(new VeilcastError("too-large", "The server refused a message as too large."));
    };
  }

  send(message: Uint8Array): void {
    if (!this.waits.failed) this.#socket.send(message as Uint8Array<ArrayBuffer>);
  }

  /** The next answer that no earlier call has claimed, which must be of one of these types. */
  expect<T extends Answer["type"]>(...types: T[]): Promise<Extract<Answer, { type: T }>> {
    const answer = new Promise<Answer>((resolve) => this.#expected.push({ types, resolve }));
    return this.waits.on(answer as Promise<Extract<Answer, { type: T }>>);
  }

  /** Closes the socket. The server is never told why, so a reason cannot leak anything. */
  fail(error: VeilcastError): void {
    if (this.waits.failed) return;
    this.waits.fail(error);
    this.#socket.close(NORMAL_CLOSURE);
    this.#onFailure(error);
  }

  #receive(data: ArrayBuffer | string, onNotice: (notice: Notice) => void): void {
    if (typeof data === "string") throw new VeilcastError("bad-message", "The server sent text.");
    const [message, bytes] = [new Uint8Array(data), data.byteLength];
    if (bytes > MAX_MESSAGE_BYTES) {
      throw new VeilcastError("too-large", `The server sent a message of ${bytes} bytes.`);
    }
    const kind = kindOf(message);
    if (kind === MessageKind.Reply) this.#answer({ type: "reply", message, bytes });
    else if (kind === MessageKind.Control) this.#control(message, onNotice);
    else
      throw new VeilcastError("bad-message", "The server sent a message that only clients send.");
  }

  #control(message: Uint8Array, onNotice: (notice: Notice) => void): void {
    const control = decodeControl(ServerControl, message);
    if (control.type === "failed") throw new VeilcastError(control.code, control.message);
    if (control.type === "bank" || control.type === "progress") onNotice(control);
    else this.#answer({ ...control, bytes: message.length });
  }

  #answer(answer: Answer): void {
    const next = this.#expected.shift();
    if (!next?.types.includes(answer.type)) {
      throw new VeilcastError("bad-message", `The server sent "${answer.type}" out of order.`);
    }
    next.resolve(answer);
  }
}
