import type { AdapterRow } from "../../vendor-run/row.ts";
import { openaiChat } from "../apis/openai-chat.ts";
import { geminiAdapter } from "../gemini/adapter.ts";
import { lockedPin } from "../pin.ts";

export const qwenAdapter: AdapterRow = {
  name: "qwen",
  pin: lockedPin("qwen", "@qwen-code/qwen-code", "0.24.4"),
  command: ["qwen", "--acp"],
  env: {
    OPENAI_API_KEY: "{key}",
    OPENAI_BASE_URL: "{url}/v1",
    OPENAI_MODEL: "scripted-model",
    QWEN_CODE_NO_RELAUNCH: "true",
    QWEN_DISABLE_AUTO_TITLE: "1",
    QWEN_CODE_DISABLE_PRECONNECT: "1",
  },
  files: {
    ".qwen/settings.json": {
      tools: { approvalMode: "default" },
      model: { generationConfig: { maxRetries: 0 } },
      // Each of these would send the model a request of its own after the answer.
      memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false },
      ui: { enableFollowupSuggestions: false },
      general: { enableAutoUpdate: false },
      privacy: { usageStatisticsEnabled: false },
      // The bundled skills put 559 KB, with install paths, into the command list.
      skills: { disabledLevels: ["bundled"] },
    },
  },
  apis: [openaiChat],
  tools: geminiAdapter.tools,
  listsCommands: true,
  otherMode: "plan",
  scenarios: { "server-error": { slow: "it tries seven times, over about 70 s" } },
};
