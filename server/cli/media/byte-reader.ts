/** Takes lines and runs of bytes from a stream, holding one chunk of it at a time. */
export class ByteReader {
  readonly #chunks: AsyncIterator<Buffer>;
  #chunk: Buffer = Buffer.alloc(0);

  constructor(stream: AsyncIterable<Buffer>) {
    this.#chunks = stream[Symbol.asyncIterator]();
  }

  /** Gives fewer only at the stream's end. */
  async read(length: number): Promise<Buffer> {
    const bytes = Buffer.allocUnsafeSlow(length);
    let filled = 0;
    while (filled < length && (await this.#refill())) {
      filled += this.#take(length - filled).copy(bytes, filled);
    }
    return bytes.subarray(0, filled);
  }

  /** Includes the line feed, unless the limit or the stream's end came first. */
  async readLine(limit: number): Promise<string> {
    let line = "";
    while (line.length < limit && !line.endsWith("\n") && (await this.#refill())) {
      const length = Math.min(this.#chunk.indexOf("\n") + 1 || limit, limit - line.length);
      // Latin-1 keeps one character to a byte, so lengths are offsets and any text survives.
      line += this.#take(length).toString("latin1");
    }
    return line;
  }

  async peek(length: number): Promise<Buffer> {
    const bytes = await this.read(length);
    this.#chunk = Buffer.concat([bytes, this.#chunk]);
    return bytes;
  }

  async *rest(): AsyncGenerator<Buffer> {
    while (await this.#refill()) yield this.#take(this.#chunk.length);
  }

  #take(length: number): Buffer {
    const taken = this.#chunk.subarray(0, length);
    this.#chunk = this.#chunk.subarray(length);
    return taken;
  }

  async #refill(): Promise<boolean> {
    while (this.#chunk.length === 0) {
      const { done, value } = await this.#chunks.next();
      if (done) return false;
      this.#chunk = value;
    }
    return true;
  }
}
