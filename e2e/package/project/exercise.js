/** Uses both client entries, however they were loaded, and gives what was decrypted. */
export async function exercise({ connect }, { SecretKey }, server, backend) {
  const data = Uint8Array.of(0, 1, 100, 255);
  const shape = { width: 4, height: 1, channels: 1 };
  const veil = await connect(server, { pipeline: "invert", ...shape, backend });
  const inverted = await veil.process({ ...shape, data });
  const used = veil.info.backend;
  await veil.close();
  const key = await SecretKey.generate();
  const again = await key.decrypt(await key.encrypt(data));
  return { backend: used, inverted: [...inverted.data], again: [...again] };
}

/** The same, as the page's address asks. Gives the outcome, or the error, as text. */
export function exerciseHere(client, core) {
  const query = new URLSearchParams(location.search);
  return exercise(client, core, query.get("server"), query.get("backend")).then(
    JSON.stringify,
    (error) => JSON.stringify({ code: error.code, message: error.message }),
  );
}
