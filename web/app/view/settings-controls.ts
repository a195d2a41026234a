import type { EngineInfo, Lane, PipelineInfo } from "veilcast";
import { BACKENDS, FRAME_SIZES, LANES, type Settings, type Shape } from "../settings.ts";
import { showCode } from "./code.ts";
import { byId, setText } from "./dom.ts";
import { offerSizes, sizeValue } from "./sizes.ts";

const CHANNELS = { grey: 1, colour: 3 };

const laneButton = (lane: Lane | undefined): HTMLInputElement => byId(`lane-${lane ?? "auto"}`);

/** The pipeline, lane, colour, frame-size, backend and engine pickers. */
export class SettingsControls {
  readonly #onChange: (settings: Settings) => void;
  #settings: Settings;
  /** The lane whose shape the frame pickers show and change. */
  #lane: Lane;

  constructor(settings: Settings, onChange: (settings: Settings) => void) {
    this.#settings = settings;
    this.#lane = settings.lane ?? "live";
    this.#onChange = onChange;

    const sizes = byId<HTMLSelectElement>("size");
    offerSizes(sizes);
    sizes.addEventListener("change", () => this.#reshape(FRAME_SIZES[sizes.selectedIndex]));
    for (const [id, channels] of Object.entries(CHANNELS)) {
      byId(id).addEventListener("change", () => this.#reshape({ channels }));
    }
    for (const lane of [undefined, ...LANES]) {
      laneButton(lane).addEventListener("change", () => this.change({ lane }));
    }
    const backends = byId<HTMLSelectElement>("backend-choice");
    for (const backend of BACKENDS) backends.add(new Option(backend));
    backends.addEventListener("change", () =>
      this.change({ backend: BACKENDS[backends.selectedIndex] }),
    );
    this.#show();
  }

  get settings(): Settings {
    return this.#settings;
  }

  /** Lists the server's pipelines, with `chosen` picked. */
  offer(pipelines: PipelineInfo[], chosen: PipelineInfo): void {
    const options = pipelines.map((pipeline) => {
      const input = document.createElement("input");
      input.type = "radio";
      input.name = "pipeline";
      input.value = pipeline.name;
      input.checked = pipeline === chosen;
      input.addEventListener("change", () => this.#pick(pipeline));
      const label = document.createElement("label");
      label.append(input, pipeline.name);
      return label;
    });
    byId("pipelines").replaceChildren(...options);
    this.#pick(chosen);
  }

  /** Lists the server's engines, if it has a choice. */
  offerEngines(engines: EngineInfo[]): void {
    const picker = byId<HTMLSelectElement>("engine-choice");
    const isChosen = ({ name, isDefault }: EngineInfo): boolean =>
      this.#settings.engine === undefined ? isDefault : name === this.#settings.engine;
    const describe = (): void => setText("engine-hint", engines.find(isChosen)?.description ?? "");
    picker.replaceChildren(...engines.map(({ name }) => new Option(name)));
    picker.selectedIndex = engines.findIndex(isChosen);
    picker.onchange = () => {
      this.change({ engine: picker.value });
      describe();
    };
    describe();
    byId("engine-picker").hidden = engines.length < 2;
  }

  /** Turns the frame pickers to the lane that is running. */
  follow(lane: Lane): void {
    this.#lane = lane;
    this.#show();
  }

  change(change: Partial<Settings>): void {
    this.#settings = { ...this.#settings, ...change };
    this.follow(this.#settings.lane ?? this.#lane);
    this.#onChange(this.#settings);
  }

  #pick({ name, description, source }: PipelineInfo): void {
    showCode(source);
    setText("pipeline-description", description);
    // Consent to client-aided steps is given for one pipeline.
    this.change({ pipeline: name, clientAided: undefined });
  }

  #reshape(change: Partial<Shape>): void {
    const { shapes } = this.#settings;
    this.change({ shapes: { ...shapes, [this.#lane]: { ...shapes[this.#lane], ...change } } });
  }

  #show(): void {
    const shape = this.#settings.shapes[this.#lane];
    laneButton(this.#settings.lane).checked = true;
    setText("frame-legend", `Frame on the ${this.#lane} lane`);
    byId<HTMLSelectElement>("size").value = sizeValue(shape);
    byId<HTMLSelectElement>("backend-choice").value = this.#settings.backend ?? "auto";
    for (const [id, channels] of Object.entries(CHANNELS)) {
      byId<HTMLInputElement>(id).checked = channels === shape.channels;
    }
  }
}
