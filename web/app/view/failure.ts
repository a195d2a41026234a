import { VeilcastError } from "veilcast";
import { server } from "../server.ts";
import { byId } from "./dom.ts";
import { clearNotice, messageOf, type Notice, showNotice, type Topic } from "./notice.ts";

export const codeOf = (error: unknown): string =>
  error instanceof VeilcastError ? error.code : "";

/** Says why a connection is over, and offers to try again: with a token, if one is wanted. */
export function failureNotice(title: string, error: unknown, retry: () => void): Notice {
  const code = codeOf(error);
  if (code === "unauthorized") {
    const message = `Ask whoever runs ${server.host} for it. It is kept until this tab closes.`;
    const title = server.token ? "The server refused that token." : "The server needs a token.";
    return { code, title, message, form: tokenForm(retry) };
  }
  const advice = code === "unreachable" ? server.advice : "";
  return { code, title, message: `${messageOf(error)} ${advice}`, actions: { Reconnect: retry } };
}

/** Says, once, that the SDK is trying to get a lost connection back; or takes that away. */
export function showRetry(topic: Topic, isRetrying: boolean, startAgain: () => void): void {
  if (isRetrying === (byId(`${topic}-notice`).dataset.code === "reconnecting")) return;
  if (!isRetrying) clearNotice(topic);
  else {
    showNotice(topic, {
      code: "reconnecting",
      title: "The connection to the server was lost.",
      message: "The page is trying to get it back, and will carry on where it stopped.",
      actions: { "Try now": startAgain },
    });
  }
}

function tokenForm(retry: () => void): HTMLFormElement {
  const input = Object.assign(document.createElement("input"), {
    type: "password",
    required: true,
    autocomplete: "off",
    ariaLabel: "Token",
    placeholder: "Token",
  });
  const button = Object.assign(document.createElement("button"), { textContent: "Use token" });
  const form = Object.assign(document.createElement("form"), { className: "row" });
  form.append(input, button);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    server.useToken(input.value.trim());
    retry();
  });
  return form;
}
