// One case: a trial of this run, and one of the baseline's beside it.

/** The trial that the address names, or else the first with the earliest of `letters`. */
function chosen(trials, key, letters) {
  const ran = trials.filter((trial) => trial.place !== null);
  return ran.find((trial) => trial.key === key) ?? [...letters].flatMap((letter) => ran.find((trial) => trial.letter === letter) ?? [])[0];
}

function sideView(title, trials, current, href) {
  const body = h("div.stack.trial", hint(current ? "Unpacking…" : "No trial of this case has ended."));
  if (current) {
    unpack(current).then(trialView).then(
      (view) => fill(body, view),
      (cause) => fill(body, h("div.callout.warn", `This trial cannot be read. The file may be cut short. (${cause.message})`)));
  }
  const { tone, word, sign } = MARKS[current?.letter ?? "n"];
  return h("section.card.tight", { "aria-label": title },
    h("div.row.spread",
      h("div.row", h("h2", title), badge(tone, `${sign} ${word}`)),
      trials.length > 1 && marks(trials, { href, current, size: "large" })),
    body);
}

function sides(entry, state) {
  const trials = trialsOf(entry, "run");
  const current = chosen(trials, state.trial, "cfeup");
  const own = sideView(data.baseline ? "Current" : "This trial", trials, current, (trial) => link({ ...state, trial: trial.key, before: null }));
  if (!entry.baseline) return own;
  const earlier = trialsOf(entry, "baseline");
  // The most telling contrast is the same variation with the other outcome.
  const alike = earlier.filter((trial) => state.before || trial.variation === current?.variation);
  const before = chosen(alike, state.before, current?.letter === "p" ? "cfpue" : "pfcue") ?? chosen(earlier, null, "pfcue");
  return h("div.columns", own, sideView("Previous", earlier, before, (trial) => link({ ...state, before: trial.key })));
}

function caseView(state) {
  const { case: id, ...listState } = state;
  delete listState.trial;
  delete listState.before;
  const back = h("a", { href: link({ view: "cases", ...listState }) }, "← Cases");
  const entry = data.cases.find((other) => other.id === id);
  if (!entry) return [back, h("h1", "This run has no case ", name(id))];
  const listed = searched(state).filter(filterOf(state).test);
  const at = listed.indexOf(entry);
  const step = (other, label, rel) => at >= 0 && other && h("a.button.small", { href: link({ ...listState, case: other.id }), rel }, label);
  const linked = (other) => h("a", { href: link({ case: other.id }) }, name(other.id));
  const parent = data.cases.find((other) => other.id === entry.parent);
  const derived = data.cases.filter((other) => other.parent === id);
  return h(`div.stack.${entry.baseline ? "" : "narrow"}`,
    h("div.row.spread", back,
      h("div.row", at >= 0 && hint(`${thousands(at + 1)} of ${thousands(listed.length)}`),
        step(listed[at - 1], "Previous case", "prev"), step(listed[at + 1], "Next case", "next"))),
    h("div.stack.tight",
      h("div.row", h("h1", name(id)), caseBadges(entry)),
      hint(joined([entry.category, entry.feature, ...entry.tags].map((label) => label && name(label)), " · ")),
      entry.parent && hint("Derived from ", parent ? linked(parent) : name(entry.parent)),
      derived.length > 0 && h("details.small",
        h("summary", `${count(derived.length, "case")} derived from it, of which ${derived.filter(FILTERS.failed.test).length} failed`),
        derived.map((other) => h("div.row", marks(trialsOf(other, "run"), { most: 10 }), linked(other))))),
    sides(entry, state));
}
