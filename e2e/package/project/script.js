import * as client from "veilcast";
import * as core from "veilcast/core";
import { exercise } from "./exercise.js";

console.log(JSON.stringify(await exercise(client, core, ...process.argv.slice(2))));
