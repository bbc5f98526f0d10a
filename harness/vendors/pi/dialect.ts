import type { AcpDialect } from "../../dialect/dialect.ts";

export const pi: AcpDialect = { extends: "generic" };
