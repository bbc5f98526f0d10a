export { script } from "../replay/builder.ts";
