import { fileURLToPath } from "node:url";
import fastifyStatic from "@fastify/static";
import { expect } from "@playwright/test";
import Fastify from "fastify";
import { App } from "./support/app.ts";
import { errorOf } from "./support/compare.ts";
import { test as base } from "./support/fixtures.ts";

const TOKEN = "a+token/of+base64==";

const test = base.extend({
  token: TOKEN,
  /** The built page on a host of plain files. */
  async apart({ page }, use) {
    const host = Fastify({ forceCloseConnections: true });
    const root = fileURLToPath(new URL("../dist/page", import.meta.url));
    await host.register(fastifyStatic, { root, prefix: "/veilcast/" });
    await use(new App(page, `${await host.listen({ port: 0, host: "127.0.0.1" })}/veilcast`));
    await host.close();
  },
});

test("a page hosted apart is told its server, shows it, and asks for its token", async ({
  apart,
  server,
  page,
}) => {
  const notice = page.locator("#server-notice");
  const useToken = async (token) => {
    await page.getByLabel("Token").fill(token);
    await page.keyboard.press("Enter");
  };
  const addresses = [];
  page.on("request", (request) => addresses.push(request.url()));
  page.on("websocket", (socket) => addresses.push(socket.url()));

  await apart.open();
  await expect(notice).toHaveAttribute("data-code", "unreachable");
  await page.getByLabel("The server's address").fill(server.url);
  await page.getByRole("button", { name: "Connect", exact: true }).click();
  await expect(notice).toContainText("The server needs a token.");
  await expect(page.locator("#server-name")).toHaveText(new URL(server.url).host);
  await apart.audit("token");

  await useToken("not-the-token-at-all");
  await expect(notice).toContainText("The server refused that token.");
  await apart.pick("Live");
  await useToken(TOKEN);
  await expect(notice).toBeHidden();
  const { sent, result } = await apart.result({ pipeline: "invert", lane: "live" });
  expect(errorOf(result, "invert", sent)).toBeLessThanOrEqual(1);

  await test.step("a token in the fragment is used, and leaves the address", async () => {
    await page.evaluate(() => sessionStorage.clear());
    await apart.open({ server: server.url, lane: "live" }, `#watch&token=${TOKEN}`);
    await page.getByRole("button", { name: "Watch" }).click();
    const link = page.locator("#watch-link");
    await expect(link).toContainText(`${apart.url}/#camera=`);
    await expect(link).toContainText(`&server=${encodeURIComponent(server.url)}`);
    expect(new URL(page.url()).hash).toBe("#watch");
    expect([...addresses, await link.textContent()].join()).not.toContain("base64");
  });
});
