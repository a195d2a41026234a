/** The worker's program, as Cargo names it. */
export const ENGINE_FILE = `veilcast-engine${process.platform === "win32" ? ".exe" : ""}`;
