import { publish } from "veilcast";

const link = decodeURIComponent(location.hash.slice(1));
const camera = await publish(link, { width: 160, height: 120, channels: 3 });
await camera.stream(await navigator.mediaDevices.getUserMedia({ video: true }));
