import type { Job, PipelineInfo } from "veilcast";
import { DEFAULT_SIZE, FRAME_SIZES } from "../settings.ts";
import { byId, setText } from "./dom.ts";

/** The pipeline, colour and frame-size pickers. */
export class JobControls {
  readonly #onChange: (job: Job) => void;
  #job: Job;

  constructor(job: Job, onChange: (job: Job) => void) {
    this.#job = job;
    this.#onChange = onChange;

    const sizes = byId<HTMLSelectElement>("size");
    for (const { width, height } of FRAME_SIZES) {
      sizes.add(new Option(`${width} × ${height}`, `${width}x${height}`));
    }
    sizes.selectedIndex = FRAME_SIZES.indexOf(DEFAULT_SIZE);
    sizes.addEventListener("change", () => this.#change(FRAME_SIZES[sizes.selectedIndex]));
    byId("grey").addEventListener("change", () => this.#change({ channels: 1 }));
    byId("colour").addEventListener("change", () => this.#change({ channels: 3 }));
  }

  get job(): Job {
    return this.#job;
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

  #pick({ name, description }: PipelineInfo): void {
    setText("pipeline-description", description);
    this.#change({ pipeline: name });
  }

  #change(change: Partial<Job>): void {
    this.#job = { ...this.#job, ...change };
    this.#onChange(this.#job);
  }
}
