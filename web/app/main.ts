import { isCameraLink, readAddress } from "./address.ts";
import { server } from "./server.ts";
import { complain } from "./view/complaints.ts";
import { byId, setText } from "./view/dom.ts";
import { followTabs } from "./view/tabs.ts";

/** Takes a token out of the address, and gives what is left of the fragment. */
function settleAddress(): string {
  const { token, fragment } = readAddress(location.href);
  if (token) server.useToken(token);
  history.replaceState(null, "", Object.assign(new URL(location.href), { hash: fragment }));
  return fragment;
}

function showServer(): void {
  setText("server-name", server.host);
  byId<HTMLInputElement>("server-address").value = server.url.href;
  setText(
    "server-hint",
    server.isApart
      ? `This page came from ${location.host}, so the server cannot change the code that holds your key.`
      : "It also served this page, whose code handles your key. If you do not trust it, host the page yourself and name the server here.",
  );
  if (server.complaint) complain(server.complaint);
}

const isCamera = isCameraLink(settleAddress());
showServer();

// A camera's page never loads a secret key, so the way between it and the rest is a reload.
addEventListener("hashchange", () => {
  const { token, fragment } = readAddress(location.href);
  if (isCamera || isCameraLink(fragment) || token) location.reload();
});

if (isCamera) {
  document.body.dataset.role = "camera";
  byId("video-panel").hidden = true;
  void import("./camera/panel.ts").then(({ openCameraPanel }) => openCameraPanel());
} else {
  followTabs();
}
