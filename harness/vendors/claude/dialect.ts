import type { AcpDialect } from "../../dialect/dialect.ts";

export const claude: AcpDialect = { extends: "generic" };
