import { createServer, pipeline } from "veilcast/server";

const app = await createServer({ pipelines: [pipeline("dim", (frame) => frame.over(2))] });
export const address: string = await app.listen({ port: 0 });

// @ts-expect-error There is no such step.
pipeline("odd", (frame) => frame.sparkle());
