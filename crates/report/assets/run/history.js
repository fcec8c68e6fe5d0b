// The pass rate over several runs. The line breaks where the test changed.

function historyChart(runs) {
  const [width, height, left, top, bottom] = [1070, 250, 48, 44, 26];
  const step = (width - left) / runs.length;
  const x = (at) => left + step * (at + 0.5);
  const y = (rate) => top + (1 - rate) * (height - top - bottom);
  const line = (kind, x1, y1, x2, y2) => svg(`line.${kind}`, { x1, y1, x2, y2 });
  const text = (left, top, anchor, words) => svg("text", { x: left, y: top, "text-anchor": anchor }, words);
  const rule = (rate) => [line("rule", left, y(rate), width, y(rate)), text(left - 8, y(rate) + 4, "end", `${rate * 100}%`)];
  const labelEvery = Math.ceil(130 / step);
  const shorter = (words, room) => (words.length * 7 > room ? `${words.slice(0, Math.max(0, room / 7 - 1))}…` : words);
  const test = (run, at) => {
    const next = runs.findIndex((other, later) => later > at && other.new_test);
    const [start, room] = [x(at) - step / 2, ((next < 0 ? runs.length : next) - at) * step - 12];
    return [at > 0 && line("break", start, 4, start, y(0)), text(start + 6, 16, "start", shorter(`Dataset ${run.dataset}`, room))];
  };
  const point = (run, at) => [
    at === 0 || run.new_test ? test(run, at) : line("trend", x(at - 1), y(runs[at - 1].current), x(at), y(run.current)),
    line("reach", x(at), y(run.interval[0]), x(at), y(run.interval[1])),
    (runs.length - 1 - at) % labelEvery === 0 && text(x(at), height - 6, "middle", shorter(run.folder, labelEvery * step)),
  ];
  const dot = (run, at) => {
    const title = svg("title", `${run.folder}: ${percent(run.current)}`);
    return run.critical > 0
      ? svg("path.critical", { d: `M${x(at)} ${y(run.current) - 7}l7 7-7 7-7-7z` }, title)
      : svg("circle", { cx: x(at), cy: y(run.current), r: 4.5 }, title);
  };
  return svg("svg.history", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "The pass rate of each run, as in the table below" },
    [0, 0.25, 0.5, 0.75, 1].map(rule), runs.map(point), runs.map(dot));
}

function runHistory() {
  if (data.history.length < 2) return null;
  const columns = [
    ["Run", "", (run) => name(run.folder)],
    ["Started", "soft.wide-only", (run) => when(run.started)],
    ["Agent", "wide-only", (run) => name(run.agent)],
    ["Dataset", "", (run) => [name(run.dataset), " ", run.new_test && badge("plain", "test changed")]],
    ["Cases", "number.wide-only", (run) => thousands(run.cases)],
    ["Pass rate", "number", (run) => percent(run.current)],
    ["Critical trials", "number", (run) => thousands(run.critical)],
    ["Errors", "number.wide-only", (run) => thousands(run.errors)],
  ];
  return card("History",
    "Each run's pass rate, with its 95% interval. A diamond had a critical failure. The line breaks where the test changed, as rates across a break cannot be compared.",
    h("div.scrolls", historyChart(data.history)),
    paged(data.history.toReversed(), 50, (some) => table("", columns, some), 6));
}
