import { createRequire } from "node:module";
import { dirname } from "node:path";

/** The top of the checkout, whether this runs from its source or from dist/. */
export const ROOT = dirname(createRequire(import.meta.url).resolve("#package"));
