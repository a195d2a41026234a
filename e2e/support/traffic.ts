/** The protocol's envelope, read without the code under test. */
const KINDS = { 1: "control", 2: "key piece", 3: "ciphertext", 4: "reply" };
const OPENING = "VEIL\x01";
const ENVELOPE_BYTES = OPENING.length + 1;

const textOf = (control) => control.toString("utf8", ENVELOPE_BYTES);

function kindOf(payload) {
  if (typeof payload === "string") return "text";
  if (payload.toString("latin1", 0, OPENING.length) !== OPENING) return "unknown";
  return KINDS[payload[OPENING.length]] ?? "unknown";
}

/** Every message on every socket of a page and its workers, in the order that Chromium saw them. */
export class Traffic {
  sockets = [];
  messages = [];

  constructor(page) {
    page.on("websocket", (socket) => {
      this.sockets.push(socket.url());
      socket.on("framesent", ({ payload }) => this.#record("client", payload));
      socket.on("framereceived", ({ payload }) => this.#record("server", payload));
    });
  }

  /** The bytes of one end's messages: all, or those of one kind. */
  from(sender, kind) {
    return this.messages
      .filter((message) => message.sender === sender && (!kind || message.kind === kind))
      .map(({ bytes }) => bytes);
  }

  controlTexts(sender) {
    return this.from(sender, "control").map(textOf);
  }

  controls(sender, type) {
    return this.controlTexts(sender)
      .map((text) => JSON.parse(text))
      .filter((control) => control.type === type);
  }

  /** The lane of each job that the server accepted. */
  get lanes() {
    return this.controls("server", "accepted").map(({ manifest }) => manifest.lane);
  }

  /** The most frames that were ever unanswered at once. */
  get mostInFlight() {
    let [inFlight, most] = [0, 0];
    for (const { kind, bytes } of this.messages) {
      const { type } = kind === "control" ? JSON.parse(textOf(bytes)) : {};
      if (type === "frames") most = Math.max(most, ++inFlight);
      if (type === "cost") inFlight--;
    }
    return most;
  }

  #record(sender, payload) {
    this.messages.push({ sender, kind: kindOf(payload), bytes: Buffer.from(payload) });
  }
}
