const GRAMMAR = `
  that these those our its they their them there but nor via then are were being does did may might would some each
  one most less also very yet still already while during until when which because anything something nothing between
  about above below further much once under through other another either least here how like since instead own just
  however whether across going first such`;

const SERVICE = `
  agent cloud platform engine generate completion chunk part role type format max minimum status http detail execution
  operation data instruction property item internet event string config fallback check org header cli compress
  retryable peer sse byte reasoning assistant caller infrastructure errno step turn iteration recursion`;

const ACCOUNT = `
  team workspace admin administrator using price pay region country location period cycle midnight moment additional
  terms owner territory utc tomorrow individual overage unlock`;

const FAILURE = `
  cause sorry apologize occur experience happen sent got deny find contain specify read parse establish finish stop
  start run possible short shorter small smaller different same next external partial idle detect violate activity
  inactivity origin produce follow perform recover`;

const ADVICE = `
  later soon few ensure make sure see help learn review refer information documentation docs console dashboard page
  link url switch change pick adjust increase manage keep come back renew submit persist create remove clear ask
  rephrase summarize earlier press esc ctrl setting`;

/** The words of a model service's failures, beyond those in the dialect's patterns. */
export const VOCABULARY: string[] = [GRAMMAR, SERVICE, ACCOUNT, FAILURE, ADVICE].join("").trim().split(/\s+/);
