export function table(head: string[], rows: (string | number)[][]): void {
  const cells = [head, ...rows].map((row) => row.map(format));
  const widths = head.map((_, column) => Math.max(...cells.map((row) => row[column].length)));
  const line = (row: string[]): string =>
    `| ${row.map((cell, at) => cell.padEnd(widths[at])).join(" | ")} |`;
  const rule = widths.map((width) => "-".repeat(width));
  console.log(["", line(cells[0]), line(rule), ...cells.slice(1).map(line)].join("\n"));
}

export type Target = [
  what: string,
  measured: number,
  relation: "at least" | "at most",
  goal: number,
];

export function targets(list: Target[]): void {
  const met = ([, measured, relation, goal]: Target): boolean =>
    relation === "at least" ? measured >= goal : measured <= goal;
  table(
    ["Target", "Goal", "Measured", ""],
    list.map((target) => [
      target[0],
      `${target[2]} ${format(target[3])}`,
      target[1],
      met(target) ? "met" : "MISSED",
    ]),
  );
}

export function format(cell: string | number): string {
  if (typeof cell === "string") return cell;
  return cell.toLocaleString(
    "en",
    Math.abs(cell) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 },
  );
}
