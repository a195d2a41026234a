import { byId, setText } from "./dom.ts";

/** Copies one element's text, and says in another how that went. */
export async function copyText(id: string, statusId: string): Promise<void> {
  const element = byId(id);
  try {
    await navigator.clipboard.writeText(element.textContent);
    setText(statusId, "Copied.");
  } catch {
    getSelection()?.selectAllChildren(element);
    setText(statusId, "The browser would not copy it. It is selected for you to copy.");
  }
}
