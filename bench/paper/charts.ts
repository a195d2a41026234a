import * as Plot from "@observablehq/plot";
import { INKS, savePlot } from "../plot.ts";
import { format } from "../report.ts";
import { type Measured, VALUES } from "./contender.ts";
import { BANDWIDTHS, FRAMES } from "./published.ts";

/** Each row's times and upload, as dots on logarithmic scales. */
export function drawCosts(techniques: Measured[], presets: Measured[]): Promise<void> {
  const rows = [...techniques, ...presets];
  const dots = rows.flatMap((row) =>
    Object.entries({
      "Encrypt, ms": row.encryptMs,
      "Decrypt, ms": row.decryptMs,
      "Upload, MB": row.bytesUp / 1e6,
    }).map(([cost, x]) => ({
      cost,
      x,
      name: row.name,
      ink: presets.includes(row) ? INKS.ours : INKS.paper,
    })),
  );
  const place = { fx: "cost", x: "x", y: "name", fill: "ink" };
  const least = Math.min(...dots.map(({ x }) => x));
  return savePlot("paper-costs", `A client's time and upload for ${format(VALUES)} values`, {
    height: 70 + 28 * rows.length,
    marginLeft: 200,
    marginTop: 34,
    marginBottom: 34,
    fx: { domain: [...new Set(dots.map(({ cost }) => cost))], label: null },
    x: { type: "log", label: null, insetLeft: 12, insetRight: 44, ...decades(least, 4) },
    y: { domain: rows.map(({ name }) => name), label: null, tickSize: 0 },
    color: { type: "identity" },
    marks: [
      Plot.frame({ strokeOpacity: 0.25 }),
      Plot.dot(dots, { ...place, r: 4.5 }),
      Plot.text(dots, { ...place, text: ({ x }) => format(x), textAnchor: "start", dx: 9 }),
    ],
  });
}

/** The paper's Figure 11: the frames a second that fit a link. */
export function drawFrameRates(plain: Measured, both: Measured, presets: Measured[]) {
  type Frame = (typeof FRAMES)[number];
  const line = ({ name, bytesUp }: Measured, ink: string) => ({
    name,
    ink,
    bytes: ({ pixels }: Frame) => (bytesUp * pixels) / VALUES,
  });
  const lines = [
    line(plain, INKS.plain),
    line(both, INKS.paper),
    {
      name: "Boosted-Deflation, packed",
      ink: INKS.paper,
      bytes: ({ packed }: Frame) => both.bytesUp / packed,
    },
    ...presets.map((preset) => line(preset, INKS.ours)),
  ];
  const points = lines.flatMap(({ bytes, ...line }) =>
    FRAMES.flatMap((frame) =>
      BANDWIDTHS.map((x) => ({ ...line, frame: frame.name, x, y: (1e6 * x) / bytes(frame) })),
    ),
  );
  const place = { fx: "frame", x: "x", y: "y", z: "name" };
  const ends = points.filter(
    ({ frame, x }) => frame === FRAMES.at(-1)?.name && x === BANDWIDTHS[1],
  );
  return savePlot("paper-frame-rate", "Grey frames a second against bandwidth", {
    height: 460,
    marginLeft: 56,
    marginRight: 200,
    marginTop: 50,
    marginBottom: 46,
    fx: { label: null },
    x: {
      type: "log",
      label: "Bandwidth, MB/s",
      labelAnchor: "center",
      inset: 16,
      ticks: [BANDWIDTHS[0], 25, 50, BANDWIDTHS[1]],
      tickFormat: String,
    },
    y: { type: "log", label: "Frames a second", inset: 10, ...decades(0.1, 5) },
    color: { type: "identity" },
    marks: [
      Plot.frame({ strokeOpacity: 0.25 }),
      Plot.line(points, { ...place, stroke: "ink", strokeWidth: 2 }),
      Plot.text(ends, { ...place, text: "name", fill: "ink", textAnchor: "start", dx: 22 }),
    ],
  });
}

/** Ticks and a grid at `count` powers of ten, from the first that is at least `least`. */
function decades(least: number, count: number) {
  const first = Math.ceil(Math.log10(least));
  const ticks = Array.from({ length: count }, (_, at) => 10 ** (first + at));
  return { ticks, grid: true, tickFormat: format };
}
