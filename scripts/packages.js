import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

/**
 * Whether node_modules holds what the lock file asks for. npm writes its own record of an install
 * only once that has succeeded, so a plain `npm install` counts and an interrupted one does not.
 * @param {string} root
 * @returns {boolean}
 */
export function packagesAreCurrent(root) {
  const record = join(root, "node_modules", ".package-lock.json");
  if (!existsSync(record)) return false;
  const installed = readPackages(record);
  const locked = readPackages(join(root, "package-lock.json"));
  const present = Object.entries(locked).every(
    // The root has no entry, nor has an optional package meant for another platform.
    ([path, { optional }]) => path === "" || optional || path in installed,
  );
  return (
    present &&
    Object.entries(installed).every(([path, { version }]) => locked[path]?.version === version)
  );
}

/**
 * @param {string} lockFile
 * @returns {Record<string, { version?: string, optional?: boolean }>}
 */
function readPackages(lockFile) {
  return JSON.parse(readFileSync(lockFile, "utf8")).packages;
}
