/** How much of a message's end is read. The longest notices, with an API's JSON inside, are about half of this. */
export const TAIL_LENGTH = 6000;

const FENCE = /^[ \t]*(?:(?:[-*+]|\d{1,3}[.)]) )?(`{3,}(?=[^`\n]*$)|~{3,})(.*)$/gm;
const LINE_HEAD_LENGTH = 80;

/** The end of a message, in flat memory. Any chunking of the same text gives the same tail. */
export class TextTail {
  isBlank = true;
  #text = "";
  /** The start of the line that the dropped text ends in. */
  #lineHead = "";
  /** The marks that opened the code block which is still open where the dropped text ends. */
  #fence: string | undefined;
  #dropped = false;

  append(text: string): void {
    this.isBlank &&= text.trim() === "";
    this.#text += text;
    if (this.#text.length > 8 * TAIL_LENGTH) this.#drop();
  }

  /** The text after the last code block, and whether anything stood before it. Inside a block there is none. */
  closingProse(): { prose: string; isWhole: boolean } {
    this.#drop();
    const text = this.#lineHead + this.#text;
    const { fence, end } = scanFences(text, this.#fence);
    return { prose: fence ? "" : text.slice(end), isWhole: !this.#dropped && end === 0 };
  }

  #drop(): void {
    const cut = this.#text.length - TAIL_LENGTH;
    if (cut <= 0) return;
    const dropped = this.#lineHead + this.#text.slice(0, cut);
    const lineStart = dropped.lastIndexOf("\n") + 1;
    this.#fence = scanFences(dropped.slice(0, lineStart), this.#fence).fence;
    this.#lineHead = dropped.slice(lineStart, lineStart + LINE_HEAD_LENGTH);
    this.#text = this.#text.slice(cut);
    this.#dropped = true;
  }
}

/** The block that is open after `text`, and where its last fence line ends. */
function scanFences(text: string, open: string | undefined): { fence: string | undefined; end: number } {
  let fence = open;
  let end = 0;
  if (!text.includes("```") && !text.includes("~~~")) return { fence, end };
  for (const { 0: line, 1: marks = "", 2: info = "", index } of text.matchAll(FENCE)) {
    if (fence === undefined) fence = marks;
    else if (marks.startsWith(fence) && info.trim() === "") fence = undefined;
    end = index + line.length;
  }
  return { fence, end };
}
