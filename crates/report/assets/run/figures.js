// Below the first screen: pass rates, consistency and cost.

const VERDICT_TONES = { regressed: "bad", inconclusive: "warn" };

const isRepeated = () => data.run.trials > data.cases.length;
const seconds = (time) => (time < 1 ? `${Math.round(time * 1000)} ms` : `${time.toFixed(2)} s`);

const toneOf = (row) => VERDICT_TONES[row.verdict] ?? "plain";
const finding = (row) =>
  row.finding && (row.verdict === "pass" ? h("span.soft.small", row.finding) : badge(toneOf(row), row.finding));

function comparedColumns() {
  const change = (row) => row.current - row.previous;
  // One scale for all the tables, so that a longer line is a larger change wherever it stands.
  const reach = data.rates.flatMap((row) => row.interval ?? [change(row)]).reduce((most, end) => Math.max(most, Math.abs(end)), 0.1);
  const interval = (row) => row.interval && `95% interval: ${range(row.interval, points)}`;
  return [
    ["Previous", "number.soft", (row) => percent(row.previous)],
    ["Current", "number", (row) => percent(row.current)],
    ["", "drawn.wide-only", (row) => bar(row.current, { previous: row.previous, tone: toneOf(row) })],
    ["Change", "number", (row) => h("span", { title: interval(row) }, points(change(row)))],
    ["", "drawn", (row) => 
      h("div", { role: "img", title: interval(row), "aria-label": interval(row) }, changeBar(change(row), row.interval, reach, toneOf(row)))],
    ["", "finding.wide-only", finding],
  ];
}

function rateTables() {
  const columns = data.baseline ? comparedColumns() : RATE_COLUMNS;
  const legend = data.baseline
    ? [h("span.wide-only", "The bar is the current rate, and the tick the previous one. "), "The dot is the change in points, with its 95% interval: left of the line is worse."]
    : "The line on each bar is its 95% interval. Fewer cases make it wider.";
  const title = ({ kind, name: key }) =>
    !Object.hasOwn(FACETS, kind) ? spaced(key) : h("a", { href: link({ view: "cases", [kind]: key }) }, name(kind === "dimension" ? spaced(key) : key));
  const labelled = (row) => [title(row), h("span.narrow-only", " ", finding(row))];
  const of = (kind, heading, note) => {
    const rows = data.rates.filter((row) => row.kind === kind);
    // A lone category would only repeat the overall figure.
    if (kind === "category" && rows.length === 1 && toneOf(rows[0]) === "plain") return null;
    const all = [["", "", labelled], ["Cases", "number.soft.wide-only", (row) => thousands(row.cases)], ...columns];
    return rows.length > 0 && card(heading, note, paged(rows, 40, (some) => table("rates", all, some)));
  };
  return [
    of("overall", data.comparison?.left_out.length > 0 ? "The compared cases" : "Overall", legend),
    of("added", "Added cases", "They are held to the baseline's rates."),
    of("other_world", "Cases whose calls get other results now"),
    of("changed", "Edited cases"),
    of("category", "By category"),
    of("dimension", "By dimension", `Each is over the cases that it applies to.${data.run.errors > 0 ? " An error or an undecided check counts as not passed." : ""}`),
    of("feature", "By feature", data.baseline && "The gate does not look at features."),
  ];
}

function passK() {
  const rows = Object.entries(data.run.pass_k);
  if (rows.length < 2) return null;
  // Over other cases, the baseline's figure would not be the same figure.
  const before = data.comparison?.left_out.length === 0 && data.baseline.pass_k;
  const columns = [
    ["", "", ([k]) => (k === "1" ? "1 try" : `${k} tries`)],
    before && ["Previous", "number.soft", ([k]) => (k in before ? percent(before[k]) : "")],
    [before ? "Current" : "All pass", "number", ([, rate]) => percent(rate)],
    ["", "drawn.long", ([k, rate]) => bar(rate, { previous: before?.[k] })],
  ];
  return card("Passing every time (pass^k)", "The chance that all of k tries at one case pass.", paged(rows, 8, (some) => table("", columns, some)));
}

function cost() {
  const { run, baseline, comparison } = data;
  const rows = [
    ["Tokens a trial", thousands, comparison?.tokens],
    ["Time a trial", seconds, comparison?.seconds],
  ].filter(([, , both]) => both?.previous + both?.current > 0).map(([label, write, both]) => [label, write(both.previous), write(both.current)]);
  const add = (label, write, figure) => {
    if (figure(run) > 0) rows.push([label, baseline && figure(baseline) > 0 && write(figure(baseline)), write(figure(run))]);
  };
  add("Median time", seconds, (side) => side.latency?.p50);
  add("95th percentile time", seconds, (side) => side.latency?.p95);
  add("Tokens in, all trials", thousands, (side) => side.tokens?.input_tokens);
  add("Tokens out, all trials", thousands, (side) => side.tokens?.output_tokens);
  const columns = [["", "", (row) => row[0]], baseline && ["Previous", "number.soft", (row) => row[1]], [baseline ? "Current" : "", "number", (row) => row[2]]];
  const missing = [!run.tokens && "tokens", !run.latency?.mean && "time"].filter(Boolean).join(" or ");
  const title = data.cost ? "Cost, tokens and latency" : "Tokens and latency";
  return (rows.length > 0 || data.cost) && card(title, missing && `This agent reports no ${missing}.`,
    data.cost && facts(data.cost.facts), rows.length > 0 && table("", columns, rows));
}

function repeatsGrid() {
  if (!isRepeated()) return null;
  const MOST_MARKS = 30;
  const style = `--name:${longest((entry) => entry.id, 56) + 1}ch;--marks:${longest((entry) => entry.run.marks.join(" "), MOST_MARKS) * 24 + 8}px`;
  const row = (entry) =>
    h("div",
      h("a.clipped", { href: link({ case: entry.id }) }, name(entry.id)),
      caseMarks(entry, MOST_MARKS));
  const grid = (some) => h("div.grid", { style }, some.map(row));
  const groups = new Map(["Unstable: the same variation both passed and failed", "Passed in one variation, never in another", "Did not always pass", "Always passed"].map((title) => [title, []]));
  const lists = [...groups.values()];
  for (const entry of data.cases) lists[[entry.unstable, entry.by_variation, has(entry, "cfeun"), true].indexOf(true)].push(entry);
  const group = ([title, cases]) => cases.length > 0 && h("div.stack.tight", h("h3", `${title} (${thousands(cases.length)})`), paged(cases, 200, grid, 40));
  return card("Cases × repeats", "A square is a trial, and a gap starts another variation.", [...groups].map(group), marksLegend());
}

const figures = () => [attacksCard(), rateTables(), origins(), repeatsGrid(), h("div.columns", passK(), cost())];
