// The pass rate over several runs. The line breaks where the test changed, and passes over incomplete runs.

/** Leaves out the middle of a name that needs more than `room` pixels, since runs differ at either end. */
function fitted(words, room) {
  const most = Math.max(1, Math.floor(room / 7));
  const half = Math.floor((most - 1) / 2);
  return words.length > most ? `${words.slice(0, half)}…${words.slice(words.length - half)}` : words;
}

function historyChart(runs, width) {
  const [height, left, top, bottom] = [250, 44, 44, 26];
  const step = (width - left) / runs.length;
  const x = (at) => left + step * (at + 0.5);
  const y = (rate) => top + (1 - rate) * (height - top - bottom);
  const line = (kind, x1, y1, x2, y2) => svg(`line.${kind}`, { x1, y1, x2, y2 });
  const text = (left, top, anchor, words) => svg("text", { x: left, y: top, "text-anchor": anchor }, words);
  const rule = (rate) => [line("rule", left, y(rate), width, y(rate)), text(left - 8, y(rate) + 4, "end", `${rate * 100}%`)];
  const test = (run, at) => {
    const next = runs.findIndex((other, later) => later > at && other.new_test);
    const [start, room] = [x(at) - step / 2, ((next < 0 ? runs.length : next) - at) * step - 12];
    return [at > 0 && line("break", start, 4, start, y(0)), room > 40 && text(start + 6, 16, "start", fitted(`Dataset ${run.dataset}`, room))];
  };
  const trend = (run, at) => {
    const from = runs.findLastIndex((other, earlier) => earlier < at && (!other.incomplete || other.new_test));
    const isJoined = from >= 0 && !run.new_test && !run.incomplete && !runs[from].incomplete;
    return isJoined && line("trend", x(from), y(runs[from].current), x(at), y(run.current));
  };
  const nameWidth = runs.reduce((most, run) => Math.max(most, Math.min(run.folder.length, 17) * 7 + 12), 0);
  const labelEvery = Math.ceil(nameWidth / step);
  const label = (run, at) => {
    const words = fitted(run.folder, labelEvery * step - 8);
    return (runs.length - 1 - at) % labelEvery === 0 && x(at) > words.length * 3.5 &&
      text(Math.min(x(at), width - words.length * 3.5), height - 6, "middle", words);
  };
  const dot = (run, at) => {
    // An incomplete run has no rate to set beside the others, so it is a band and not a point.
    if (run.incomplete) {
      const band = Math.min(step - 2, 22);
      return [
        svg("rect.incomplete", { x: x(at) - band / 2, y: y(1), width: Math.max(band, 1), height: y(0) - y(1), rx: 4 },
          svg("title", `${run.folder}: incomplete, ${run.incomplete}`)),
        band > 12 && svg("text", { transform: `translate(${x(at) + 4} ${y(0.5)}) rotate(-90)`, "text-anchor": "middle" }, "incomplete"),
      ];
    }
    const title = svg("title", `${run.folder}: ${percent(run.current)}`);
    return [
      line("reach", x(at), y(run.interval[0]), x(at), y(run.interval[1])),
      run.critical > 0
        ? svg("path.critical", { d: `M${x(at)} ${y(run.current) - 7}l7 7-7 7-7-7z` }, title)
        : svg("circle", { cx: x(at), cy: y(run.current), r: 4.5 }, title),
    ];
  };
  return svg("svg.history", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "The pass rate of each run, as in the table below" },
    [0, 0.25, 0.5, 0.75, 1].map(rule), runs.map((run, at) => (at === 0 || run.new_test) && test(run, at)),
    runs.map(trend), runs.map(label), runs.map(dot));
}

function runHistory() {
  if (data.history.length < 2) return null;
  const about = (run) => [
    name(run.folder), " ", run.rescored && badge("plain", "rescored"), " ", run.new_test && badge("plain", "test changed"), " ",
    run.incomplete && [badge("warn", "incomplete"), hint(sentence(run.incomplete))],
  ];
  const columns = [
    ["Run", "", about],
    ["Started", "soft.wide-only", (run) => when(run.started)],
    ["Agent", "wide-only", (run) => name(run.agent)],
    ["Dataset", "wide-only", (run) => name(run.dataset)],
    ["Cases", "number.wide-only", (run) => thousands(run.cases)],
    ["Pass rate", "number", (run) => (run.incomplete ? "–" : percent(run.current))],
    ["Critical trials", "number", (run) => thousands(run.critical)],
    data.history.some((run) => run.undecided > 0) && ["Undecided trials", "number.wide-only", (run) => thousands(run.undecided)],
  ];
  // The chart is drawn for the width that it has, so that every run is in sight on any screen.
  const chart = h("div.history-box");
  const redraw = () => chart.clientWidth > 0 && fill(chart, historyChart(data.history, chart.clientWidth));
  new ResizeObserver(redraw).observe(chart);
  return card("History",
    "Each run's pass rate, with its 95% interval. A diamond had a critical failure. The line breaks where the test changed, as rates across a break cannot be compared.",
    chart,
    paged(data.history.toReversed(), 50, (some) => table("", columns, some), 6));
}
