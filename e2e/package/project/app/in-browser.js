"use client";
import { useEffect, useState } from "react";
import * as client from "veilcast";
import * as core from "veilcast/core";
import { exerciseHere } from "../exercise.js";

export function InBrowser() {
  const [outcome, setOutcome] = useState("");
  useEffect(() => void exerciseHere(client, core).then(setOutcome), []);
  return <output>{outcome}</output>;
}
