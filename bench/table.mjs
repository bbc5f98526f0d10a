// Turns samples into the Markdown of docs/speed.md.

export function quantile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}

export const rounded = (value) => Number(value.toPrecision(3)).toLocaleString("en-US");

export function printRow(...cells) {
  console.log(`| ${cells.join(" | ")} |`);
}

export function printHead(...cells) {
  printRow(...cells);
  console.log(`${"|---".repeat(cells.length)}|`);
}

/** Runs a measure and its floor by turns, so that a busy moment meets both, and prints their medians. */
export async function compare({ name, unit, target = "", floor, ours, weight = 1 }, runs) {
  const samples = { floor: [], ours: [] };
  for (let run = 0; run < Math.ceil(runs * weight); run++) {
    if (floor) samples.floor.push(await floor());
    samples.ours.push(await ours());
  }
  const [least, figure] = [quantile(samples.floor, 0.5), quantile(samples.ours, 0.5)];
  const ratio = unit.endsWith("/s") ? `${Math.round((100 * figure) / least)}%` : `${(figure / least).toFixed(2)}×`;
  printRow(name, floor ? `${rounded(least)} ${unit}` : "", `${rounded(figure)} ${unit}`, floor ? ratio : "", target);
}
