import { byId } from "./dom.ts";

/** A comment, a string, a number or a call. */
const TOKEN = /(?<comment>\/\/.*)|(?<literal>"[^"\n]*"?|\b\d[\d.]*)|(?<call>\b\w+(?=\())/g;

/** Shows a pipeline's definition. It is coloured with spans, and never parsed as markup. */
export function showCode(source = "// This server does not show the pipeline's source."): void {
  const parts: (string | Node)[] = [];
  let end = 0;
  for (const { 0: token, index, groups = {} } of source.matchAll(TOKEN)) {
    const className = Object.keys(groups).find((kind) => groups[kind]);
    const span = Object.assign(document.createElement("span"), { className, textContent: token });
    parts.push(source.slice(end, index), span);
    end = index + token.length;
  }
  byId("pipeline-source").replaceChildren(...parts, source.slice(end));
}
