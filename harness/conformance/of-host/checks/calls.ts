import { CODES } from "../../../protocol/error-codes.ts";
import { specUrl } from "../../../protocol/finding.ts";
import { spell } from "../../../wire/excerpt.ts";
import { asObject, type Json } from "../../../wire/json.ts";
import { fail } from "../../verdict.ts";
import { answerOf, completes, inTurn, isError } from "../expect.ts";
import type { HostCheck } from "../host.ts";

export const CALL_CHECKS: HostCheck[] = [
  {
    id: "protocol/unknown-request",
    level: "MUST",
    requires: "An unknown request, with or without an underscore, is answered with -32601, and the turn goes on.",
    spec: [specUrl("extensibility#custom-requests", 1)],
    faults: ["unknown-methods"],
    run: inTurn(async (turn) => {
      for (const method of ["_x/ping", "vendor/ping"]) {
        const response = await turn.ask(method);
        if (asObject(response.message.error).code !== CODES.noMethod) {
          fail(`The host answered ${method} with ${answerOf(response)}, not with the error -32601.`, response);
        }
      }
    }),
  },
  {
    id: "protocol/unknown-notification",
    level: "MUST",
    requires: "An unknown notification gets no answer, and the turn goes on.",
    spec: [specUrl("extensibility#custom-notifications", 1)],
    faults: ["unknown-methods"],
    waives: ["id.unknown"],
    async run(host) {
      const turn = await (await host.start()).prompt();
      for (const method of ["_x/note", "vendor/note"]) turn.send({ method, params: { sessionId: turn.sessionId } });
      await turn.sync();
      turn.answer();
      await completes(host);
      const reply = turn.peer.received.find(({ kind, request }) => kind !== "notification" && !request);
      if (reply) fail("The host answered a notification.", reply);
    },
  },
  {
    id: "protocol/request-ids",
    level: "MUST",
    requires: "Requests with the id 0, a string, the prompt's own id or a used id are each answered once, in kind.",
    spec: [specUrl("overview#communication-model", 1)],
    faults: ["ids"],
    async run(host) {
      const turn = await (await host.start()).prompt();
      const promptId = turn.prompt.message.id as Json;
      // Every host must know this method, so a refusal cannot stand for an answer.
      for (const id of [0, "7b0c6f1e-52d4-4a39-8e77-3c1f0a9d6b25", "41", promptId, 41, 41]) {
        const response = await turn.permission(undefined, id);
        if (isError(response)) fail(`The id ${spell(id)} got ${answerOf(response)}.`, response);
      }
      await Promise.all([turn.permission(undefined, 50), turn.permission(undefined, 51)]);
      turn.answer();
      // A host may count a turn as failed in which it denied everything.
      await host.ending("ends the turn");
    },
  },
];
