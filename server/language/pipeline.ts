import {
  MAX_CHANNELS,
  MAX_INPUTS,
  MAX_NUMBERS,
  MAX_SAMPLES,
  type Shape,
} from "../../web/sdk/protocol/limits.ts";
import type { Panels } from "../../web/sdk/protocol/manifest.ts";
import { type PresetName, presetNames } from "../scheme.ts";
import { Image, type Trace } from "./image.ts";
import { type Lattice, type Signal, signalOf } from "./signal.ts";
import { placeOf, Step, StepError } from "./step.ts";

/** Gets a frame for each input, and gives an image, rows of images, a number or a list of numbers. */
export type Definition = (
  ...frames: Image[]
) => Image | readonly Image[] | readonly (readonly Image[])[];

export interface PipelineOptions {
  description?: string;
  /** The frames that it takes at once. Default: as many as the definition names. */
  inputs?: number;
  /** Makes the inputs real numbers from the first to the second, and the results real too. */
  range?: readonly [number, number];
  /** The largest error allowed in a result. It makes the results real numbers. */
  tolerance?: number;
  /** `deep` gives 16 bits of precision, and is several times slower. Default `video`. */
  preset?: PresetName;
  /** The text that clients are shown, or `false` for none. Default: the definition's own. */
  source?: string | false;
}

/** A pipeline's definition, worked through for one shape of frame. */
export interface Graph {
  /** By panel and then by channel, or the numbers; each with the step that gave it. */
  results: { signal: Signal; step: Step }[];
  /** Nothing if the results are numbers. */
  lattice: Lattice | undefined;
  /** How the images lie, if there are rows of them. */
  panels: Panels | undefined;
  /** Whether one result stands for all channels, because each is treated alike. */
  stacked: boolean;
}

export class Pipeline {
  readonly name: string;
  readonly description: string;
  readonly inputs: number;
  readonly range: readonly [number, number] | undefined;
  readonly tolerance: number | undefined;
  readonly preset: PresetName;
  readonly source: string | undefined;
  readonly #define: Definition;

  /** @internal */
  constructor(name: string, define: Definition, options: PipelineOptions) {
    const { description = "", range, tolerance, preset = "video" } = options;
    const { inputs = Math.max(1, define?.length), source = String(define) } = options;
    const needs = {
      "a name of 1 to 100 printable characters":
        typeof name === "string" && /^\P{Cc}{1,100}$/u.test(name),
      "a function": typeof define === "function",
      [`1 to ${MAX_INPUTS} inputs`]: Number.isInteger(inputs) && inputs > 0 && inputs <= MAX_INPUTS,
      "a range from a lower number to a higher":
        !range || (Number.isFinite(range[1] - range[0]) && range[0] < range[1]),
      "a tolerance above zero":
        tolerance === undefined || (Number.isFinite(tolerance) && tolerance > 0),
      [`the preset ${presetNames.join(" or ")}`]: presetNames.includes(preset),
    };
    for (const [need, met] of Object.entries(needs)) {
      if (!met) throw new TypeError(`The pipeline "${name}" needs ${need}.`);
    }
    this.name = name;
    this.description = description;
    this.inputs = inputs;
    this.range = range;
    this.tolerance = tolerance;
    this.preset = preset;
    this.source = source || undefined;
    this.#define = define;
  }

  /** @internal */
  graph({ width, height, channels }: Shape): Graph {
    const trace: Trace = { mixesChannels: false };
    const frames = Array.from({ length: this.inputs }, (_, input) => {
      const step = new Step("input", []);
      const signals = Array.from({ length: channels }, (_, channel) =>
        signalOf({ kind: "input", input, channel, step }),
      );
      return new Image(trace, step, signals, { width, height, step: 1 });
    });
    const { images, panels } = this.#results(frames);
    const [{ lattice }] = images;
    const stacked = !trace.mixesChannels;
    const count = lattice ? images[0].channels : images.flatMap(({ step }) => step.signals).length;
    const [most, what] = lattice ? [MAX_CHANNELS, "channels"] : [MAX_NUMBERS, "numbers"];
    if (count > most) throw new StepError(`it gives ${count} ${what}, past the limit of ${most}`);
    if (panels && images.length * images[0].width * images[0].height * count > MAX_SAMPLES)
      throw new StepError(`its panels have over ${MAX_SAMPLES / 1e6} million samples together`);
    const results = images.flatMap(({ step }) =>
      step.signals.slice(0, stacked ? 1 : undefined).map((signal) => ({ signal, step })),
    );
    return { results, lattice, panels, stacked };
  }

  #results(frames: Image[]): { images: Image[]; panels?: Panels } {
    let given: unknown[];
    try {
      given = [this.#define(...frames)].flat();
    } catch (cause) {
      if (cause instanceof StepError) throw cause;
      throw new StepError(`its definition${placeOf(cause)} threw ${cause}`, { cause });
    }
    if (given.length > 0 && given.every(Array.isArray)) return panelled(given);
    const fits = (image: unknown): image is Image =>
      image instanceof Image && (given.length === 1 || !image.lattice);
    if (given.length > 0 && given.every(fits)) return { images: given };
    throw new StepError(
      "it must return an image, a number such as frame.mean(), a list of numbers, or rows of images",
    );
  }
}

function panelled(rows: unknown[][]): { images: Image[]; panels: Panels } {
  const [images, columns] = [rows.flat(), rows[0].length];
  const formOf = (image: unknown): string | false =>
    image instanceof Image &&
    !!image.lattice &&
    JSON.stringify([image.channels, image.lattice.step, image.width, image.height]);
  const alike = images.every((image) => formOf(image) && formOf(image) === formOf(images[0]));
  if (columns === 0 || images.length > MAX_INPUTS || rows.some(({ length }) => length !== columns))
    throw new StepError(`its rows must be of one length, and hold 1 to ${MAX_INPUTS} images`);
  if (!alike) throw new StepError("its rows must hold images of one size, pooling and channels");
  return { images: images as Image[], panels: { columns, rows: rows.length } };
}

/**
 * Defines a pipeline. `define` is called for each shape of frame that a client asks for. An image
 * that it returns is rounded and clamped to 0..255, and is within one grey level on every pixel.
 */
export function pipeline(
  name: string,
  define: Definition,
  options: PipelineOptions = {},
): Pipeline {
  return new Pipeline(name, define, options);
}
