// Lets `npm start`, `npm test` and `npm run build` work in a fresh clone.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

if (!existsSync("node_modules/esbuild")) {
  execSync("npm ci --ignore-scripts --include=dev --engine-strict", { stdio: "inherit" });
}
