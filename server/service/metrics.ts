import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";

/** What `/metrics` reports. No label comes from a client, so their number is bounded. */
export class Metrics {
  readonly registry = new Registry();
  readonly #registers = [this.registry];
  readonly bytes = this.#counter("socket_bytes", "Bytes of messages", "direction");
  readonly frames = this.#counter("frames", "Frames answered", "lane");
  readonly work = this.#counter("work_seconds", "Time spent on masks and on replies", "stage");
  readonly endings = this.#counter("endings", "Connections that the server ended", "code");
  readonly batchSeconds = new Histogram({
    name: "veilcast_batch_seconds",
    help: "From a batch's start to its last reply",
    labelNames: ["lane"],
    buckets: [0.005, 0.02, 0.1, 0.25, 1, 5, 20, 100],
    registers: this.#registers,
  });
  #hasDefaults = false;

  gauge(name: string, help: string, read: () => number): void {
    new Gauge({
      name: `veilcast_${name}`,
      help,
      registers: this.#registers,
      collect() {
        this.set(read());
      },
    });
  }

  report(): Promise<string> {
    // These watch the event loop from then on, which only a server that is scraped should pay for.
    if (!this.#hasDefaults) collectDefaultMetrics({ register: this.registry });
    this.#hasDefaults = true;
    return this.registry.metrics();
  }

  #counter(name: string, help: string, label: string): Counter {
    const registers = this.#registers;
    return new Counter({ name: `veilcast_${name}_total`, help, labelNames: [label], registers });
  }
}
