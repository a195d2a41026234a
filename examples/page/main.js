import { connect } from "veilcast";

const server = new URLSearchParams(location.search).get("server") ?? "http://127.0.0.1:8420";
const [before, after] = [...document.querySelectorAll("canvas")].map((canvas) =>
  canvas.getContext("2d"),
);
const { width, height } = before.canvas;

before.fillStyle = "gold";
before.fillRect(0, 0, width, height);
before.fillStyle = "navy";
before.font = "bold 48px sans-serif";
before.fillText("secret", 8, 76);

const shape = { width, height, channels: 4 };
const veil = await connect(server, { pipeline: "blur", ...shape });
const { data } = await veil.process({
  ...shape,
  data: before.getImageData(0, 0, width, height).data,
});
after.putImageData(new ImageData(new Uint8ClampedArray(data), width), 0, 0);
await veil.close();
