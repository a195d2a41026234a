/** The entries that `names` picks, in the table's own order. No names picks them all. */
export function select<T>(table: Record<string, T>, names: readonly string[]): [string, T][] {
  const unknown = names.find((name) => !Object.hasOwn(table, name));
  if (unknown !== undefined) {
    throw new Error(`Unknown name "${unknown}". Choose from: ${Object.keys(table).join(", ")}`);
  }
  return Object.entries(table).filter(([name]) => names.length === 0 || names.includes(name));
}
