import { SecretKey } from "veilcast";
import { byId, setText } from "../view/dom.ts";
import { clearNotice, messageOf, type Notice, showNotice } from "../view/notice.ts";
import type { KeyHolder } from "./holder.ts";

/** Far more than any key, so that a film chosen by mistake is not read. */
const MOST_KEY_BYTES = 4096;

const HINTS = {
  none: "Each connection makes a key and forgets it. Remember one, and later visits skip the upload of evaluation keys.",
  held: "Not stored: this key, and cameras' links to it, last until the tab closes.",
  remembered:
    "Stored in this browser, where whoever uses it can decrypt your streams. Switch off to delete it.",
};

const DISMISS = { Dismiss: (): void => clearNotice("key") };

/** The switch that remembers the key, and its export and import. */
export function showKeyCard(keys: KeyHolder): void {
  const [toggle, picker] = ["remember", "key-file"].map((id) => byId<HTMLInputElement>(id));

  keys.addEventListener("change", () => {
    toggle.checked = keys.isRemembered;
    setText("key-fingerprint", keys.fingerprint ?? "");
    setText("key-hint", HINTS[keys.isRemembered ? "remembered" : keys.key ? "held" : "none"]);
  });
  attempt("The remembered key is damaged. Switch off to delete it.", () => keys.restored);

  toggle.addEventListener("change", () =>
    toggle.checked
      ? attempt("The key could not be stored.", () => remember(keys))
      : attempt("The key could not be deleted.", () => keys.forget()),
  );
  byId("key-export").addEventListener("click", () =>
    attempt("The key could not be exported.", async () => download(await keys.need())),
  );
  byId("key-import").addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => {
    const [file] = picker.files ?? [];
    // Or choosing the same file again would not count as a change.
    picker.value = "";
    if (file) attempt(`“${file.name}” is not a key.`, () => importKey(keys, file));
  });
}

function attempt(title: string, action: () => Promise<unknown>): void {
  clearNotice("key");
  action().catch((error) => say({ title, message: messageOf(error) }));
}

function say(notice: Notice): void {
  showNotice("key", { actions: DISMISS, ...notice });
}

async function remember(keys: KeyHolder): Promise<void> {
  if (await keys.remember()) return;
  say({
    title: "Another tab has stored a different key.",
    message: "This tab keeps its own. Reload to use the stored one.",
  });
}

/** The same bytes as `veilcast keygen` writes. */
function download(key: SecretKey): void {
  const href = URL.createObjectURL(new Blob([key.toBytes()]));
  Object.assign(document.createElement("a"), { href, download: "veilcast.key" }).click();
  URL.revokeObjectURL(href);
}

async function importKey(keys: KeyHolder, file: File): Promise<void> {
  if (file.size > MOST_KEY_BYTES) throw new Error("It is too large to be one.");
  const key = await SecretKey.fromBytes(new Uint8Array(await file.arrayBuffer()));
  const adopt = (): void => attempt("The key could not be stored.", () => keys.adopt(key));
  if (!keys.isRemembered || (await key.publicKey()).fingerprint === keys.fingerprint)
    return adopt();
  say({
    title: "Replace the remembered key?",
    message: "Unless you have exported it, it is lost, and cameras' links to it stop working.",
    actions: { Replace: adopt, "Keep it": DISMISS.Dismiss },
  });
}
