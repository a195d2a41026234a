/** The format of results that are bytes of this shape, from the input's top left corner. */
export function formatLike({ width, height, channels }, changes = {}) {
  const cells = { x: 0, y: 0, step: 1 };
  return { form: "bytes", width, height, channels, errorBound: 0.5, cells, ...changes };
}
