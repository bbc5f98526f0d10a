import type { AcpDialect } from "../../dialect/dialect.ts";

export const codex: AcpDialect = { extends: "generic" };
