export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  const element = document.getElementById(id);
  if (!element) throw new Error(`The page has no element #${id}.`);
  return element as T;
}

/** Sets plain text. Unchanged text is left alone, or screen readers would announce it again. */
export function setText(id: string, text: string): void {
  const element = byId(id);
  if (element.textContent !== text) element.textContent = text;
}

/** Fills a progress bar to `fraction`, or makes it indeterminate. */
export function setProgress(id: string, fraction: number | undefined): void {
  const bar = byId<HTMLProgressElement>(id);
  if (fraction === undefined || !Number.isFinite(fraction)) bar.removeAttribute("value");
  else bar.value = fraction;
}
