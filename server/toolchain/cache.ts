import envPaths from "env-paths";

/** The folder, in the user's cache, that holds everything Veilcast installs. */
export function cacheFolder(): string {
  return envPaths("veilcast", { suffix: "" }).cache;
}
