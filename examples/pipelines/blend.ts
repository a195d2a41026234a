import { pipeline } from "veilcast/server";

export const blend = pipeline("blend", (first, second) => first.plus(second).over(2));
