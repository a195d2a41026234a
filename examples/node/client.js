import { connect } from "veilcast";

const server = process.argv[2] ?? "http://127.0.0.1:8420";
const size = { width: 4, height: 1 };

const veil = await connect(server, { pipeline: "emboss", ...size });
const { data } = await veil.process({ ...size, channels: 1, data: Uint8Array.of(0, 0, 80, 80) });
console.log(data.join(" "));
await veil.close();
