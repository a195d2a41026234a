import * as client from "veilcast";
import * as core from "veilcast/core";
import { exerciseHere } from "./exercise.js";

document.querySelector("output").textContent = await exerciseHere(client, core);
