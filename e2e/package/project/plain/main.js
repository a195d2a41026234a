import { exerciseHere } from "../exercise.js";

const folder = new URLSearchParams(location.search).get("from");
const [client, core] = [await import(`${folder}/veilcast.js`), await import(`${folder}/core.js`)];
document.querySelector("output").textContent = await exerciseHere(client, core);
