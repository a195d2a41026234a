import { type Bank, findGpu, type Info } from "veilcast";
import { bytesOf, type FrameCost, type Span, timesOf } from "../frames/cost.ts";
import { byId, setText } from "./dom.ts";
import { formatBytes, formatCount, formatDuration, formatRate, UNMEASURED } from "./format.ts";

/** The server names the bank's capacity, so it must not decide how many elements are made. */
const MOST_BANK_CELLS = 32;

export function showInfo(info: Info | undefined): void {
  // Between jobs the page keeps the last lane's layout, so that it does not jump.
  if (info) document.body.dataset.lane = info.lane;
  byId("lane").dataset.running = info?.lane ?? "";
  setText("lane", info?.lane ?? UNMEASURED);
  setText("engine", info?.engine ?? UNMEASURED);
  setText("ciphertexts", info ? `${formatCount(info.ciphertexts, "ciphertext")} a frame` : "");
}

/** Unknown until WebGPU is in use, since looking for an adapter can wake a sleeping GPU. */
let adapterNote: string | undefined;

/** The backend at work now, which is not the one asked for if that has failed. */
export function showBackend(info: Info | undefined): void {
  const backend = info?.backend ?? UNMEASURED;
  if (backend === "webgpu" && adapterNote === undefined) {
    adapterNote = "";
    findGpu().then(
      ({ software }) => {
        if (software) adapterNote = " (software)";
      },
      () => {},
    );
  }
  setText("backend", backend === "webgpu" ? `${backend}${adapterNote}` : backend);
  if (info) byId("cycles").hidden = backend !== "rtl";
}

export function showRate(perSecond: number | undefined): void {
  setText("rate", perSecond === undefined ? UNMEASURED : formatRate(perSecond));
}

export function showCost(cost: FrameCost | undefined): void {
  setText("latency", cost ? formatDuration(cost.latencyMs) : UNMEASURED);
  setText("bytes-up", cost ? (cost.bytesUp / cost.pixels).toFixed(2) : UNMEASURED);
  setText("bytes-down", cost ? (cost.bytesDown / cost.pixels).toFixed(2) : UNMEASURED);
  setText("encrypt-cycles", cost?.encryptCycles?.toLocaleString("en") ?? UNMEASURED);
  setText("decrypt-cycles", cost?.decryptCycles?.toLocaleString("en") ?? UNMEASURED);
  setText("prepare-time", cost ? formatDuration(cost.prepareMs) : UNMEASURED);
  showBars(timesOf(cost), "time", cost && formatDuration);
  showBars(bytesOf(cost), "size", cost && formatBytes);
}

function showBars(spans: Span[], unit: string, format?: (amount: number) => string): void {
  for (const { name, amount, start, share } of spans) {
    setText(`${name}-${unit}`, format?.(amount) ?? UNMEASURED);
    Object.assign(byId(`${name}-bar`).style, { left: `${100 * start}%`, width: `${100 * share}%` });
  }
}

export function showBank(bank: Bank | undefined): void {
  setText("bank", bank ? `${bank.ready} of ${bank.capacity}` : UNMEASURED);
  const length = Math.min(bank?.capacity ?? 0, MOST_BANK_CELLS);
  const filled = bank ? Math.ceil((bank.ready * length) / bank.capacity) : 0;
  const cells = byId("bank-cells");
  if (cells.children.length !== length) {
    cells.replaceChildren(...Array.from({ length }, () => document.createElement("span")));
  }
  for (const [index, cell] of [...cells.children].entries()) {
    cell.classList.toggle("ready", index < filled);
  }
}
