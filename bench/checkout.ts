/** The repository's root, as seen from dist/bench/, where benchmarks run. */
export const CHECKOUT = new URL("../../", import.meta.url);
