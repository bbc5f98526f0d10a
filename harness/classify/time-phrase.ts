import { DAY, HOUR, instantsAt, MINUTE, type TimeZone, zoneNamed } from "./zone.ts";

/** What is known of the agent's clock when it spoke. */
export interface AgentTime {
  now: number | undefined;
  zone: TimeZone | undefined;
}

/** A time in words, and its instant if that is certain. */
export interface TimePhrase {
  phrase: string;
  instant: number | undefined;
}

const UNITS: [RegExp, number][] = [
  [/^(?:ms|milli)/, 1],
  [/^s/, 1000],
  [/^m/, MINUTE],
  [/^h/, HOUR],
  [/^d/, DAY],
  [/^w/, 7 * DAY],
];
const AMOUNT = String.raw`(\d{1,9}(?:\.\d{1,12})? ?|an |one )(milliseconds?|ms|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?)(?:\(s\))?(?![a-z])`;
const DURATION = new RegExp(`^${AMOUNT}(?:,? ?(?:and )?${AMOUNT}){0,5}`, "i");
const EPOCH = /^(?:\d{13}|\d{10}(?:\.\d+)?)(?!\d)/;

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const WEEKDAYS = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
const MONTH = String.raw`(?:${MONTHS.join("|")})[a-z]{0,6}\.?`;
const DATE = [
  String.raw`(?<isoYear>\d{4})[-/](?<isoMonth>\d\d?)[-/](?<isoDay>\d\d?)`,
  String.raw`(?:(?<month>${MONTH}) (?<day>\d\d?)(?:st|nd|rd|th)?|(?<dayFirst>\d\d?)(?:st|nd|rd|th)? (?<monthLast>${MONTH}))(?![\d:])(?:,? (?<year>\d{4}))?`,
  String.raw`(?<first>\d\d?)[/.](?<other>\d\d?)[/.](?<yearLast>\d{4})`,
  "(?<relative>today|tomorrow)",
].join("|");
const TIME = String.raw`(?<hour>\d\d?)(?=:\d\d| ?[ap]\.?m\b)(?::(?<minute>[0-5]\d)(?::(?<second>[0-5]\d(?:\.\d+)?))?)?(?: ?(?<half>[ap])(?:m\b|\.m\.))?|(?<midnight>midnight)`;
const CALENDAR = new RegExp(
  `^(?:(?<weekday>${WEEKDAYS.join("|")})[a-z]{0,6},? (?:at )?)?(?:${DATE})?(?:T|,? (?:at )?)?(?:${TIME})?`,
  "i",
);
const ZONE =
  /^ ?\(([\w/+:-]{1,40}(?: [\w/+:-]{1,20}){0,2})\)|^ ?((?:UTC|GMT)? ?[+-]\d\d?(?::?\d\d)?|[A-Z][a-z]+\/[\w/+-]+|Z\b|[A-Z]{2,5}\b|[A-Z][a-z]+(?: [A-Z][a-z]+)? [Tt]ime\b)/;
// A date after the time, which this grammar does not read: the time alone would land on the wrong day.
const LATER_DATE = new RegExp(String.raw`^,? (?:on |tomorrow|next |\d|${MONTH} \d)`, "i");

/** Reads the duration that `text` starts with. */
export function readDuration(text: string, { now }: AgentTime): TimePhrase | undefined {
  // A terminal may have wrapped it, and its first part alone would be a wrong time.
  const phrase = DURATION.exec(text.replace(/\s+/g, " "))?.[0];
  return phrase ? { phrase, instant: now === undefined ? undefined : now + lengthOf(phrase) } : undefined;
}

/** Reads the epoch, duration, date or clock time that `text` starts with. */
export function readTime(text: string, clock: AgentTime): TimePhrase | undefined {
  const epoch = EPOCH.exec(text)?.[0];
  if (epoch) return { phrase: epoch, instant: Number(epoch) * (Number(epoch) < 1e10 ? 1000 : 1) };
  const duration = readDuration(text, clock);
  if (duration) return duration;
  const { 0: written = "", groups = {} } = CALENDAR.exec(text) ?? {};
  if (!groups.hour && !groups.midnight) return undefined;
  const [zoneText = "", bracketed, bare] = ZONE.exec(text.slice(written.length)) ?? [];
  const zoneName = (bracketed ?? bare)?.trim();
  const zone = zoneName ? zoneNamed(zoneName) : clock.zone;
  const phrase = written + zoneText;
  if (LATER_DATE.test(text.slice(phrase.length))) return undefined;
  return { phrase, instant: zone && instantOf(groups, zone, clock.now) };
}

