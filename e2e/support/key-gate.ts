import { runFirstInWorkers } from "./worker-script.ts";

/** Runs in the worker. Without the server's receipts for key pieces, an upload cannot go on. */
function holdReceipts() {
  const gate = new Promise((resolve) => {
    globalThis.openKeyGate = resolve;
  });
  globalThis.WebSocket = class extends WebSocket {
    set onmessage(receive) {
      super.onmessage = (event) => {
        const opening = String.fromCharCode(...new Uint8Array(event.data).subarray(0, 48));
        // The first says only that the server has no pieces yet.
        if (/"type":"keys","pieces":[1-9]/.test(opening)) gate.then(() => receive(event));
        else receive(event);
      };
    }
  };
}

/** Stalls the page's key upload part way, until the function that it returns is called. */
export async function stallKeys({ page, url }) {
  await runFirstInWorkers(page.context(), url, holdReceipts);
  return () => page.workers()[0].evaluate(() => globalThis.openKeyGate());
}
