export interface Size {
  width: number;
  height: number;
}

interface Rectangle extends Size {
  x: number;
  y: number;
}

/** The largest centred part of `source` that has the proportions of `target`. */
export function centreCrop(source: Size, target: Size): Rectangle {
  const width = Math.min(source.width, (source.height * target.width) / target.height);
  const height = Math.min(source.height, (source.width * target.height) / target.width);
  return { x: (source.width - width) / 2, y: (source.height - height) / 2, width, height };
}
