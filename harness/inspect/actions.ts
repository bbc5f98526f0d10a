import * as z from "zod";

const text = z.string();
const act = <Name extends string, Shape extends z.ZodRawShape>(name: Name, shape: Shape) =>
  z.strictObject({ do: z.literal(name), ...shape });

/** All that a page can ask for. None of it names a command or a file. */
export type PageAction =
  | { do: "new" | "list" | "cancel" | "restart" | "save" | "test" }
  | { do: "login" | "load" | "turn-to"; id: string }
  | { do: "prompt" | "raw"; text: string }
  | { do: "set"; id?: string | undefined; value: string | boolean }
  /** By the index of a permission's option, or with what was typed in a form. With neither, it declines. */
  | { do: "answer"; id: number; option?: number | undefined; typed?: Record<string, string> | undefined };

export const ACTION: z.ZodType<PageAction> = z.union([
  ...(["new", "list", "cancel", "restart", "save", "test"] as const).map((name) => act(name, {})),
  ...(["login", "load", "turn-to"] as const).map((name) => act(name, { id: text })),
  ...(["prompt", "raw"] as const).map((name) => act(name, { text })),
  act("set", { id: text.optional(), value: z.union([text, z.boolean()]) }),
  act("answer", { id: z.int(), option: z.int().optional(), typed: z.record(text, text).optional() }),
]);
