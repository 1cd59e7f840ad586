// Edits a script as text while something else changes its file, filters a cBase in another, and opens one with #if.
import { appendFileSync, readFileSync } from "node:fs";
import process from "node:process";
import { drive } from "./browser.js";

const [url, path] = process.argv.slice(2);

await drive(url, async (page, { box, button, complete, field, table, until }) => {
  async function typeAtEnd(text) {
    await field("Script").press("Control+End");
    await page.keyboard.type(text);
  }

  await button("Text").click();
  await typeAtEnd("oops");
  await until(() => page.locator(".cm-lintRange-error").allTextContents(), ["oops"]);
  await until(() => button("Flow").isDisabled(), true);

  appendFileSync(path, "// theirs\r\n");
  const theirs = readFileSync(path, "latin1");
  await page.keyboard.press("Control+s");
  await button("Load it from disk").click();
  await page.getByText("// theirs").waitFor();
  await until(() => readFileSync(path, "latin1"), theirs);

  await typeAtEnd("// mine\n");
  await button("sections.int").click();
  await button("Keep editing").click();
  await button("Save").click();
  await page.locator(".dirty").waitFor({ state: "detached" });

  await button("stock.int").click();
  await box("stock").click();
  await until(async () => (await table()).length, 3);
  await field("Filter").click();
  await complete("uppe", "upper");
  await complete("Ite", "Item");
  await page.keyboard.type(') = "NUT"');
  await until(table, [["Item"], ["nut"]]);
  await page.keyboard.type(" and nonesuch(1)");
  await until(() => page.locator(".cm-lintRange-error").allTextContents(), ["nonesuch"]);

  await button("sections.int").click();
  await button("Discard them").click();
  await page.getByText("opens as text only").waitFor();
  await until(() => button("Flow").isDisabled(), true);
});
