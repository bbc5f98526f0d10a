import type { AcpDialect } from "../../dialect/dialect.ts";

export const antigravity: AcpDialect = { extends: "generic" };
