import { BaseSequencer } from "vitest/node";

/** Files that spend much of their time waiting. Started last, they would leave the cores idle at the end of a run. */
const SLOWEST = [
  "conformance/of-agent/checks",
  "shake/shake",
  "conformance/of-agent/correct",
  "cli/run",
  "verify/live",
  "conformance/of-host/faults",
  "conformance/of-host/correct",
  "cli/check",
];

/** Vitest knows how long a file takes only from an earlier run, which a fresh clone has not had. */
export class SlowestFirst extends BaseSequencer {
  override async sort(files) {
    const sorted = await super.sort(files);
    const slowest = SLOWEST.flatMap((name) => sorted.filter(({ moduleId }) => moduleId.endsWith(`/${name}.test.ts`)));
    return [...new Set([...slowest, ...sorted])];
  }
}
