import * as client from "veilcast";
import * as core from "veilcast/core";
import { exercise } from "../exercise.js";
import { InBrowser } from "./in-browser.js";

export default async function Page({ searchParams }) {
  const { server, backend } = await searchParams;
  return (
    <>
      <pre>{JSON.stringify(await exercise(client, core, server, backend))}</pre>
      <InBrowser />
    </>
  );
}
