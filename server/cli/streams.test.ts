import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { execa } from "execa";
import { generate } from "selfsigned";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { SecretKey } from "../../web/sdk/core.ts";
import { MAIN, veilcast } from "./testing/command.ts";

const folder = mkdtempSync(join(tmpdir(), "veilcast-streams-"));
afterAll(() => rmSync(folder, { recursive: true }));
const at = (name) => join(folder, name);
const options = {
  cwd: folder,
  env: { XDG_CACHE_HOME: at("cache"), NODE_EXTRA_CA_CERTS: at("cert.pem") },
};

const { cert, private: tlsKey } = await generate([{ name: "commonName", value: "localhost" }], {
  keyType: "ec",
  algorithm: "sha256",
  extensions: [{ name: "subjectAltName", altNames: [{ type: 7, ip: "127.0.0.1" }] }],
});
writeFileSync(at("cert.pem"), cert);
writeFileSync(at("tls.pem"), tlsKey);
writeFileSync(at("in.json"), '{"width":2,"height":1,"frames":[[0,1],[2,3]]}');
const made = await veilcast(["keygen", "my clé.key"], options);

/** Starts the command, and gives the first address that it prints. */
async function start(args, stream) {
  const child = execa(process.execPath, [MAIN, ...args], { ...options, reject: false });
  onTestFinished(() => child.kill("SIGKILL"));
  const { value } = await createInterface(child[stream])[Symbol.asyncIterator]().next();
  return { child, address: value.match(/https?:\S+/)[0] };
}

test("keygen writes a key for its owner alone, and never over a file", async () => {
  const bytes = readFileSync(at("my clé.key"));
  const { fingerprint } = await (await SecretKey.fromBytes(bytes)).publicKey();
  expect(made).toMatchObject({ code: 0, stdout: expect.stringContaining(fingerprint) });
  expect(statSync(at("my clé.key")).mode & 0o777).toBe(0o600);
  expect(await veilcast(["keygen", "my clé.key"], options)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/never overwritten/),
  });
  expect(readFileSync(at("my clé.key"))).toEqual(bytes);
  expect(readdirSync(folder).filter((name) => name.endsWith(".tmp"))).toEqual([]);
});

test("a damaged key file is named, and the output is left alone", async () => {
  const bytes = readFileSync(at("my clé.key"));
  writeFileSync(at("damaged.key"), bytes.with(20, bytes[20] ^ 4));
  const before = readFileSync(at("in.json"));
  const args = ["run", "invert", "in.json", "in.json", "--key", "damaged.key"];
  expect(await veilcast(args, options)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^error: cannot read damaged.key: .*is damaged$/),
  });
  expect(readFileSync(at("in.json"))).toEqual(before);
});

test("serve will not listen beyond loopback without a token", async () => {
  expect(await veilcast(["serve", "--port", "0", "--host", "0.0.0.0"], options)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/needs a token/),
  });
});

test("over TLS and with a token, watch records what publish sends", async () => {
  // As Notepad saves it.
  writeFileSync(at("tokens.txt"), "\uFEFFa-token-for-this-test\r\n\r\n");
  const token = ["--token-file", "tokens.txt"];
  const tls = ["--tls-cert", "cert.pem", "--tls-key", "tls.pem"];
  const server = await start(["serve", "--port", "0", ...tls, ...token], "stdout");
  expect(server.address).toMatch(/^https:/);
  const owner = ["--key", "my clé.key", "--server", server.address, ...token];
  const viewer = await start(["watch", "front door", "invert", "out.json", ...owner], "stderr");

  const publish = ["publish", viewer.address, "in.json"];
  expect(await veilcast(publish, options)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/needs a token/),
  });
  expect(await veilcast([...publish, ...token], options)).toMatchObject({ code: 0 });
  expect((await viewer.child).exitCode).toBe(0);
  expect(JSON.parse(readFileSync(at("out.json"), "utf8")).frames.join()).toBe("255,254,253,252");
  server.child.kill();
  expect((await server.child).exitCode).toBe(0);
});
