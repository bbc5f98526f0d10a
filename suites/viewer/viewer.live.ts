import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { project, scripted } from "../verify/support.ts";

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
  .find(existsSync);

const edit = (text) => ({ type: "diff", path: `/${text}`, oldText: "old\n", newText: text });
const ordinary = (answer = "Done.", stopReason = "end_turn") =>
  scripted((s) =>
    s
      .prompt("Mend it")
      .think("Where?")
      .toolCall({ title: "Edit", kind: "edit", content: [edit("new")], rawInput: { marker: "only-in-raw" } })
      .toolUpdate({ status: "completed" })
      .update({ sessionUpdate: "usage_update", used: 1, size: 2 })
      .say(answer.slice(0, 2), answer.slice(2))
      .endTurn(stopReason)
      .prompt("Again")
      .raw("oops\n")
      .failTurn({ code: -32000, message: "No key" }),
  );

describe.skipIf(!executablePath)("the viewer (needs Chromium on PATH)", () => {
  let browser: Awaited<ReturnType<typeof chromium.launch>>;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath });
  });
  afterAll(() => browser.close());

  /** Opens the page for one file or two. The test fails if the page logs, throws, asks or loads anything. */
  async function open(files, options = {}) {
    const { run, cwd } = project(files);
    const names = Object.keys(files);
    expect((await run(names.length > 1 ? "diff" : "show", ...names, "--html", "page.html")).stderr).toBe("");
    const url = pathToFileURL(join(cwd, "page.html")).href;
    const page = await browser.newPage(options);
    const trouble = [];
    for (const event of ["console", "pageerror", "dialog"]) page.on(event, (what) => trouble.push(String(what)));
    page.on("request", (request) => request.url() === url || trouble.push(request.url()));
    onTestFinished(async () => {
      await page.close();
      expect(trouble).toEqual([]);
    });
    await page.goto(url);
    const shows = (selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
    const press = async (key, text) => {
      await page.keyboard.press(key);
      await shows("article[aria-current=true]", text);
    };
    return { page, shows, press };
  }

  test("shows two lanes, joined chunks, edits, findings, outcomes and raw frames", async () => {
    const { page, shows } = await open({ a: ordinary() });
    const [prompt, answer] = await Promise.all(
      [".card.prompt", ".card.text"].map((at) => page.locator(at).first().boundingBox()),
    );
    expect(prompt.x + prompt.width).toBeLessThan(answer.x);
    await shows(".card.text .body", "Done.");
    await shows(".edit .removed", "-old");
    await shows(".card.process .finding", "MUST");
    await shows(".card.outcome", /break \(auth\)line 16, error/);
    await page.click(".card.text");
    await shows("aside", '"text": "ne."');
    expect(await page.locator("aside pre").count()).toBe(2);
  });

  test("works by keyboard", async () => {
    const { page, shows, press } = await open({ a: ordinary() });
    await press("j", "initialize");
    await press("End", "break (auth)");
    await press("k", "No key");
    await press("p", "Again");
    await press("n", "oops");
    await page.keyboard.press("Enter");
    await shows("aside pre", "oops");
    await page.keyboard.press("Escape");
    await page.locator("aside").waitFor({ state: "detached" });
    await page.keyboard.press("/");
    await page.keyboard.type("ONLY-in-raw");
    await shows("output", /^1 row$/);
    await press("Enter", "Edit");
  });

  test("filters, and marks what a search finds across chunks", async () => {
    const { page, shows } = await open({ a: ordinary() });
    expect(await page.locator(".card.status").count()).toBe(0);
    await page.getByRole("button", { name: "Status" }).click();
    await shows(".card.status", "usage_update");
    await page.getByRole("button", { name: "Only problems" }).click();
    await shows("output", /^3 rows$/);
    await page.getByRole("button", { name: "Only problems" }).click();
    await page.fill("#search", "done.");
    await shows("mark", "Done.");
  });

  test.for([
    ["light", "rgb(246, 247, 249)", "rgb(15, 18, 23)"],
    ["dark", "rgb(15, 18, 23)", "rgb(246, 247, 249)"],
  ])("follows a %s system, and switches", async ([colorScheme, first, second]) => {
    const { page } = await open({ a: ordinary() }, { colorScheme });
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    expect(await background()).toBe(first);
    await page.keyboard.press("t");
    expect(await background()).toBe(second);
  });

  test("puts two conversations side by side, with each difference in place", async () => {
    const { page, shows, press } = await open({ a: ordinary(), b: ordinary("Not done.", "refusal") });
    await press("n", '"Done." "Not done."');
    await shows("[aria-current=true] .before", "Done.");
    await shows("[aria-current=true] .after", "Not done.");
    await page.getByRole("button", { name: "Only differences" }).click();
    await shows("output", /^3 rows$/);
    await shows("article", '"completed" "refused"');
  });

  test.for([1, 2])("hostile markup stays text, with %i on the page", async (count) => {
    const markup =
      "</script><script>alert(1)</script><!--<img src=x onerror=alert(2)><style>*{display:none}</style>\u202e";
    const hostile = (text) =>
      scripted(
        (s) =>
          s
            .prompt(text)
            .say(text, "[a](javascript:alert(3))")
            .toolCall({ title: text, kind: text, status: text, content: [edit(text)] })
            .notify(text, JSON.parse(`{"__proto__":{"type":"img"},${JSON.stringify(text)}:1}`))
            .update({ sessionUpdate: "plan", entries: [{ content: { type: "img", props: { src: "x" } } }] })
            .raw(`${text}\n`)
            .failTurn({ code: text, message: text }),
        { name: text, version: text },
      );
    const files = [
      ["<img src=x>&lt;", hostile(markup)],
      ["b", hostile(`<img src=y>${markup}`)],
    ];
    const { page, shows } = await open(Object.fromEntries(files.slice(0, count)));
    await page.getByRole("button", { name: "Status" }).click();
    await page.locator(".card.tool .label").first().click();
    await page.fill("#search", "<img");
    await shows("aside mark", "<img");
    await shows(".card.prompt", markup.replace("\u202e", "\\u202e"));
    expect(await page.title()).toContain("<img src=x>&lt;");
    expect(await page.locator("img, body script, body style, a:not([href^='https://'])").count()).toBe(0);
  });

  test("holds only the rows near the window, at 100,000 frames", async () => {
    const long = scripted((s) => {
      s.prompt("Go");
      for (let step = 1; step <= 50_000; step++)
        s.toolCall({ title: `Step ${step}.`, status: "completed" }).say(`Did ${step}.`);
      s.endTurn();
    });
    const { page, shows, press } = await open({ a: long });
    const isInWindow = () =>
      page
        .locator("[aria-current=true]")
        .evaluate((row) => row.getBoundingClientRect().bottom <= innerHeight && row.getBoundingClientRect().top > 0);
    await shows("output", "100,007 rows");
    await press("End", "completed");
    expect(await isInWindow()).toBe(true);
    await press("k", "end_turn");
    await press("p", "Go");
    expect(await isInWindow()).toBe(true);
    await page.locator("main").evaluate((main) => main.scrollTo(0, main.scrollHeight / 2));
    await shows("article", /Step 2[45]\d{3}\./);
    expect(await page.locator("article").count()).toBeLessThan(1000);
    await page.fill("#search", "did 43210.");
    await shows("mark", "Did 43210.");
  });
});
