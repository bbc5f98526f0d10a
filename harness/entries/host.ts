export type { Clock } from "../host/clock.ts";
export type { HostEvent, OutcomeEvent, SelfCheck } from "../host/events.ts";
export { Host } from "../host/host.ts";
export type { HostOptions } from "../host/options.ts";
export type { Answer, Ask } from "../host/questions.ts";
export type { Question } from "../protocol/events.ts";
