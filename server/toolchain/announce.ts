/** Says what set-up is doing. Standard output is left to the command's own result. */
export function announce(message: string): void {
  process.stderr.write(`veilcast: ${message}\n`);
}
