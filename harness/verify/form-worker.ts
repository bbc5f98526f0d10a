// The other end of form-thread.ts. It sends the form of each file in turn.
import { parentPort, workerData } from "node:worker_threads";
import { fileSource } from "../files/read.ts";
import { bestEffort } from "../wire/best-effort.ts";
import { readForm } from "./form.ts";

for (const file of workerData.files) {
  parentPort?.postMessage(bestEffort(() => readForm(fileSource(file), workerData.agents))?.value);
}
