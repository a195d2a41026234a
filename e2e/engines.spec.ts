import { expect } from "@playwright/test";
import { errorOf } from "./support/compare.ts";
import { test } from "./support/fixtures.ts";

test.use({ engine: "openfhe" });

test("the page offers this machine's engines, and runs the one picked", async ({ app, page }) => {
  await app.open({ pipeline: "blur", lane: "live", engine: "abacus" });
  await expect(page.getByText("This server has no engine called “abacus”")).toBeVisible();
  const picker = page.getByRole("combobox", { name: "Boot engine" });
  await expect(picker).toHaveValue("openfhe");

  await picker.selectOption("native");
  await expect(page.locator("#engine-hint")).toContainText("Rust, with");
  await app.pick("Boot");
  await app.pick("edges");
  const { sent, result } = await app.result({ pipeline: "edges", lane: "boot" });
  expect(errorOf(result, "edges", sent)).toBeLessThanOrEqual(1);
});

test("video does not wait for the list of engines", async ({ app, page }) => {
  await page.route("**/engines", () => {});
  await app.open({ lane: "live" });
  await app.result({ pipeline: "invert", lane: "live" });
  await expect(page.locator("#engine-picker")).toBeHidden();
});
