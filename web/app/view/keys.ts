import type { Info, Progress } from "veilcast";
import { byId, setProgress, setText } from "./dom.ts";
import { formatBytes, UNMEASURED } from "./format.ts";

const STAGES = ["keygen", "upload"] as const;

/** The boot lane's keys: a small bar while they travel, and a large one if a job waits for them. */
export class KeyProgress {
  #done = { keygen: 0, upload: 0 };
  #total = 0;

  get underWay(): boolean {
    return this.#done.upload < this.#total;
  }

  record({ stage, done, total }: Progress): void {
    if (stage === "frame") return;
    // Another preset's keys start from nothing.
    if (total !== this.#total) this.reset();
    this.#total = total;
    this.#done[stage] = done;
  }

  reset(): void {
    this.#done = { keygen: 0, upload: 0 };
    this.#total = 0;
  }

  /** `info` is the running job's, if there is one. */
  show(info: Info | undefined, awaited: boolean): void {
    for (const stage of STAGES) {
      setProgress(`${stage}-progress`, this.#done[stage] / this.#total);
      setText(`${stage}-detail`, formatBytes(this.#done[stage]));
    }
    byId("key-wait").hidden = !awaited;
    byId("key-progress").hidden = !this.underWay;
    setProgress("key-progress", this.#done.upload / this.#total);
    setText("key-bytes", this.#summary(info));
  }

  #summary(info: Info | undefined): string {
    if (this.underWay) return `${Math.floor((100 * this.#done.upload) / this.#total)}% sent`;
    if (!info) return UNMEASURED;
    if (info.keyBytes > 0) return formatBytes(info.keyBytes);
    return info.lane === "boot" ? "already there" : "none sent";
  }
}
