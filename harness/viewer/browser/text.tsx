import { createContext, type JSX } from "preact";
import { useContext, useState } from "preact/hooks";
import { counted } from "../../report/clip.ts";
import { printable } from "../../report/printable.ts";

/** What the user is searching for. */
export const Search = createContext<RegExp | undefined>(undefined);

/** Recorded text, with the search's matches marked. */
export function Marked({ text }: { text: string }): JSX.Element {
  const pattern = useContext(Search);
  const safe = printable(text);
  return <>{pattern ? safe.split(pattern).map((part, index) => (index % 2 ? <mark>{part}</mark> : part)) : safe}</>;
}

interface LongProps {
  text: string;
  /** How many characters and lines are shown at first. */
  limit: { characters: number; lines: number };
  children?: (shown: string) => JSX.Element | JSX.Element[];
}

/** The start of a text, with a button for more. Each press shows ten times as much, since a result may be 30 MB. */
export function Long({ text, limit, children }: LongProps): JSX.Element {
  const [scale, setScale] = useState(1);
  const shown = text
    .slice(0, limit.characters * scale)
    .split("\n", limit.lines * scale)
    .join("\n");
  return (
    <>
      {children ? children(shown) : <Marked text={shown} />}
      {shown.length < text.length && (
        <button type="button" class="more" onClick={() => setScale(scale * 10)}>
          {counted(text.length - shown.length, "more character")}
        </button>
      )}
    </>
  );
}
