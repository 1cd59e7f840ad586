// What the browser tests share. tests/test_studio_page.py starts the servers, and checks the files afterwards.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import process from "node:process";
import { chromium } from "playwright-core";

/** Opens the studio, and fails if the page throws or asks for anything but its own server. */
export async function drive(url, steps, options = {}) {
  const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  try {
    const page = await browser.newPage({ viewport: { width: 1440, height: 860 }, ...options });
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("request", (request) => request.url().startsWith(url.split("#")[0]) || faults.push(request.url()));
    await page.goto(url);
    await steps(page, actionsOn(page)).catch(async (error) => {
      error.message += `\n${faults.join("\n")}\nThe page shows:\n${await page.locator("body").innerText()}`;
      throw error;
    });
    assert.deepEqual(faults, []);
  } finally {
    await browser.close();
  }
}

function actionsOn(page) {
  const field = (label) => page.getByLabel(label, { exact: true });
  const button = (name) => page.getByRole("button", { name, exact: true });

  /** Waits until `read` gives the expected value. */
  async function until(read, expected) {
    for (const deadline = Date.now() + 20000; ; await page.waitForTimeout(25)) {
      try {
        return assert.deepEqual(await read(), expected);
      } catch (error) {
        if (Date.now() > deadline) throw error;
      }
    }
  }

  return {
    field,
    button,
    until,
    box: (name) => page.locator(".box").filter({ has: page.getByText(name, { exact: true }) }),
    tab: (name) => page.getByRole("tab", { name }).click(),
    async enter(label, text) {
      await field(label).fill(text);
      await field(label).press("Enter");
    },
    async complete(start, completion) {
      await page.keyboard.type(start);
      await page
        .getByRole("option")
        .filter({ has: page.getByText(completion, { exact: true }) })
        .click();
    },
    async add(search, name) {
      await page.getByRole("button", { name: "Add object" }).click();
      await page.keyboard.type(search);
      await page.keyboard.press("Enter");
      await until(() => field("Object name").inputValue(), name);
    },
    /** The names, and then each row. */
    table: () =>
      page
        .locator("table.data tr:not([aria-hidden])")
        .evaluateAll((rows) =>
          rows.map((row, index) => [...row.querySelectorAll(index ? "td" : "strong")].map((cell) => cell.textContent)),
        ),
    links: () =>
      page
        .locator(".react-flow__edge")
        .evaluateAll((edges) => edges.map((edge) => edge.getAttribute("aria-label")).sort()),
  };
}
