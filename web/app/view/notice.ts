import { byId } from "./dom.ts";

export interface Notice {
  title: string;
  message: string;
  /** The ways on, by button label. */
  actions: Record<string, () => void>;
}

/** Each has its own place, so a lost server does not hide a denied camera. */
export type Topic = "server" | "source" | "address";

export function showNotice(topic: Topic, { title, message, actions }: Notice): void {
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
  const notice = byId(`${topic}-notice`);
  notice.replaceChildren(text, ...buttons);
  notice.hidden = false;
  notice.scrollIntoView({ block: "nearest" });
}

export function clearNotice(topic: Topic): void {
  const notice = byId(`${topic}-notice`);
  // Keep a keyboard user's place when the button that they pressed goes away.
  if (notice.contains(document.activeElement)) byId("stage").focus({ preventScroll: true });
  notice.hidden = true;
  notice.replaceChildren();
}
