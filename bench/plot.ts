import { writeFile } from "node:fs/promises";
import { type PlotOptions, plot } from "@observablehq/plot";
import { parseHTML } from "linkedom";
import { CHECKOUT } from "./checkout.ts";

/** Colours for marks, which follow the reader's scheme. */
export const INKS = { ours: "var(--ours)", paper: "var(--paper)", plain: "var(--plain)" };

// The background is the image's own, so it stays legible where page and system schemes differ.
const STYLE =
  "svg{font-size:13px;color:#1f2328;background:#fff;--ours:#0a7062;--paper:#b8401a;--plain:#656d76}" +
  "@media(prefers-color-scheme:dark){" +
  "svg{color:#e6edf3;background:#0d1117;--ours:#5fdcc4;--paper:#ff9168;--plain:#9198a1}}";

/** Draws docs/NAME.svg. */
export async function savePlot(name: string, title: string, options: PlotOptions): Promise<void> {
  const { document } = parseHTML("<html></html>");
  const svg = plot({ width: 820, ...options, document });
  svg.setAttribute("xmlns", "http://www.w3.org/2000/svg");
  // Its own sheet is for a plot inside a page.
  svg.querySelector("style")?.remove();
  for (const [tag, textContent] of Object.entries({ style: STYLE, title })) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    svg.prepend(Object.assign(element, { textContent }));
  }
  const path = `docs/${name}.svg`;
  const short = svg.outerHTML.replace(/\d+\.\d{6,}/g, (long) => Number(long).toFixed(2));
  await writeFile(new URL(path, CHECKOUT), `${short}\n`);
  console.log(`\nDrew ${path}.`);
}
