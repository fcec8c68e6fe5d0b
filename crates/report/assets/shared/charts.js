// Small drawings that sit in a table's row. The row also gives their numbers, so they are hidden from readers.
/* exported changeBar, RATE_COLUMNS -- not every page uses these */

const along = (share) => `${Math.min(1, Math.max(0, share)) * 100}%`;
const placed = (kind, share) => h(`span.${kind}`, { style: `left:${along(share)}` });
const whisker = ([low, high]) => h("span.whisker", { style: `left:${along(low)};width:${along(high - low)}` });
const track = (tone, ...parts) => h(`div.track.${tone}`, { "aria-hidden": "true" }, parts);

/**
 * A share from 0 to 1, with its interval, or a tick where it stood before.
 * @param {number} share
 * @param {{interval?: [number, number], previous?: number, tone?: string}} options
 */
const bar = (share, { interval, previous, tone = "plain" } = {}) =>
  track(tone,
    h("span.rail"),
    h("span.fill", { style: `width:${along(share)}` }),
    interval && whisker(interval),
    previous != null && placed("tick", previous));

/** A change and its interval, either side of a line at zero. The ends stand for ±`reach`. */
function changeBar(change, interval, reach, tone = "plain") {
  const share = (value) => 0.5 + value / reach / 2;
  return track(tone, placed("zero", 0.5), interval && whisker(interval.map(share)), placed("dot", share(change)));
}

const range = (interval, write) => (interval ? interval.map(write).join(" to ") : "");

/** The columns for rows of `{current, interval}`. */
const RATE_COLUMNS = [
  ["Pass rate", "number", (row) => percent(row.current)],
  ["", "drawn.long", (row) => bar(row.current, row)],
  ["95% interval", "number.soft.wide-only", (row) => range(row.interval, percent)],
];
