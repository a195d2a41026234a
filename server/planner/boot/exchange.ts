/** What passes between the boot lane and its client. */
import { arcsineTable } from "#wasm-server";
import type { Aid, Feed, Manifest } from "../../../web/sdk/protocol/manifest.ts";
import { hasWholeWeights, type SourceOf } from "../../language/signal.ts";
import type { Step } from "../../language/step.ts";
import { aligned, bytesOf } from "../../scheme.ts";
import { NO_NOISE, Noise } from "../analysis/noise.ts";
import { aidRange, middle, union } from "../analysis/ranges.ts";
import { uploadNoise } from "../analysis/upload.ts";
import type { ErrorModel, Widths } from "../analysis/widths.ts";
import { after, type Context, compute, Flow, type Place, type Upload, type Wire } from "../flow.ts";
import { type Task, turnOf } from "../task.ts";
import type { Circuit } from "./circuit.ts";
import { toCoefficients } from "./coefficients.ts";
import { type Encoding, finishBoot, spanOf } from "./finish.ts";
import { maskPlan } from "./mask.ts";
import type { Value } from "./value.ts";

/** Bits beyond a result's own. With these, a trip to the client adds less error than a bootstrap. */
const AID_BITS: Widths = { up: 10, c0: 6, c1: 12 };
/** Coarser uploads would make errors of second order matter, such as the mean of a squared one. */
const LEAST_UPLOAD_BITS = 3;

export class Exchange {
  readonly flow = new Flow();
  readonly feeds: Feed[] = [];
  /** The operands of comparisons, whose errors must stay small though no result carries them. */
  readonly compared: (ErrorModel & { step: Step })[] = [];
  readonly leastUploadBits: number;
  readonly aidWidths: Widths;
  readonly #circuit: Circuit;
  readonly #task: Task;
  readonly #bits: number;
  readonly #uploads: Wire<Upload>[] = [];
  readonly #aids: (Place & { aid: Aid })[] = [];

  /** `accuracy` is the error allowed in a result, relative to its range. */
  constructor(circuit: Circuit, task: Task, accuracy: number) {
    this.#circuit = circuit;
    this.#task = task;
    this.#bits = Math.round(-Math.log2(accuracy));
    this.leastUploadBits = this.#capped(LEAST_UPLOAD_BITS);
    this.aidWidths = {
      up: this.#capped(AID_BITS.up),
      c0: this.#capped(AID_BITS.c0),
      c1: this.#capped(AID_BITS.c1),
    };
  }

