import type { AcpDialect } from "../../dialect/dialect.ts";

export const opencode: AcpDialect = { extends: "generic" };
