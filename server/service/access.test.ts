import { once } from "node:events";
import { afterAll, expect, test } from "vitest";
import WebSocket from "ws";
import { startServer } from "../testing/harness.ts";

const { app, url } = await startServer({ allowOrigins: ["https://veil.example"] });
afterAll(() => app.close());

/** The status of an upgrade and of a plain request, both sent to our own port with these headers. */
async function statuses(headers) {
  const socket = new WebSocket(`${url.replace("http", "ws")}/stream`, { headers });
  const [response] = await Promise.race([
    once(socket, "upgrade"),
    once(socket, "unexpected-response").then((args) => args.slice(1)),
  ]);
  socket.on("error", () => {}).terminate();
  return [response.statusCode, (await app.inject({ url: "/pipelines", headers })).statusCode];
}

test.each([
  {},
  { origin: "http://localhost:5173" },
  { origin: "http://[::1]:3000", host: "[::1]:8420" },
  { origin: "https://veil.example" },
  { origin: "https://veil.example", host: "veil.example" },
])("serves %j", async (headers) => {
  expect(await statuses(headers)).toEqual([101, 200]);
});

test.each([
  { origin: "https://other.example" },
  { origin: "http://veil.example" },
  { origin: "https://veil.example:8443" },
  { origin: "http://localhost.other.example" },
  { origin: "http://127.0.0.1.other.example" },
  { origin: "null" },
  { host: "other.example" },
  { host: "other.example@localhost" },
  { host: "other.example", origin: "http://localhost" },
])("refuses %j", async (headers) => {
  expect(await statuses(headers)).toEqual([403, 403]);
});
