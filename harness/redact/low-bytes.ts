let scratch = Buffer.alloc(0);
let view = new DataView(scratch.buffer);
let held = "";

/**
 * The low byte of each character of `text`, from position 1 on, with room to read past either end. Searches read these
 * several times as fast as the string. The next call with another text overwrites them.
 */
export function lowBytes(text: string): DataView {
  if (scratch.length < text.length + 4) {
    scratch = Buffer.allocUnsafeSlow(2 * text.length + 4);
    view = new DataView(scratch.buffer);
  } else if (text === held) return view;
  held = text;
  // For a few characters, the call into Node costs more than the copy.
  if (text.length > 32) scratch.write(text, 1, "latin1");
  else for (let at = 0; at < text.length; at++) scratch[at + 1] = text.charCodeAt(at);
  return view;
}

/** Four bytes, hashed to sixteen bits. */
export function slotOf(four: number): number {
  return Math.imul(four, 0x9e3779b1) >>> 16;
}
