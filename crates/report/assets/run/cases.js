// The list of cases, with its search and filters.

const FILTERS = {
  all: { label: "All", test: () => true },
  critical: { label: "Critical", test: (entry) => has(entry, "c") && !entry.known_failure },
  failed: { label: "Failing", test: (entry) => has(entry, "cf") },
  newly_failing: { label: "Newly failing", test: (entry) => entry.change === "newly_failing" },
  newly_passing: { label: "Newly passing", test: (entry) => entry.change === "newly_passing" },
  known_failure: { label: "Known failure", test: (entry) => Boolean(entry.known_failure) },
  unstable: { label: "Unstable", test: (entry) => entry.unstable },
  by_variation: { label: "Depends on variation", test: (entry) => entry.by_variation },
  undecided: { label: "Undecided", test: (entry) => has(entry, "u") },
  error: { label: "No result", test: (entry) => has(entry, "en") },
  passed: { label: "Always passed", test: (entry) => !has(entry, "cfeun") },
};

/** For each case's id, its first trial with each cause, by the cause's number. */
const causeTrials = new Map();
data.causes.forEach((cause, at) => {
  for (const { case: id, trial } of cause.cases) causeTrials.set(id, { ...causeTrials.get(id), [at + 1]: trial });
});

/** What a case can be picked by, each with the values that a case has. */
const FACETS = {
  cause: {
    any: "Any cause", of: (entry) => Object.keys(causeTrials.get(entry.id) ?? {}),
    write: (number) => `${number}. ${sentence(data.causes[number - 1]?.title ?? "no such cause")}`,
  },
  category: { any: "Any category", of: (entry) => [entry.category] },
  feature: { any: "Any feature", of: (entry) => (entry.feature ? [entry.feature] : []) },
  tag: { any: "Any tag", of: (entry) => entry.tags },
  dimension: { any: "Any dimension", of: (entry) => entry.failed_in, write: (key) => `Failed in ${key.replaceAll("_", " ")}` },
  steps: { any: "Any steps", of: (entry) => Object.keys(entry.step_kinds ?? {}), write: (kind) => STEP_KINDS[kind]?.cases ?? kind },
};

/** A category that every case has says nothing about one of them. */
const hasCategories = data.cases.some((entry) => entry.category !== data.cases[0].category);

const wordsOf = (state) => (state.search ?? "").toLowerCase().split(/\s+/).filter(Boolean);
const findingText = (found) => (found.text ??= [found.check, found.dimension, found.message].join("\n").toLowerCase());

function searchable(entry) {
  const labels = [entry.id, entry.parent, entry.category, entry.feature, ...entry.tags, ...(entry.roles ?? []), entry.known_failure];
  return (entry.text ??= [...labels, entry.said, ...entry.findings.map(findingText)].join("\n").toLowerCase());
}

/** The trial for which a case is in a list, and what went wrong in it. With no filter, that is its worst. */
function reasonListed(entry, state) {
  const letter = { undecided: "u", error: "e" }[state.show];
  const trial = causeTrials.get(entry.id)?.[state.cause] ?? entry.step_kinds?.[state.steps] ??
    (letter && trialsOf(entry, "run").find((one) => one.letter === letter)?.key);
  const check = data.causes[state.cause - 1]?.check;
  const words = wordsOf(state);
  // From the most important on. The first of the findings that fit equally is the worst.
  const fit = (found) =>
    (found.dimension && found.dimension === state.dimension ? 4000 : 0) + (found.check && found.check === check ? 2000 : 0) +
    (found.trial === trial ? 1000 : 0) + words.filter((word) => findingText(found).includes(word)).length;
  const best = entry.findings.reduce((most, found) => (fit(found) > fit(most) ? found : most), entry.findings[0]);
  return { trial: (state.dimension ? best?.trial : trial) ?? best?.trial, message: best?.message };
}

