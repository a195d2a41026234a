import { once } from "node:events";
import { onTestFinished } from "vitest";
import WebSocket, { WebSocketServer } from "ws";
import { encodeControl } from "../../web/sdk/protocol/control.ts";

function ignore() {}

/**
 * A stand-in for a faulty or dishonest server: it passes messages to a real one and records them,
 * and lets `tamper` swap each answer for a list of others. Controls are given as objects.
 */
export async function startRelay(url, tamper = (message) => [message], onSent = () => {}) {
  const relay = new WebSocketServer({ port: 0, host: "127.0.0.1" });
  await once(relay, "listening");
  const log = { sent: [], closes: [] };
  relay.on("connection", (client) => {
    const server = new WebSocket(`${url.replace("http", "ws")}/stream`);
    const opened = once(server, "open");
    server.on("error", ignore).on("close", () => client.close());
    client.on("message", (data) => {
      log.sent.push(data);
      opened.then(() => server.send(data), ignore);
      onSent(data, client);
    });
    server.on("message", (data) => {
      for (const out of tamper(data[5] === 1 ? JSON.parse(data.subarray(6)) : data, client)) {
        client.send(out.type ? encodeControl(out) : out);
      }
    });
    client.on("close", (code, reason) => {
      log.closes.push([code, String(reason)]);
      opened.then(() => (code === 1000 ? server.close(code) : server.terminate()), ignore);
    });
  });
  onTestFinished(() => relay.close());
  return { url: `ws://127.0.0.1:${relay.address().port}`, ...log };
}
