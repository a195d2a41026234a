import { connect, draw } from "veilcast";

const server = new URLSearchParams(location.search).get("server") ?? "http://127.0.0.1:8420";
const [before, after] = document.querySelectorAll("canvas");
const { width, height } = before;

const pen = before.getContext("2d");
pen.fillStyle = "gold";
pen.fillRect(0, 0, width, height);
pen.fillStyle = "navy";
pen.font = "bold 48px sans-serif";
pen.fillText("secret", 8, 76);

const veil = await connect(server, { pipeline: "blur", width, height, channels: 3 });
draw(await veil.process(before), after);
await veil.close();
