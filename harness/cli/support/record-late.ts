// What `record` loads while its agent starts. The build makes it a file of its own.
export { Recorder } from "../../record/recorder.ts";
export { Output } from "./output.ts";