function lengthOf(duration: string): number {
  let total = 0;
  for (const [, amount = "", unit = ""] of duration.toLowerCase().matchAll(new RegExp(AMOUNT, "g"))) {
    total += (/\d/.test(amount) ? Number(amount) : 1) * (UNITS.find(([name]) => name.test(unit))?.[1] ?? 0);
  }
  return total;
}

type Fields = Partial<Record<string, string>>;

function instantOf(fields: Fields, zone: TimeZone, now: number | undefined): number | undefined {
  const { hour = "0", minute = "0", second = "0", half } = fields;
  if (Number(hour) > (half ? 12 : 23)) return undefined;
  const hours = half ? (Number(hour) % 12) + (half.toLowerCase() === "p" ? 12 : 0) : Number(hour);
  const timeOfDay = hours * HOUR + Number(minute) * MINUTE + Math.round(Number(second) * 1000);
  const { days, grace } = possibleDays(fields, now === undefined ? undefined : now + zone(now));
  const instants = days.flatMap((day) => {
    const exact = instantsAt(day + timeOfDay, zone);
    // A time that a clock change skips is reached when the clocks have jumped.
    return exact.length > 0 ? exact : day + timeOfDay - zone(day - DAY);
  });
  return instants.find((instant) => now === undefined || instant > now - grace) ?? instants.at(-1);
}

/** The days that a phrase may mean, earliest first, and how long ago a time may lie and still be the one meant. */
function possibleDays(fields: Fields, wallNow: number | undefined): { days: number[]; grace: number } {
  if (fields.yearLast) return { days: numericDays(fields, wallNow), grace: 0 };
  const monthName = (fields.month ?? fields.monthLast)?.slice(0, 3).toLowerCase();
  const month = monthName ? MONTHS.indexOf(monthName) : Number(fields.isoMonth) - 1;
  const day = Number(fields.isoDay ?? fields.day ?? fields.dayFirst);
  const inYears = (...years: number[]): number[] =>
    years.map((year) => Date.UTC(year, month, day)).filter((date) => new Date(date).getUTCMonth() === month);
  const year = fields.isoYear ?? fields.year;
  if (year) return { days: inYears(Number(year)), grace: 0 };
  if (wallNow === undefined) return { days: [], grace: 0 };
  const thisYear = new Date(wallNow).getUTCFullYear();
  // No limit lasts most of a year, so a date that has just passed is stale and not next year's.
  if (monthName) return { days: inYears(thisYear - 1, thisYear, thisYear + 1), grace: 90 * DAY };
  const today = Math.floor(wallNow / DAY) * DAY;
  if (fields.relative)
    return { days: [/today/i.test(fields.relative) && !fields.midnight ? today : today + DAY], grace: 0 };
  const week = Array.from({ length: fields.weekday ? 8 : 2 }, (_, ahead) => today + ahead * DAY);
  const weekday = fields.weekday?.toLowerCase();
  // Agents leave out the seconds, so the current minute still counts as ahead.
  return { days: week.filter((date) => !weekday || WEEKDAYS[new Date(date).getUTCDay()] === weekday), grace: MINUTE };
}

/** The day of a date such as 3/4/2027, if only one order of day and month is a date, or lies in the next 90 days. */
function numericDays({ first, other, yearLast }: Fields, wallNow: number | undefined): number[] {
  const readings = [
    [first, other],
    [other, first],
  ].flatMap(([month, day]) => {
    const date = new Date(Date.UTC(Number(yearLast), Number(month) - 1, Number(day)));
    return date.getUTCMonth() === Number(month) - 1 && date.getUTCDate() === Number(day) ? date.getTime() : [];
  });
  const days = [...new Set(readings)];
  if (days.length < 2) return days;
  const near = days.filter((day) => wallNow !== undefined && day > wallNow - DAY && day < wallNow + 90 * DAY);
  return near.length === 1 ? near : [];
}
