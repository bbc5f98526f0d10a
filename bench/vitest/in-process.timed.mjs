import { test } from "acp-replay/vitest";
import { CONVERSATION, converse, times } from "./host.mjs";

for (const run of times(200)) test(`${run}`, ({ replay }) => converse(replay(CONVERSATION).streams()));
