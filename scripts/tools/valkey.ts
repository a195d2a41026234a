import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { execa } from "execa";
import { condaInstall } from "../../server/toolchain/conda.ts";
import { installOnce } from "../../server/toolchain/install-once.ts";

const VALKEY = "9.1.0";
const SPECS = [`valkey-server ==${VALKEY}`];
const READY = "Ready to accept connections";

export interface Valkey {
  port: number;
  url: string;
  /** Kills it, and its data goes with it. */
  stop(): Promise<unknown>;
}

/** The pinned Valkey on loopback, saving nothing. The default port is a free one. */
export async function startValkey(password: string, chosenPort?: number): Promise<Valkey> {
  const folder = await installOnce({
    name: "valkey",
    label: `Valkey ${VALKEY}`,
    pins: SPECS,
    install: (folder) => condaInstall(folder, SPECS),
  });
  const port = chosenPort ?? (await freePort());
  const settings = { bind: "127.0.0.1", port, save: "", requirepass: password, dir: tmpdir() };
  const server = execa(
    join(folder, "bin", "valkey-server"),
    Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]),
    { reject: false },
  );
  const stop = (): Promise<unknown> => {
    server.kill("SIGKILL");
    return server;
  };
  await new Promise((resolve, reject) => {
    createInterface(server.stdout).on("line", (line) => line.includes(READY) && resolve(line));
    void server.then(({ stdout }) => reject(new Error(`Valkey did not start: ${stdout}`)));
  });
  return { port, url: `redis://:${encodeURIComponent(password)}@127.0.0.1:${port}`, stop };
}

/** To Valkey, port 0 means none. */
async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}
