// Builds an FTP-to-calc-to-file flow from nothing, and runs it.
import process from "node:process";
import { drive } from "./browser.js";

const [url, port, user, password] = process.argv.slice(2);
const MARKUP = "<img src=x onerror=boom()>";

await drive(url, async (page, { add, box, button, complete, enter, field, links, tab, table, until }) => {
  await button("Create a script").click();
  await enter("Name", "orders");

  await add("ftp", "ftp");
  await enter("Server", "127.0.0.1");
  await enter("Port", port);
  await enter("User", user);
  await enter("Password", password);
  await button("Browse for Directory").click();
  await button("daily").click();
  await button("Choose this folder").click();
  await until(() => field("Directory").inputValue(), "daily");
  await button("Browse for Filename").click();
  await button("orders.csv").dblclick();
  await until(table, [
    ["sku", "qty", "unit price", "note", "batch"],
    ["00420", "3", "19.99", MARKUP, "x"],
    ["A-7", "10", "0.10", "", "y"],
  ]);
  await page.getByText("1 distinct · 1 blank").waitFor();

  // The grid: Remove, then Keep, which clears it; an order that shifts the others; an alias that keeps its place.
  const orders = () => page.locator("input.order").evaluateAll((inputs) => inputs.map(({ value }) => value));
  await tab("Columns");
  await field("Keep batch").click();
  await until(orders, ["", "", "", "", "1"]);
  await field("Remove batch").click();
  await until(orders, ["", "", "", "", ""]);
  for (const column of ["sku", "qty", "unit price"]) await field(`Keep ${column}`).click();
  await enter("Keep order of note", "2");
  await until(orders, ["1", "3", "4", "2", ""]);
  await until(() => field("Remove batch").isChecked(), false);
  await enter("Alias of qty", " Quantity ");
  await tab("Preview");
  await until(async () => (await table())[0], ["sku", "note", "Quantity", "unit price"]);

  // The formula editor completes a function and a column, and marks a mistake.
  await add("formulas", "calc");
  await button("Add to Calcs").click();
  await enter("Name", "Total");
  await field("Value").click();
  await complete("roun", "round");
  await complete("Quan", "Quantity");
  await complete(" * uni", "unit price");
  await page.keyboard.type(" + tax, 1)");
  await until(() => page.locator(".cm-lintRange-error").allTextContents(), ["tax"]);
  await field("Value").fill((await field("Value").innerText()).replace(" + tax", ""));
  await until(async () => (await table()).map((row) => row[4]), ["Total", "60", "1"]);

  // An output added with nothing selected stands alone until it is connected.
  await field("Flow").press("Escape");
  await add("fileout", "fileout");
  await until(links, ["ftp to calc"]);
  await box("calc").locator(".source").dragTo(box("fileout").locator(".target"));
  await until(links, ["calc to fileout", "ftp to calc"]);
  await enter("Filename", "totals.csv");
  await enter("Delimiter", ",");

  // By keyboard: move, rename, delete, undo and redo.
  await field("Flow").press("ArrowLeft");
  await until(() => field("Object name").inputValue(), "calc");
  await page.keyboard.press("F2");
  await page.keyboard.type("totals\n");
  const whole = ["ftp to totals", "totals to fileout"];
  await until(links, whole);
  await box("totals").click();
  await page.keyboard.press("Delete");
  await until(links, ["ftp to fileout"]);
  for (const [keys, expected] of [
    ["Control+z", whole],
    ["Control+Shift+z", ["ftp to fileout"]],
    ["Control+z", whole],
  ]) {
    await page.keyboard.press(keys);
    await until(links, expected);
  }

  await button("Run").click();
  await page.getByRole("status").getByText("Done; 1 row set aside").waitFor();
  await until(links, ["ftp to totals, 2 rows", "totals to fileout, 2 rows"]);
  await field("Run").getByRole("button", { name: "Too few fields" }).click();
  await until(() => field("Object name").inputValue(), "ftp");
  await tab("Set aside");
  await until(async () => (await table())[1]?.slice(3), ["3", "Too few fields", "subtotal"]);
});
