// The first screen: the verdict and why, the causes of failure, and the versions.

const STANDING_TONES = { pass: "good", fail: "bad", undecided: "warn" };
const FIRST_REASONS = 3;

const when = (started) => `${started.slice(0, 16).replace("T", " ")} UTC`;
const casesThat = (show) => data.cases.filter(FILTERS[show].test);

function verdict() {
  const { standing, title, reasons } = data.answer;
  const list = (some) => h("ul", some.map((reason) => h("li", abridged(sentence(reason)))));
  const further = reasons.slice(FIRST_REASONS);
  return banner(STANDING_TONES[standing], "Can we ship?", title,
    reasons.length === 1 ? h("p", abridged(sentence(reasons[0]))) : list(reasons.slice(0, FIRST_REASONS)),
    further.length > 0 && h("details", h("summary", count(further.length, "more reason")), list(further)),
    standing === "pass" && !data.baseline && hint("This page has no baseline, so it does not say whether the agent got worse."),
    data.comparison?.remedy && h("p", h("strong", data.comparison.remedy)));
}

function headlineTiles() {
  const overall = data.rates.find((row) => row.kind === "overall");
  const counted = (show, note, tone) => {
    const cases = casesThat(show).length;
    const href = cases > 0 && link({ view: "cases", show });
    const value = [thousands(cases), h("span.unit", cases === 1 ? " case" : " cases")];
    return tile({ label: FILTERS[show].label, value, note, href, tone: href ? tone : "plain" });
  };
  const { critical, errors, undecided, trials, rates } = data.run;
  const change = () => `${points(overall.current - overall.previous)} points, from ${percent(overall.previous)}`;
  const note = !data.baseline ? `${count(trials, "trial")} of ${count(rates.cases, "case")}`
    : overall.cases < rates.cases ? `of all ${count(rates.cases, "case")}; the ${thousands(overall.cases)} compared: ${change()}`
    : change();
  return h("div.tiles",
    tile({ label: "Pass rate", value: percent(rates.pass_rate), note }),
    counted("critical", critical > 0 ? `in ${count(critical, "trial")}` : "any one stops a release", "bad"),
    attackTiles(),
    data.baseline
      ? [counted("newly_failing", "that got worse", "bad"), counted("newly_passing", "that got better")]
      : counted("failed", "that failed a trial", "bad"),
    (!data.baseline && isRepeated() || casesThat("unstable").length > 0) && counted("unstable", "that vary by repeat", "warn"),
    undecided > 0 && counted("undecided", `in ${count(undecided, "trial")}, counted as not passed`, "warn"),
    errors > undecided && counted("error", `in ${count(errors - undecided, "trial")}, counted as not passed`, "warn"),
    data.cost && tile({ label: "Cost", value: data.cost.total, note: `for ${count(trials, "trial")}` }));
}

function versions() {
  const { run, baseline, comparison } = data;
  const stated = Object.entries(run.versions).filter(([, version]) => version !== "unstated");
  const listed = (pairs) => facts(pairs.map(([part, version]) => [spaced(part), version]));
  if (!comparison) return card("What was tested", null, listed([["agent", run.agent], ...stated]));
  const change = ({ name: part, previous, current }) =>
    h("div", part !== "agent" && h("span.soft", spaced(part), " "), name(previous ?? "none"), " → ", h("strong", name(current ?? "none")));
  const differing = (ofTest, more = []) => {
    const all = [...comparison.versions.filter((version) => version.of_test === ofTest).map(change), ...more];
    return all.length > 0 ? all : "The same";
  };
  const leftOut = comparison.left_out.map((cases) => h("div", badge("warn", "Not compared"), " ", cases));
  if (comparison.replayed) leftOut.unshift(h("div.soft", "The baseline was replayed and scored again."));
  const same = stated.filter(([part]) => !comparison.versions.some((version) => version.name === part));
  const which = ({ folder, started }) => [name(folder), h("div.soft.small", when(started))];
  return card("What differs", null,
    facts([
      ["The agent", differing(false)],
      ["The test", differing(true, leftOut)],
      ["Previous run", which(baseline)],
      ["Current run", which(run)],
    ]),
    h("details.small", h("summary", "Versions that are the same"), listed(same)));
}

const opening = () => [verdict(), headlineTiles(), h("div.columns.first-wider", causesCard(), versions()), undecidedCard()];
