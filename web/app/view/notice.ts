import { byId } from "./dom.ts";

export interface Notice {
  title: string;
  message: string;
  /** The ways on, by button label. */
  actions?: Record<string, () => void>;
  /** Shown before the buttons. */
  form?: HTMLFormElement;
  /** The error's code, if it has one. */
  code?: string;
}

/** Each has its own place, so a lost server does not hide a denied camera. */
export type Topic = "server" | "source" | "address" | "key" | "watch" | "camera";

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function showNotice(topic: Topic, notice: Notice): void {
  const { title, message, actions = {}, form, code = "" } = notice;
  const heading = document.createElement("strong");
  heading.textContent = title;
  const text = document.createElement("p");
  text.append(heading, " ", message);
  const buttons = Object.entries(actions).map(([label, act]) => {
    const button = document.createElement("button");
    button.type = "button";
    button.textContent = label;
    button.addEventListener("click", act);
    return button;
  });
  const element = byId(`${topic}-notice`);
  keepPlace(element);
  element.replaceChildren(text, ...(form ? [form] : []), ...buttons);
  element.dataset.code = code;
  element.hidden = false;
  element.scrollIntoView({ block: "nearest" });
  form?.querySelector("input")?.focus();
}

export function clearNotice(topic: Topic): void {
  const element = byId(`${topic}-notice`);
  keepPlace(element);
  element.hidden = true;
  element.dataset.code = "";
  element.replaceChildren();
}

/** Keeps a keyboard user's place when the button that they pressed goes away. */
function keepPlace(notice: HTMLElement): void {
  if (!notice.contains(document.activeElement)) return;
  notice.parentElement?.setAttribute("tabindex", "-1");
  notice.parentElement?.focus({ preventScroll: true });
}
