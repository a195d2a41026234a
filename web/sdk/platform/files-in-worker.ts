/** `files.ts` for the SDK's worker, whose name holds the addresses that the page found. */
export const FILES: Record<string, string> = JSON.parse(self.name);
