import { connect, draw, toMediaStream } from "veilcast";

const veil = await connect("", { pipeline: "blur", width: 1, height: 1 });
const [canvas, video] = [document.createElement("canvas"), document.createElement("video")];
draw(await veil.process(canvas), canvas);
video.srcObject = toMediaStream(veil.stream(new MediaStream()));

// @ts-expect-error A paragraph is not a picture.
await veil.process(document.createElement("p"));
