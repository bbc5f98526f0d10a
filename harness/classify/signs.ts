// The signs that the closing words of a text are a failure, or an answer. weigh.ts gives each its weight.
import { type Parts, withoutBody } from "./closing.ts";
import { KIND, labelOf, MARK, REASON_PHRASE } from "./labels.ts";
import { ADVICE, leadOf } from "./quotation.ts";
import { foreignShare } from "./vocabulary.ts";
import {
  FAILURE,
  FIRST_CLAUSE,
  GENERALISES,
  INSTRUCTION,
  MODEL_VOICE,
  NAMES_THE_CALL,
  NAMES_THE_MODEL,
  NAMES_THE_WIRE,
  OWN_COMMAND,
  REASONING,
  REMEDY,
  REPORTS_WORK,
  TO_USER,
} from "./voice.ts";
import { wordingOf } from "./words.ts";

const OTHER_SCRIPT = /(?![a-z])\p{L}{3}/u;
const CLASS_NAME = new RegExp(String.raw`^(?:[\w.]+(?:error|exception)\b|exception|${KIND})`);
const TRACE = /\((?:(?:http|status|code)\W{1,3})?[45]\d\d\)|\b(?:request|trace)[ _]?id"?[:=]|\bcode=/i;
const STATUS_IN_PROSE = /\b(?:http|status|code|error|failed|returned)\W{1,3}[45]\d\d\b/;
// No message opens with these, so the status before them is part of a model's sentence.
const CONTINUES =
  /^(?:(?:\w\w )?is|are|was|has|can|[a-z]{1,2}ould|will|when|because|since|for|from|if|until|with|and|without|or|on|only|again)[ .]/;
