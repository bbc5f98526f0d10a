import { isExactNumber } from "../../wire/exact-json.ts";
import { asObject, type Json } from "../../wire/json.ts";
import { kindOf, type Message, otherSide, type Side } from "../../wire/message.ts";

/** Numbers each side's request ids from 1. Ids that were equal stay equal, so a fault in their use stays one. */
export class RequestIds {
  readonly #numbers: Record<Side, Map<Json, number>> = { host: new Map(), agent: new Map() };

  renumber(from: Side, message: Message): Message {
    if (message.id !== undefined) {
      return { ...message, id: this.#number(kindOf(message) === "response" ? otherSide(from) : from, message.id) };
    }
    const params = asObject(message.params);
    if (message.method !== "$/cancel_request" || params.requestId === undefined) return message;
    return { ...message, params: { ...params, requestId: this.#number(from, params.requestId) } };
  }

  #number(owner: Side, id: Json): Json {
    if (typeof id !== "string" && !Number.isInteger(id) && !isExactNumber(id)) return id;
    const numbers = this.#numbers[owner];
    if (!numbers.has(id)) numbers.set(id, numbers.size + 1);
    return numbers.get(id) as number;
  }
}
