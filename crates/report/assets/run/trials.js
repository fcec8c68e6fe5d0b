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

/** The first `most` trials, and after them the first with each outcome that those lack. */
function firstTrials(trials, most) {
  const shown = trials.slice(0, most);
  for (const trial of trials.slice(most)) {
    if (shown.every(({ letter }) => letter !== trial.letter)) shown.push(trial);
  }
  return shown;
}

/**
 * Each mark of a trial that ran is a link. `group` tells two rows of marks in one view apart.
 * @param {any[]} trials
 * @param {{href: (trial: any) => string, current?: any, most?: number, size?: string, group?: string}} options
 */
function marks(trials, { href, current, most = Infinity, size = "", group }) {
  const mark = (trial, at) => {
    const { word, sign, look } = MARKS[trial.letter];
    const label = `${word}: variation ${trial.variation}, repeat ${trial.repeat}`;
    const target = trial.place !== null && href(trial);
    return h(`${target ? "a" : "span"}.mark.${look}.${at > 0 && trial.repeat === 0 ? "starts-variation" : ""}`, {
      href: target, role: !target && "img", title: label, "aria-label": label,
      "aria-current": trial === current, "data-control": group && `${group} ${trial.key}`,
    }, sign);
  };
  const shown = firstTrials(trials, most);
  const passed = trials.filter((trial) => trial.letter === "p").length;
  const tally = shown.length < trials.length && h("span.soft.small", `… ${thousands(passed)} of ${thousands(trials.length)} passed`);
  return h(`span.marks.${size}`, shown.map(mark), tally);
}

/** The marks of a case in a list, whose `state` its trials are opened with. */
const caseMarks = (entry, most, state = {}) =>
  marks(trialsOf(entry, "run"), { most, href: (trial) => link({ ...state, view: null, case: entry.id, trial: trial.key }) });

function marksLegend() {
  const used = Object.entries(MARKS).filter(([letter]) => data.cases.some((entry) => has(entry, letter)));
  return h("div.row.soft.small", used.reverse().map(([, { word, sign, look }]) => h("span", h(`span.mark.${look}`, sign), " ", word)));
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