const COUNT = /^\d{3} (?!this|status)[a-z]*[^\Ws]s(?:,? |\.?$)/i;
// Providers cannot be listed, so the name in "Acme stream timed out" is taken for one.
const STREAM_OWNER = /^(?!the )(?:\w+ ){1,2}(?=stream (?:error: |\w+ed\b))/;
const SOME_WORDS = /\S \S+ \S|[^\n -~]{5}/;
const FEW_WORDS = /^[!-~]+(?: [!-~]+){0,2}$/;
const QUOTED = /(?<= )["“][^"”\n]{1,1000}["”]/g;
const LONE_SENTENCE = /^[^,:·∙—(]*\.$/;

/** What a program puts around a failure's message. */
interface FrameSigns {
  label: boolean;
  /** A second label or a status follows the label. */
  secondLabel: boolean;
  /** The label is an exception's class. Any program has those, and answers are full of them. */
  className: boolean;
  /** The first sentence would be a label before a colon, as "Something went wrong" would. */
  headline: boolean;
  /** A status that the dialect knows opens it, and a message follows. A status alone may answer a question. */
  status: boolean;
  /** It holds a request's id, a code, or a status further on. */
  trace: boolean;
  body: boolean;
  /** It has a terminal's warning sign, or a dot between its parts. */
  mark: boolean;
  /** How many words of the dialect's own opening it has, up to three. */
  knownWords: number;
  knownCause: boolean;
}

/** What the words say, and how. */
interface WordSigns {
  /** Read as an error, they give a cause. */
  cause: boolean;
  /** They name that cause outright. */
  worded: boolean;
  /** The first sentence says that something is wrong. */
  failure: boolean;
  /** Both the first clause and the rest say so. */
  secondFailure: boolean;
  advice: boolean;
  /** The advice is of a kind that services give. */
  remedy: boolean;
  namesModel: boolean;
  namesWire: boolean;
  toUser: boolean;
  /** An error's mere name may be the answer to a question. */
  fewWords: boolean;
  /** So may one well-formed sentence with no advice. */
  loneSentence: boolean;
  generalises: boolean;
  reasoning: boolean;
}

/** Whether the words are about the model service, or about the user's own things (vocabulary.ts). */
interface MatterSigns {
  /** A whole sentence tells of a failure, with no foreign word. */
  plainSentence: boolean;
  foreignLabel: boolean;
  foreignOpening: boolean;
  /** The share of foreign words. It is in one of these three, by how the words are framed. */
  foreignBare: number;
  foreignFramed: number;
  foreignRelayed: number;
  /** A service ends on advice or on the failure. A model ends on words of its own. */
  endsElsewhere: boolean;
}

/** What comes before the words. */
interface LeadSigns {
  afterProgress: boolean;
  afterStatement: boolean;
  afterFailure: boolean;
}

export type Signs = FrameSigns & WordSigns & MatterSigns & LeadSigns;

/** Whether a model is speaking, whatever else the words show. */
export function isAnswer(parts: Parts): boolean {
  const { before, text, known, label, prose, first, isFramed } = parts;
  if (leadOf(before) === "presents" || MODEL_VOICE.test(prose) || isStatusSubject(parts)) return true;
  if (SOME_WORDS.test(prose) && !saysFailure(parts)) return true;
  if (!label && (isCount(parts) || /^[^.\n]*\?/.test(prose))) return true;
  if (isFramed) return false;
  if (!known && (REPORTS_WORK.test(first) || INSTRUCTION.test(first) || introduces(prose))) return true;
  if (!known && onlyQuotes(prose)) return true;
  // English words in a sentence of another script are quoted.
  if (OTHER_SCRIPT.test(first) && /[a-z]{3}/.test(first)) return true;
  // So is a labelled error below a paragraph, unless a service turns to its user there.
  const [, secondParagraph = ""] = text.split("\n\n", 2);
  return labelOf(secondParagraph) !== undefined && !(TO_USER.test(prose) && REMEDY.test(prose));
}

export function signsOf(parts: Parts): Signs {
  return { ...frameSigns(parts), ...wordSigns(parts), ...matterSigns(parts), ...leadSigns(parts) };
}

function frameSigns(parts: Parts): FrameSigns {
  const { text, finding, label, prose, first, known, knownWords, hasSecondLabel, hasStatus, hasBody } = parts;
  return {
    knownWords: Math.min(knownWords, 3),
    knownCause: known !== undefined && known.rule.cause !== "unknown",
    label: label !== "",
    secondLabel: hasSecondLabel || (label !== "" && hasStatus),
    className: CLASS_NAME.test(label),
    headline: !label && !hasStatus && !first.startsWith("the ") && labelOf(`${first}: `) !== undefined,
    status: !label && hasStatus && finding !== undefined && (hasBody || hasMessage(parts)),
    trace: TRACE.test(text) || STATUS_IN_PROSE.test(prose),
    body: hasBody && (label !== "" || hasStatus || known !== undefined),
    mark: MARK.test(text) || /[·∙]/.test(prose),
  };
}

function wordSigns(parts: Parts): WordSigns {
  const { text, known, label, prose, first, last, isFramed, isWorded } = parts;
  const rest = isFramed ? prose : prose.replace(FIRST_CLAUSE, "");
  const opening = prose.slice(0, prose.length - rest.length);
  return {
    cause: givesCause(parts),
    worded: isWorded,
    failure: FAILURE.test(first) || REASON_PHRASE.test(first),
    secondFailure: FAILURE.test(opening) && FAILURE.test(rest),
    advice: ADVICE.test(rest),
    remedy: REMEDY.test(prose),
    namesModel: NAMES_THE_MODEL.test(label + first) || isAboutAgent(parts),
    namesWire: NAMES_THE_WIRE.test(first),
    toUser: TO_USER.test(prose),
    fewWords: !isFramed && !known && FEW_WORDS.test(prose),
    loneSentence: !isFramed && !known && last === "" && LONE_SENTENCE.test(prose),
    generalises: GENERALISES.test(first),
    reasoning: REASONING.test(wordingOf(withoutBody(text.slice(known?.end))).prose),
  };
}

function matterSigns(parts: Parts): MatterSigns {
  const { dialect, text, label, prose, first, last, isFramed } = parts;
  const shareIn = (words: string): number => foreignShare(words.replace(STREAM_OWNER, ""), dialect);
  const foreignLabel = shareIn(wordingOf(label).prose) > 0;
  const isRelayed = !foreignLabel && relays(parts);
  const foreignFirst = shareIn(first);
  const foreign = Math.max(shareIn(prose), foreignFirst);
  const isExplained = parts.known !== undefined || givesCause(parts);
  const isOnTopic = TRACE.test(text) || [ADVICE, INSTRUCTION, FAILURE].some((words) => words.test(last));
  return {
    plainSentence: foreign === 0 && isExplained && FAILURE.test(first) && !FEW_WORDS.test(prose),
    foreignLabel,
    foreignOpening: !isFramed && foreignFirst > 0 && !isAboutAgent(parts),
    foreignBare: isFramed || isRelayed ? 0 : foreign,
    foreignFramed: isFramed && !isRelayed ? foreign : 0,
    foreignRelayed: isRelayed && !namesCall(parts) ? foreign : 0,
    endsElsewhere: !isFramed && !isRelayed && SOME_WORDS.test(last) && !isOnTopic,
  };
}

function leadSigns({ before, known, knownWords }: Parts): LeadSigns {
  const lead = leadOf(before);
  return {
    // Words that the dialect knows may follow any output. A mere label that it knows may not.
    afterProgress: lead === "progress" && !known,
    afterStatement: lead === "statement" && knownWords <= 1,
    afterFailure: lead === "tells of failure",
  };
}

function givesCause({ finding }: Parts): boolean {
  return finding !== undefined && finding.conclusion !== "unknown";
}

/** Whether the words name a cause, with the agent's own command, or with the model service and a service's advice. */
function isAboutAgent({ prose, first, isWorded }: Parts): boolean {
  return isWorded && (OWN_COMMAND.test(prose) || (NAMES_THE_MODEL.test(first) && REMEDY.test(prose)));
}

/** Whether an adapter seems to pass on the model service's message, which may hold any words. */
function relays(parts: Parts): boolean {
  const { text, known, knownWords, label, hasSecondLabel, hasStatus, hasBody } = parts;
  if (known && knownWords >= 3 && /^: |^.{2}(?::| [—–]) /.test(text.slice(known.end - 2))) return true;
  return hasStatus || (label !== "" && (namesCall(parts) || hasSecondLabel || hasBody));
}

/** Whether the label names the call to the model, or is an exception that the dialect knows as a provider's. */
function namesCall({ label, knownWords }: Parts): boolean {
  return NAMES_THE_CALL.test(label) || (knownWords === 1 && CLASS_NAME.test(label));
}

/** A model that is asked for a status may add its reason, after a dash or in a clause of its own. */
function hasMessage({ text, prose }: Parts): boolean {
  return !text.startsWith(" — ", 3) && /^[^.,].*\w/s.test(prose.replace(REASON_PHRASE, ""));
}

/** As in "429 is what the server sends". */
function isStatusSubject({ label, prose, hasStatus }: Parts): boolean {
  const rest = prose.replace(REASON_PHRASE, "").trimStart();
  const verb = label ? /^[a-z]+s / : /^[a-z]+ /;
  return hasStatus && (CONTINUES.test(rest) || (rest !== prose && verb.test(rest)));
}

/** As in "500 rows failed". A rate limit's message also opens with what it counts. */
function isCount({ text, finding, first, isWorded }: Parts): boolean {
  return COUNT.test(text) && !(isWorded && finding?.conclusion === "rate_limit" && FAILURE.test(first));
}

/** Whether a clause of the model's own leads up to the failure, as in "We retry on Error: 529". */
function introduces(prose: string): boolean {
  const [, clause = "", quotationMark] = /^([^.:\n]*?)(?:error)?: (["“])?/.exec(prose) ?? [];
  return quotationMark !== undefined || (SOME_WORDS.test(clause) && !FAILURE.test(clause));
}

/** Whether all that is wrong stands in quotation marks, as in `The banner shows "Not logged in".` */
function onlyQuotes(prose: string): boolean {
  const own = prose.replace(QUOTED, "");
  return own !== prose && !FAILURE.test(own);
}

/** Behind two labels, or one that names the call, a service's message needs no word of failure. */
function saysFailure(parts: Parts): boolean {
  const { prose, hasBody, hasSecondLabel, isWorded } = parts;
  if (hasSecondLabel || namesCall(parts)) return true;
  return hasBody || isWorded || [FAILURE, ADVICE, STATUS_IN_PROSE].some((words) => words.test(prose));
}