  /** The client-aided steps, in the order that they run. */
  get rounds(): Manifest["rounds"] {
    const indexOf = ({ pass, perTile }: Place): number => 2 * pass + Number(perTile);
    return [...new Set(this.#aids.map(indexOf))]
      .sort((a, b) => a - b)
      .map((index) => ({
        perTile: index % 2 === 1,
        aids: this.#aids.filter((step) => indexOf(step) === index).map(({ aid }) => aid),
      }));
  }

  feed({ input, channel }: SourceOf<"input">): Value {
    const { scheme, ranges, takesReals, publicKey } = this.#task;
    const encoding = takesReals ? this.#circuit.linear(ranges.input) : ranges.input;
    const span = spanOf(encoding);
    const noise = uploadNoise(scheme, publicKey, this.feeds.length, span);
    this.feeds.push({
      input,
      channel,
      encoding: takesReals ? { ...ranges.input, gain: 1 / span } : { table: [...arcsineTable()] },
    });
    const upload = this.flow.upload(0, true);
    this.#uploads.push(upload);
    return this.#booted(upload, encoding, noise);
  }

  setFeedBits(bits: number): void {
    for (const upload of this.#uploads) upload.bits = bits;
  }

  reply(
    limb: Wire<Uint8Array>,
    place: Partial<Place>,
    count: (context: Context) => number,
    widths: () => Widths,
  ): void {
    const { scheme } = this.#task;
    this.flow.reply([limb], place, ([bytes], counter, context) =>
      scheme.bridge.reply(
        new BigUint64Array(aligned(bytes)),
        counter,
        count(context),
        widths().c0,
        widths().c1,
      ),
    );
  }

  /** Sends the operands to the client, and bootstraps what it makes of them. */
  aid(source: SourceOf<"aid">, operands: readonly Value[]): Value {
    const { scheme } = this.#task;
    const widths = this.aidWidths;
    // All operands share one scale, with room at both ends for their errors.
    const all = union(
      ...operands,
      ...(Number.isFinite(source.level) ? [{ low: source.level, high: source.level }] : []),
    );
    const span = 1.0625 * (all.high - all.low);
    const zero = middle(all) - span / 2;
    const exported = operands.map((value) => toCoefficients(this.#circuit.builder, value, span));
    const place = { ...after(exported.map(({ wire }) => wire)), perTile: !source.isNumber };
    const count = ({ layout, tile }: Context): number =>
      place.perTile ? layout.samples(tile) : scheme.degree;
    const noises = exported.map(({ wire, noise }, at) => {
      this.reply(wire, place, count, () => widths);
      const name = `aid ${this.#aids.length} ${at}`;
      return Noise.sum([
        noise,
        Noise.of(`${name} c0`, "uniform", span / 2 ** (widths.c0 + 1)),
        Noise.of(
          `${name} c1`,
          "gaussian",
          (span * Math.sqrt(scheme.ring.mainWeight / 12)) / 2 ** widths.c1,
        ),
      ]);
    });

    const isMax = source.function === "max";
    const { low, high } = aidRange(source, operands);
    // The operands' whole scale must fit in one turn of the answer, however little of it is kept.
    const encoding = this.#circuit.linear({
      low,
      high: Math.max(high, low + (isMax ? span / 4 : 1)),
    });
    const perUnit = 1 / spanOf(encoding);
    // Whole values can tie, so each is moved by a fraction that settles it.
    const isWhole = !isMax && !this.#task.takesReals && source.operands.every(hasWholeWeights);
    const handicap = isWhole ? 1 / operands.length : 0;
    const level = (isWhole ? Math.floor(source.level) + 0.5 : source.level) - zero;
    const aid = {
      function: source.function,
      origins: operands.map((value, at) => turnOf((middle(value) - at * handicap - zero) / span)),
      level: turnOf(Math.min(1 - 2 ** -32, Math.max(0, level / span))),
      gain: turnOf(isMax ? span * perUnit : perUnit),
      shift: turnOf(((isMax ? zero : 0) - middle(encoding)) * perUnit),
      bits: widths.up,
    };
    const rounding = Noise.of(
      `aid ${this.#aids.length}`,
      "uniform",
      1 / perUnit / 2 ** (widths.up + 1),
    );
    this.#aids.push({ ...place, aid });
    const margin = ((all.high - all.low) / 512) * (handicap || 1);
    const passed = isMax ? this.#throughMax(noises) : this.#checked(noises, margin, source.step);
    const upload = this.flow.upload(place.pass + 1, place.perTile, widths.up);
    const depth = Math.max(...operands.map(({ depth }) => depth));
    return { ...this.#booted(upload, encoding, Noise.sum([rounding, passed])), depth };
  }

  /** Near a tie, a maximum keeps only the errors of one sign, whose mean is not zero. */
  #throughMax(noises: readonly Noise[]): Noise {
    const sum = Noise.sum(noises);
    return Noise.sum([sum, Noise.bias(sum.deviation(this.leastUploadBits) / 2)]);
  }

  #checked(noises: readonly Noise[], limit: number, step: Step): Noise {
    this.compared.push(
      ...noises.map((noise) => ({ noise, span: 0, secretWeight: 0, limit, step })),
    );
    return NO_NOISE;
  }

  #booted(upload: Wire<Upload>, encoding: Encoding, noise: Noise): Value {
    const { builder, care, tuning } = this.#circuit;
    const { scheme } = this.#task;
    const masks = compute([upload], ([{ foreseen, c1 }], context) =>
      foreseen === undefined
        ? context.run(maskPlan(scheme).program, [bytesOf(c1(tuning.raisedBits))])
        : context.mask(foreseen),
    );
    // The bank holds a mask until it is taken, so it is taken even if nothing reads it.
    this.flow.roots.push(masks);
    const c0 = compute([upload], ([{ c0 }]) => c0);
    const value = finishBoot(builder, { c0, masks }, encoding, care.phaseScale);
    return { ...value, noise: Noise.sum([value.noise, noise]) };
  }

  #capped(extraBits: number): number {
    return Math.min(this.#task.scheme.ring.finestRounding, this.#bits + extraBits);
  }
}
