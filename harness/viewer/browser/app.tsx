import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Band, Page } from "../page.ts";
import { BandContent } from "./band.tsx";
import { Blocks } from "./blocks.tsx";
import { type Filters, isNotable, patternOf, rowsOf, visibleBands } from "./filters.ts";
import { Lanes, Overview, Toolbar } from "./header.tsx";
import { Inspector } from "./inspector.tsx";
import { Search } from "./text.tsx";

const KEYS = { "j k": "move", Enter: "raw frames", p: "request or response", n: "next", "/": "search", t: "theme" };

export function App({ page }: { page: Page }): JSX.Element {
  const bands = useMemo(() => page.comparison?.bands ?? singleBands(page), [page]);
  const [filters, setFilters] = useState<Filters>({ query: "", hidden: ["Status"], notableOnly: false });
  const [selected, setSelected] = useState(-1);
  const [inspecting, setInspecting] = useState(false);
  const visible = useMemo(() => visibleBands(page, bands, filters), [page, bands, filters]);
  const pattern = useMemo(() => patternOf(filters.query), [filters.query]);
  const position = visible.indexOf(selected);
  const band = bands[selected];
  const partner = useMemo(() => partnerOf(page, bands, band), [page, bands, band]);

  /** Selects a band, and lifts the filters if they hide it. */
  function select(index: number | undefined): void {
    if (index === undefined || index < 0) return;
    if (!visible.includes(index)) setFilters({ query: "", hidden: [], notableOnly: false });
    setSelected(index);
  }

  function nextNotable(order: number[], isAhead: (index: number) => boolean): void {
    const notable = order.filter((index) => isNotable(page, bands[index] as Band));
    select(notable.find(isAhead) ?? notable[0]);
  }

  const down = (): void => select(visible.find((index) => index > selected));
  const up = (): void => select(visible.findLast((index) => index < selected));
  const actions: Record<string, () => void> = {
    j: down,
    k: up,
    ArrowDown: down,
    ArrowUp: up,
    Home: () => select(visible[0]),
    End: () => select(visible.at(-1)),
    Enter: () => setInspecting(!inspecting),
    Escape: () => setInspecting(false),
    p: () => select(partner),
    n: () => nextNotable(visible, (index) => index > selected),
    N: () => nextNotable(visible.toReversed(), (index) => index < selected),
    "/": () => document.getElementById("search")?.focus(),
    t: switchTheme,
  };

  useLayoutEffect(() => {
    document.onkeydown = (event) => {
      const target = event.target as HTMLElement;
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (target.id === "search") {
        if (event.key === "Enter" || event.key === "Escape") target.blur();
        if (event.key === "Enter") select(visible[0]);
        if (event.key === "Escape") setFilters({ ...filters, query: "" });
      } else if (Object.hasOwn(actions, event.key) && !(event.key === "Enter" && target.matches("button, a"))) {
        event.preventDefault();
        actions[event.key]?.();
      }
    };
  });

  useLayoutEffect(() => {
    const element = document.getElementById(`band-${selected}`);
    if (document.activeElement?.id !== "search") element?.focus({ preventScroll: true });
    if (element) element.scrollIntoView({ block: "nearest" });
    else document.querySelector("main")?.scrollTo(0, 0);
  }, [selected, visible, inspecting]);

  function onClick(event: MouseEvent, index: number): void {
    if ((event.target as HTMLElement).closest("button, a") || getSelection()?.isCollapsed === false) return;
    setSelected(index);
    setInspecting(true);
  }

  return (
    <Search.Provider value={pattern}>
      <header>
        <Overview page={page} bands={bands} onSelect={select} />
        <Toolbar
          page={page}
          filters={filters}
          shown={visible.length}
          onFilter={(change) => setFilters({ ...filters, ...change })}
          onTheme={switchTheme}
        />
      </header>
      <main class={page.comparison ? "compared" : "single"}>
        <Lanes page={page} />
        {visible.length === 0 && <p class="aside empty">Nothing to show.</p>}
        <Blocks items={visible} pinned={position}>
          {(index) => (
            // biome-ignore lint/a11y/useKeyWithClickEvents: the document's key handler serves every band.
            <article
              key={index}
              id={`band-${index}`}
              tabIndex={-1}
              aria-current={index === selected}
              class={`${bands[index]?.changed ? "changed" : ""} ${index === partner ? "partner" : ""}`}
              onClick={(event) => onClick(event, index)}
            >
              <BandContent
                page={page}
                band={bands[index] as Band}
                onJump={(side, row) => select(bandOf(bands, side, row))}
              />
            </article>
          )}
        </Blocks>
      </main>
      {inspecting && band && (
        <Inspector key={selected} rows={rowsOf(page, band)} onClose={() => setInspecting(false)} />
      )}
      <footer>
        {Object.entries(KEYS).map(([key, does]) => (
          <span>
            <kbd>{key}</kbd> {does} {key === "n" && (page.comparison ? "difference" : "problem")}
          </span>
        ))}
      </footer>
    </Search.Provider>
  );
}

function singleBands({ panes }: Page): Band[] {
  return panes[0]?.rows.map((_, index) => ({ rows: [index] })) ?? [];
}

function bandOf(bands: Band[], side: number, row: number): number {
  return bands.findIndex(({ rows }) => rows[side] === row);
}

/** The band with the response to this one's request, or with the request that it answers. */
function partnerOf(page: Page, bands: Band[], band: Band | undefined): number | undefined {
  const [first] = band ? rowsOf(page, band) : [];
  return first?.row.pair === undefined ? undefined : bandOf(bands, page.panes.indexOf(first.pane), first.row.pair);
}

function switchTheme(): void {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}
