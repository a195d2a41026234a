import { delimiter } from "node:path";

/** A PATH in which `folders` come first. */
export function pathWith(folders: readonly string[], path = process.env.PATH): string {
  return [...folders, path].filter(Boolean).join(delimiter);
}
