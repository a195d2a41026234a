import { expect, test } from "vitest";
import { linkThrough, readAddress } from "./address.ts";

test.each([
  ["http://a.test/app/index.html?lane=live", "http://a.test/app/"],
  ["http://a.test/?server=https://b.test:8/veil", "https://b.test:8/veil/"],
  ["http://a.test/?server=https://a.test:x@b.test/?q", "https://b.test/"],
  ["http://a.test/?server=https://b.test#camera=x&server=https://c.test", "https://c.test/"],
])("%s talks to %s", (href, server) => {
  expect(readAddress(href).server.href).toBe(server);
});

test("a token is taken out of the fragment, as it was written", () => {
  expect(readAddress("http://a.test/#camera=x%20y&token=a+b%2F=")).toMatchObject({
    token: "a+b/=",
    fragment: "camera=x%20y",
  });
});

test("a token for a server that cannot be read goes to no other", () => {
  const { server, token, complaint } = readAddress("http://a.test/?server=b.test#token=t");
  expect([server.href, token]).toEqual(["http://a.test/", undefined]);
  expect(complaint).toContain("http or https");
});

test("a camera's link names the server only if the page is hosted apart", () => {
  const page = "https://a.test/?source=camera#watch";
  const through = (server) => linkThrough(page, new URL(server), "#camera=x");
  expect(through("https://a.test/")).toBe("https://a.test/#camera=x");
  expect(through("https://b.test/")).toBe(
    "https://a.test/#camera=x&server=https%3A%2F%2Fb.test%2F",
  );
});
