import { lstatSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { globSync } from "tinyglobby";
import { beforeAll, expect, test } from "vitest";
import { newProject, pack } from "../support/packed.ts";

let packed: Awaited<ReturnType<typeof pack>>;
beforeAll(async () => {
  packed = await pack();
  return packed.remove;
});

const evaluate = async (cwd, source) => (await execa("node", ["--input-type=module", "-e", source], { cwd })).stdout;
const ASK_MODEL = `
  import { serveModel } from "acp-replay/model";
  const model = await serveModel([{ text: "From the script." }, { text: "From the script." }]);
  const body = JSON.stringify({ model: "m", max_tokens: 9, messages: [{ role: "user", content: "Hi" }], tools: [{ name: "t" }] });
  const ask = async (url) => (await fetch(url + "/v1/messages", { method: "POST", body })).text();`;

test("an install takes at most 32 MB, and serves the model with no msw beside it", async () => {
  const cwd = await newProject(packed.tarball);
  const files = globSync("node_modules/**", { cwd, dot: true, absolute: true });
  expect(files.filter((file) => file.includes("/node_modules/msw/"))).toEqual([]);
  expect(files.reduce((sum, file) => sum + lstatSync(file).size, 0)).toBeLessThan(32e6);
  const source = `${ASK_MODEL} console.log(await ask(model.url)); await model.close();`;
  expect(await evaluate(cwd, source)).toContain("From the script.");
});

test("the model's handlers work in the user's own msw", async () => {
  const source = `${ASK_MODEL}
    import { setupServer } from "msw/node";
    await model.close();
    setupServer(...model.handlers).listen({ onUnhandledRequest: "error" });
    console.log(await ask(model.url));`;
  expect(await evaluate(await newProject(packed.tarball, "msw@2.15.0"), source)).toContain("From the script.");
});

test("the packed package ignores ACP_REPLAY_FAULT", async () => {
  const bin = join(await newProject(packed.tarball), "node_modules/acp-replay/dist/bin/acp-replay.js");
  const args = [bin, "run", "--json", "-p", "Hi", "--", process.execPath, bin, "agent", "hello"];
  const { stdout } = await execa(process.execPath, args, { env: { ACP_REPLAY_FAULT: "api_error" } });
  expect(JSON.parse(stdout.split("\n").at(-1))).toMatchObject({ outcome: "completed", breaks: [] });
});
