import { runFirstInWorkers } from "./worker-script.ts";

/** Runs in the browser, before a thread's own code, and notes what that thread draws and compiles. */
function installProbes() {
  const probed = { draws: [], wasmCalls: [] };
  globalThis.probed = probed;
  const draw = crypto.getRandomValues.bind(crypto);
  crypto.getRandomValues = (array) => {
    draw(array);
    probed.draws.push([...new Uint8Array(array.buffer, array.byteOffset, array.byteLength)]);
    return array;
  };
  const entries = ["compile", "compileStreaming", "instantiate", "instantiateStreaming"];
  for (const name of [...entries, "Module", "Instance"]) {
    const noting =
      (trap) =>
      (...call) => {
        probed.wasmCalls.push(name);
        return trap(...call);
      };
    WebAssembly[name] = new Proxy(WebAssembly[name], {
      apply: noting(Reflect.apply),
      construct: noting(Reflect.construct),
    });
  }
}

/** Probes the context's pages, and the SDK's worker in each. */
export async function probe(context, origin) {
  await context.addInitScript(installProbes);
  await runFirstInWorkers(context, origin, installProbes);
}

/** What the probes noted in a page or a worker. */
export function probed(thread) {
  return thread.evaluate(() => globalThis.probed);
}

/** The seeds that a page's worker drew, on one lane: 32 bytes for its key, then 64 for each series. */
export async function seedsOf(page) {
  const { draws } = await probed(page.workers()[0]);
  const lengths = draws.map((draw) => draw.length).join();
  if (!/^32(,64)+$/.test(lengths)) throw new Error(`The worker's draws were of ${lengths} bytes.`);
  const [key, latest] = [draws[0], draws.at(-1)].map((draw) => Buffer.from(draw));
  return { key, public: latest.subarray(0, 32), error: latest.subarray(32) };
}
