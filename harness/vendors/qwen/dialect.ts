import type { AcpDialect } from "../../dialect/dialect.ts";

export const qwen: AcpDialect = { extends: "generic" };
