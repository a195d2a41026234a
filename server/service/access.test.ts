import { once } from "node:events";
import { afterAll, expect, onTestFinished, test } from "vitest";
import WebSocket from "ws";
import { picture } from "../../bench/pictures.ts";
import { listPipelines } from "../../web/sdk/index.ts";
import { createServer } from "../index.ts";
import { connectForTest, startServer } from "../testing/harness.ts";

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
  { host: "veil.example" },
  { "x-forwarded-for": "192.0.2.1" },
  { host: "other.example@localhost" },
  { host: "other.example", origin: "http://localhost" },
])("refuses %j", async (headers) => {
  expect(await statuses(headers)).toEqual([403, 403]);
});

test("a peer beyond loopback is refused, whatever its headers say", async () => {
  const { statusCode } = await app.inject({ url: "/pipelines", remoteAddress: "192.0.2.1" });
  expect(statusCode).toBe(403);
});

test.each(["0.0.0.0", "::", "192.0.2.1", ""])(
  "with no token it will not listen on %j",
  async (host) => {
    const bare = await createServer();
    onTestFinished(() => bare.close());
    expect(() => bare.listen({ port: 0, host })).toThrow(/needs a token/);
    expect(bare.server.listening).toBe(false);
  },
);

test("a token that could be guessed is refused", async () => {
  await expect(createServer({ tokens: ["secret"] })).rejects.toThrow(/16 to 512/);
});

const [tokens, log] = [["Zm9v/YmFy+0123456789==", "another-token-of-length"], []];
const logStream = { write: (line) => log.push(line) };
const { app: guarded, url: guardedUrl } = await startServer({
  tokens,
  logLevel: "trace",
  logStream,
});
afterAll(() => guarded.close());
const frame = picture("scene", 8, 8);

test.each(tokens)("the token %s is served, and is not logged", async (token) => {
  const veil = await connectForTest(guardedUrl, { lane: "live", token });
  expect((await veil.process(frame)).data).toEqual(frame.data);
  expect(await listPipelines(guardedUrl, { token })).toContainEqual(
    expect.objectContaining({ name: "blur" }),
  );
  expect(log.map((line) => JSON.parse(line).req?.url)).toContain("/stream");
  expect(log.join()).not.toMatch(/0123456789|token-of-length/);
});

test.each([undefined, "", tokens[0].slice(0, -1), `${tokens[1]}x`, "not a token\r\nat: all"])(
  "the token %j is refused, with no second try",
  async (token) => {
    const refusal = { code: "unauthorized" };
    await expect(connectForTest(guardedUrl, { token, reconnectMs: 60_000 })).rejects.toMatchObject(
      refusal,
    );
    await expect(listPipelines(guardedUrl, { token })).rejects.toMatchObject(refusal);
  },
);

test("the page and the probes need none, from any origin, but the metrics do", async () => {
  const headers = { host: "veil.example", origin: "https://page.example" };
  const status = async (url, method = "GET") =>
    (await guarded.inject({ url, method, headers })).statusCode;
  expect(await Promise.all(["/", "/healthz", "/readyz"].map((url) => status(url)))).toEqual([
    200, 200, 200,
  ]);
  for (const path of ["/metrics", "/engines", "/%6detrics", "/pipelines?x"])
    expect([await status(path), await status(path, "HEAD")]).toEqual([401, 401]);
  expect(await status("/pipelines", "OPTIONS")).toBe(204);
  const { body } = await guarded.inject({
    url: "/metrics",
    headers: { authorization: `Bearer ${tokens[1]}` },
  });
  expect(body).toContain('veilcast_frames_total{lane="live"} 2');
  expect(body).toMatch(/^process_resident_memory_bytes \d+/m);
});
