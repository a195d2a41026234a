import { draw, SecretKey, watch } from "veilcast";

const server = new URLSearchParams(location.search).get("server") ?? "http://127.0.0.1:8420";
const key = await SecretKey.generate();
const viewer = await watch(server, { stream: "door", key, pipeline: "invert" });

// The link names the public key. In a fragment, it is not sent to whoever hosts these pages.
const link = document.querySelector("#link");
link.hash = encodeURIComponent(viewer.link);
link.hidden = false;

for await (const frame of viewer) draw(frame, document.querySelector("canvas"));
