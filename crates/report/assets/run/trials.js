// A case's trials: their marks, the links to them, and unpacking one.

/** From worst to best. */
const MARKS = {
  c: { word: "Critical failure", sign: "!", tone: "bad", look: "bad.filled" },
  f: { word: "Failed", sign: "✕", tone: "bad", look: "bad" },
  e: { word: "Error", sign: "?", tone: "warn", look: "warn" },
  u: { word: "Undecided", sign: "≈", tone: "warn", look: "warn" },
  n: { word: "Not run", sign: "–", tone: "plain", look: "plain" },
  p: { word: "Passed", sign: "✓", tone: "good", look: "good" },
};

/** The address of a view. All of the page's state is in it, so that any view can be sent to someone. */
const link = (state) => `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`;

/** The length of the longest text that any case gives, up to a limit. */
const longest = (text, limit) => Math.min(limit, data.cases.reduce((most, entry) => Math.max(most, text(entry).length), 0));

const has = (entry, letters) => entry.run.marks.some((marks) => [...letters].some((letter) => marks.includes(letter)));
const worstMark = (entry) => MARKS[Object.keys(MARKS).find((letter) => has(entry, letter)) ?? "n"];

/** `side` is "run" or "baseline". `place` is the trial's place among those that the page holds of that side. */
function trialsOf(entry, side) {
  let place = entry[side].first;
  return entry[side].marks.flatMap((marks, variation) =>
    [...marks].map((letter, repeat) => ({
      letter, variation, repeat, side, key: `${variation}.${repeat}`, place: letter === "n" ? null : place++,
    })));
}

/**
 * With `href`, each mark of a trial that ran is a link.
 * @param {any[]} trials
 * @param {{href?: (trial: any) => string, current?: any, most?: number, size?: string}} options
 */
function marks(trials, { href, current, most = Infinity, size = "" } = {}) {
  const mark = (trial, at) => {
    const { word, sign, look } = MARKS[trial.letter];
    const label = `${word}: variation ${trial.variation}, repeat ${trial.repeat}`;
    const target = trial.place !== null && href?.(trial);
    return h(`${target ? "a" : "span"}.mark.${look}.${at > 0 && trial.repeat === 0 ? "starts-variation" : ""}`,
      { href: target, role: !target && "img", title: label, "aria-label": label, "aria-current": trial === current },
      sign);
  };
  const more = trials.length > most && h("span.soft.small", `+${thousands(trials.length - most)}`);
  return h(`span.marks.${size}`, trials.slice(0, most).map(mark), more);
}

function marksLegend() {
  const used = Object.entries(MARKS).filter(([letter]) => data.cases.some((entry) => has(entry, letter)));
  return h("div.row.soft.small", used.reverse().map(([, { word, sign, look }]) => [h(`span.mark.${look}`, sign), word]));
}

const wholePageIsRead = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));

/** A double would round a long id, so such a number keeps its digits. */
const exactly = (_, value, context) =>
  Number.isInteger(value) && !Number.isSafeInteger(value) && context ? JSON.rawJSON(context.source) : value;

async function unpack({ side, place }) {
  await wholePageIsRead;
  const block = document.getElementById(`${side}-${Math.floor(place / data.trials_a_block)}`);
  const bytes = Uint8Array.from(atob(block.textContent), (c) => c.charCodeAt(0));
  const lines = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
  return JSON.parse(lines.split("\n")[place % data.trials_a_block], exactly);
}
