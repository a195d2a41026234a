import { expect, test } from "vitest";
import { endpoint } from "./address.ts";

test.each([
  ["http://localhost:8420", "ws://localhost:8420/stream"],
  ["ws://127.0.0.1:1/stream", "ws://127.0.0.1:1/stream"],
  ["https://example.org/veil/index.html?lane=boot#x", "wss://example.org/veil/stream"],
  ["wss://example.org/veil", "wss://example.org/veil/stream"],
])("%s has its socket at %s", (server, socket) => {
  expect(endpoint(server, "stream").href).toBe(socket);
  expect(endpoint(server, "pipelines").href).toBe(
    socket.replace("ws", "http").replace("stream", "pipelines"),
  );
});

test.each(["localhost:8420", "ftp://example.org", ""])("%j is refused", (server) => {
  expect(() => endpoint(server, "stream")).toThrow("not an http or ws address");
});
