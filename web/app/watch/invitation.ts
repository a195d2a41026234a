import { encode } from "uqr";
import { draw } from "veilcast";
import { linkThrough } from "../address.ts";
import { server } from "../server.ts";
import { byId, setText } from "../view/dom.ts";

/** The margin that readers need, in modules. */
const QUIET_ZONE = 4;

/** Shows the link that a camera opens, as text and as a QR code, or else how to get one. */
export function showInvitation(viewerLink: string | undefined): void {
  byId("invitation").hidden = viewerLink === undefined;
  byId("watch-steps").hidden = viewerLink !== undefined;
  if (viewerLink === undefined) return;
  const link = linkThrough(location.href, server.url, new URL(viewerLink).hash);
  Object.assign(byId("watch-link"), { href: link, textContent: link });
  setText("watch-copied", "");
  setText("watch-link-hint", hintFor(new URL(link)));

  const { size, data: modules } = encode(link, { border: QUIET_ZONE });
  const data = Uint8Array.from(modules.flat(), (isDark) => (isDark ? 0 : 255));
  draw({ width: size, height: size, channels: 1, data }, byId<HTMLCanvasElement>("watch-qr"));
}

function hintFor({ hostname, protocol }: URL): string {
  const isLoopback = /^(localhost|127\.[\d.]+|\[::1])$/.test(hostname);
  const reach =
    isLoopback || protocol !== "https:"
      ? "Another device can use it only if the page is served over HTTPS, at an address that it can reach."
      : "Whoever has it can send frames to this stream, but see none.";
  return server.token ? `${reach} The link holds no token, so the camera asks for one.` : reach;
}
