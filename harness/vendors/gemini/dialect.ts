import type { AcpDialect } from "../../dialect/dialect.ts";

export const gemini: AcpDialect = { extends: "generic" };
