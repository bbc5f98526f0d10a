import { bestEffort } from "../wire/best-effort.ts";

/** A zone, as its offset from UTC in milliseconds at a given instant. */
export type TimeZone = (instant: number) => number;

export const MINUTE = 60_000;
export const HOUR: number = 60 * MINUTE;
export const DAY: number = 24 * HOUR;

const OFFSET = /^(?:Z|(?:UTC|GMT)|(?:UTC|GMT)? ?([+-])(\d{1,2})(?::?([0-5]\d))?(?::\d\d)?)$/i;
// Only abbreviations with one meaning: CST, IST and BST each name several zones.
const ABBREVIATIONS: Record<string, string> = {
  PST: "-8",
  PDT: "-7",
  MST: "-7",
  MDT: "-6",
  CDT: "-5",
  EST: "-5",
  EDT: "-4",
  CET: "+1",
  CEST: "+2",
  JST: "+9",
  KST: "+9",
  PT: "America/Los_Angeles",
  ET: "America/New_York",
  // What ICU calls a machine's zone when it finds none. It then writes times in UTC.
  "Etc/Unknown": "UTC",
};

const MAX_REMEMBERED = 100;

/** Asking Intl costs more than all the rest of a turn, so the zones are kept, with their last answers. */
const zones = new Map<string, TimeZone>();

/** The zone for an IANA name, an offset such as `+05:30` or a clear abbreviation. */
export function zoneNamed(name: string): TimeZone | undefined {
  const spelled = Object.hasOwn(ABBREVIATIONS, name) ? (ABBREVIATIONS[name] as string) : name;
  const offset = offsetOf(spelled);
  if (offset !== undefined) return () => offset;
  // Intl would pick one meaning of an abbreviation.
  if (/^[a-z]{0,4}$/i.test(spelled)) return undefined;
  const key = spelled.toLowerCase();
  const zone = zones.get(key) ?? bestEffort(() => intlZone(key))?.value;
  if (zone) zones.set(key, zone);
  return zone;
}

export const localZone: TimeZone = (instant) => -new Date(instant).getTimezoneOffset() * MINUTE;

/**
 * The instants at which the zone's clocks show `wall`, a time written as if it were UTC. There are two in the hour
 * that a clock change repeats, and none in the hour that it skips.
 */
export function instantsAt(wall: number, zone: TimeZone): number[] {
  const offsets = new Set([zone(wall - DAY), zone(wall + DAY)]);
  return [...offsets].map((offset) => wall - offset).filter((instant) => instant + zone(instant) === wall);
}

function intlZone(timeZone: string): TimeZone {
  const { format } = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  const offsets = new Map<number, number>();
  return (instant) => {
    // Clocks change on a whole minute.
    const minute = Math.floor(instant / MINUTE);
    const offset = offsets.get(minute) ?? offsetOf(format(instant).replace(/.* /, "")) ?? 0;
    if (offsets.size >= MAX_REMEMBERED) offsets.clear();
    offsets.set(minute, offset);
    return offset;
  };
}

function offsetOf(text: string): number | undefined {
  const [found, sign, hours = 0, minutes = 0] = OFFSET.exec(text) ?? [];
  if (found === undefined || Number(hours) > 14) return undefined;
  return (sign === "-" ? -1 : 1) * (Number(hours) * HOUR + Number(minutes) * MINUTE);
}
