export interface Area {
  /** Logic, inverters, shift registers and distributed RAM. No two are counted as sharing one. */
  luts: number;
  flipFlops: number;
  dsps: number;
  /** In blocks of 36 kbit. */
  blockRams: number;
}

/** What each 7-series cell takes. Carry chains and wide multiplexers come free with their slice. */
const COSTS: [cell: RegExp, resource: keyof Area, amount: number][] = [
  [/^(LUT[1-6]|INV|SRL16E|SRLC32E)$/, "luts", 1],
  [/^RAM(32|64)M$/, "luts", 4],
  [/^(CARRY4|MUXF[78])$/, "luts", 0],
  [/^FD[RSCP]E$/, "flipFlops", 1],
  [/^DSP48E1$/, "dsps", 1],
  [/^RAMB18E1$/, "blockRams", 0.5],
  [/^RAMB36E1$/, "blockRams", 1],
];

/** Adds up Yosys's count of each cell. An unknown one is an error, as it would go uncounted. */
export function areaOf(cells: Record<string, number>): Area {
  const area = { luts: 0, flipFlops: 0, dsps: 0, blockRams: 0 };
  for (const [cell, count] of Object.entries(cells)) {
    const cost = COSTS.find(([pattern]) => pattern.test(cell));
    if (!cost) throw new Error(`The area of the cell ${cell} is not known.`);
    area[cost[1]] += count * cost[2];
  }
  return area;
}
