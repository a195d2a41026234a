import * as v from "valibot";
import { CREDENTIAL_LENGTH } from "../credentials.ts";

export function integer(least: number, most: number): v.GenericSchema<number> {
  return v.pipe(v.number(), v.integer(), v.minValue(least), v.maxValue(most));
}

/** The other end's words may reach a terminal or a log, so they lose their control characters. */
export const Text = v.pipe(
  v.string(),
  v.transform((text) => text.slice(0, 2000).replace(/\p{Cc}/gu, " ")),
);
export const Name = v.pipe(Text, v.maxLength(100));
export const Credential = v.pipe(
  v.string(),
  v.regex(/^[0-9a-f]*$/, "Not hexadecimal"),
  v.length(CREDENTIAL_LENGTH),
);
