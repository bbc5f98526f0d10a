// What `record` loads while its agent starts. The build makes it a file of its own, with its own copy of the modules that
// both use. So an `InputError` thrown from here would not be known as one, and none is.
export { Recorder } from "../../record/recorder.ts";
export { Output } from "./output.ts";
