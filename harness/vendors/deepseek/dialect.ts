import type { AcpDialect } from "../../dialect/dialect.ts";

export const deepseek: AcpDialect = { extends: "generic" };
