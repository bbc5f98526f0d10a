// Varied, repeatable content for the benchmark: code, paths, ids and text in several scripts.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { globSync } from "tinyglobby";

/** A small seeded generator, so that every run measures the same input. */
function randomFrom(seed) {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1_103_515_245) + 12_345) >>> 0;
    return (state >>> 8) % below;
  };
}

const FOREIGN = ["naïve café", "日本語のテキスト", "Überprüfung", "проверка", "→ ✓", "🙂"];

/** Real source code and prose, from the packages that this one depends on. */
function material() {
  const cwd = fileURLToPath(new URL("..", import.meta.url));
  const files = globSync("node_modules/{execa,zod/v4/core,diff/libesm}/**/*.{js,md}", { cwd, absolute: true });
  return files.sort().flatMap((file) => readFileSync(file, "utf8").split("\n"));
}

/** Lines of that material, with a path, a UUID or foreign text in about one of twenty. */
export function* textLines(cwd, seed = 1) {
  const random = randomFrom(seed);
  const lines = material();
  const hex = (length) => Array.from({ length }, () => random(16).toString(16)).join("");
  const extras = [
    () => `${cwd}/src/module-${random(500)}.ts:${random(900)}`,
    () => [8, 4, 4, 4, 12].map(hex).join("-"),
    () => FOREIGN[random(FOREIGN.length)],
    () => FOREIGN[random(FOREIGN.length)],
  ];
  for (let index = random(lines.length); ; index++) {
    const line = lines[index % lines.length];
    yield random(20) === 0 ? `${line} ${extras[random(extras.length)]()}\n` : `${line}\n`;
  }
}

/** `count` pieces of a streamed answer, a few words each. */
export function chunkTexts(count, cwd) {
  const texts = [];
  for (const line of textLines(cwd)) {
    texts.push(...(line.match(/\s*\S+(?:\s+\S+){0,2}\s*/g) ?? []));
    if (texts.length >= count) break;
  }
  return texts.slice(0, count);
}

/** A tool's result of about `size` characters. */
export function resultText(size, cwd, seed) {
  let text = "";
  for (const line of textLines(cwd, seed)) {
    text += line;
    if (text.length >= size) break;
  }
  return text;
}