/** The cases that fit the search and the facets of a view's state. */
function searched(state) {
  const words = wordsOf(state);
  const picked = Object.keys(FACETS).filter((facet) => state[facet]);
  return data.cases.filter((entry) =>
    picked.every((facet) => FACETS[facet].of(entry).includes(state[facet])) && words.every((word) => searchable(entry).includes(word)));
}

const filterOf = (state) => (Object.hasOwn(FILTERS, state.show) ? FILTERS[state.show] : FILTERS.all);

const caseBadges = (entry) => [
  entry.change && badge(entry.change === "newly_failing" ? "bad" : "good", FILTERS[entry.change].label),
  entry.known_failure && (has(entry, "cfeun") ? badge("plain", "Known failure") : badge("good", "Known failure, now passing")),
  entry.unstable && badge("warn", FILTERS.unstable.label),
  entry.by_variation && badge("warn", FILTERS.by_variation.label),
  data.baseline && !entry.baseline && badge("plain", "Not compared"),
];

function caseList(cases, state) {
  const listed = new Set(cases.map((entry) => entry.id));
  const row = (entry) => {
    const isUnderParent = listed.has(entry.parent);
    const origin = entry.parent ? ["from ", name(entry.parent)] : hasCategories && name(entry.category);
    const { message } = reasonListed(entry, state);
    return h("li.with-marks", h(`a.entry.${isUnderParent ? "derived" : ""}`, { href: link({ ...state, view: null, case: entry.id }) },
      h("div", h("div.id", breakable(entry.id)), !isUnderParent && h("div.soft.small", origin)),
      h("div",
        h("div.clipped", { dir: "auto" }, entry.said),
        message && h(`div.clipped.small.toned.${worstMark(entry).tone}`, message))),
    h("div.row", caseBadges(entry), caseMarks(entry, 10, state)));
  };
  return paged(cases, 100, (some) => h("ul.entries", { style: `--name:${longest((entry) => entry.id, 56)}ch` }, some.map(row)));
}

const byName = new Intl.Collator("en", { numeric: true }).compare;

function casesView(state) {
  const [results, status] = [h("div"), h("p.soft.small", { role: "status" })];
  const chips = Object.entries(FILTERS)
    .filter(([show, { test }]) => show === state.show || data.cases.some(test))
    .map(([show, filter]) => [filter, h("button.chip", { onclick: () => update({ show }) })]);
  function update(change) {
    Object.assign(state, change);
    if (change) history.replaceState(history.state, "", link(state));
    const found = searched(state);
    for (const [filter, chip] of chips) {
      fill(chip, `${filter.label} ${thousands(found.filter(filter.test).length)}`).setAttribute("aria-pressed", filter === filterOf(state));
    }
    const cases = found.filter(filterOf(state).test);
    fill(status, cases.length > 0 ? `${thousands(cases.length)} of ${count(data.cases.length, "case")}` : "No case fits this search and these filters.");
    fill(results, caseList(cases, state));
  }
  const select = ([facet, { any, of, write = String }]) => {
    const values = [...new Set([...data.cases.flatMap(of), state[facet]])].filter(Boolean).sort(byName);
    const option = (value) => h("option", { value, selected: value === state[facet] }, write(value));
    return values.length > 0 && (facet !== "category" || hasCategories || state.category) &&
      h("select", { "aria-label": sentence(facet), onchange: (event) => update({ [facet]: event.target.value }) },
        h("option", { value: "" }, any), values.map(option));
  };
  const search = h("input.grows", {
    type: "search", value: state.search, placeholder: "Search ids, requests, checks and failures", "aria-label": "Search cases",
    oninput: (event) => update({ search: event.target.value }),
  });
  update();
  return [
    h("h1", "Cases"),
    h("div.row", search, Object.entries(FACETS).map(select)),
    h("div.row", chips.map(([, chip]) => chip)),
    h("section.card.tight", h("div.row.spread", status, marksLegend()), results),
  ];
}
