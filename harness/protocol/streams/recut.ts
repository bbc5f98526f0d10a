import type { Span } from "../../wire/spans.ts";

/** A chunk that waits to be cut anew. */
export interface Piece {
  text: string;
  /** It directly follows the piece before it, and differs from that only in its text. */
  follows: boolean;
  /** How long it may grow by taking in pieces that follow it, with no value to join. */
  room: number;
  /** All its text went to an earlier piece, and it has nothing else to say. */
  gone: boolean;
}

/**
 * After a value that was cut in two, the later cuts depend on that value's length, as when text is sent sixteen
 * characters at a time. So this much of what follows is joined to it.
 */
const JOINED_AFTER_VALUE = 4096;

/** Moves text between `pieces` so that no span of their joined text is cut. */
export function recut(pieces: Piece[], spans: Span[]): void {
  spans.sort((a, b) => a.start - b.start);
  let owner: Piece | undefined;
  let position = 0;
  let next = 0;
  let reach = 0;
  for (const piece of pieces) {
    for (; next < spans.length && (spans[next] as Span).start < position; next++) {
      reach = Math.max(reach, (spans[next] as Span).end);
    }
    const start = position;
    position += piece.text.length;
    if (owner && piece.follows && (reach > start || owner.text.length < owner.room)) {
      if (reach > start) owner.room = Math.max(owner.room, JOINED_AFTER_VALUE);
      owner.text += piece.text;
      piece.gone = true;
      continue;
    }
    if (owner && reach > start) {
      // Another value may begin in the part that moves, and must move whole.
      for (; next < spans.length && (spans[next] as Span).start < reach; next++) {
        reach = Math.max(reach, (spans[next] as Span).end);
      }
      owner.text += piece.text.slice(0, reach - start);
      piece.text = piece.text.slice(reach - start);
      if (reach > position) continue;
    }
    owner = piece;
  }
}
