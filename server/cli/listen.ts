import { createServer } from "../index.ts";
import { failure } from "./errors.ts";

export interface RunningServer {
  url: string;
  close(): Promise<void>;
}

/** Starts a server, and leaves no worker behind if the address cannot be had. */
export async function listen(
  address: { host: string; port: number },
  options: Parameters<typeof createServer>[0],
): Promise<RunningServer> {
  const app = await createServer(options);
  try {
    return { url: await app.listen(address), close: () => app.close() };
  } catch (error) {
    await app.close();
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (code === "EADDRINUSE") {
      throw new Error(`port ${address.port} is already in use; choose another with --port`);
    }
    if (!syscall) throw error;
    return failure(`cannot listen on ${address.host}, port ${address.port}`)(error);
  }
}
