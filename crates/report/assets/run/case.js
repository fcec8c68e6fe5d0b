// One case: a trial of this run, and beside it one of the baseline's or another repeat.

/** The trial that the address names, or else the first with the earliest of `letters`. */
function chosen(trials, key, letters) {
  const ran = trials.filter((trial) => trial.place !== null);
  return ran.find((trial) => trial.key === key) ?? [...letters].flatMap((letter) => ran.find((trial) => trial.letter === letter) ?? [])[0];
}

function sideView(title, trials, current, href) {
  const body = h("div.stack.trial", hint(current ? "Unpacking…" : "No trial of this case has ended."));
  if (current) {
    const cost = data[current.side].trial_costs[current.place];
    unpack(current).then((trial) => trialView(trial, cost)).then(
      (view) => fill(body, view),
      (cause) => fill(body, h("div.callout.warn", `This trial cannot be read. The file may be cut short. (${cause.message})`)));
  }
  const { tone, word, sign } = MARKS[current?.letter ?? "n"];
  return h("section.card.tight", { "aria-label": title },
    h("div.row.spread",
      h("div.row", h("h2", title), badge(tone, `${sign} ${word}`)),
      trials.length > 1 && marks(trials, { href, current, size: "large", group: title })),
    body);
}

/** The most telling contrast is the same variation with the other outcome. */
function contrast(trials, current) {
  const letters = current?.letter === "p" ? "cfpue" : "pfcue";
  const alike = trials.filter((trial) => trial.variation === current?.variation);
  return chosen(alike, null, letters) ?? chosen(trials, null, letters);
}

function sides(entry, state) {
  const trials = trialsOf(entry, "run");
  const current = chosen(trials, state.trial ?? reasonListed(entry, state).trial, "cfeup");
  const at = (change) => link({ ...state, trial: current?.key, ...change });
  const own = sideView(data.baseline ? "Current" : "This trial", trials, current, (trial) => at({ trial: trial.key, before: null }));
  const switchTo = (beside, label) => h("div", h("a.button.small", { href: at({ beside }), "data-control": "beside" }, label));
  if (state.beside) {
    const other = sideView("Another trial", trials, chosen(trials, state.beside, "pfcue"), (trial) => at({ beside: trial.key }));
    return [switchTo(null, entry.baseline ? "Compare with the baseline" : "Show one trial"), h("div.columns", own, other)];
  }
  const other = contrast(trials.filter((trial) => trial !== current), current);
  const offer = other && switchTo(other.key, "Compare with another trial");
  if (!entry.baseline) return [offer, own];
  const earlier = trialsOf(entry, "baseline");
  const before = chosen(earlier, state.before, "") ?? contrast(earlier, current);
  return [offer, h("div.columns", own, sideView("Previous", earlier, before, (trial) => at({ before: trial.key })))];
}

/** A run that records no roles at all may be an old one, so nothing is said of it. */
function rolesHint(entry) {
  if (entry.roles) return hint(`The user's ${entry.roles.length === 1 ? "role" : "roles"}: `, joined(entry.roles.map(name), ", "));
  return data.cases.some((other) => other.roles) && hint("The user has no role.");
}

function caseView(state) {
  const { case: id, ...listState } = state;
  for (const key of ["trial", "before", "beside"]) delete listState[key];
  const back = h("a", { href: link({ view: "cases", ...listState }), rel: "up" }, "← Cases");
  const entry = data.cases.find((other) => other.id === id);
  if (!entry) return [back, h("h1", "This run has no case ", name(id))];
  const listed = searched(state).filter(filterOf(state).test);
  const at = listed.indexOf(entry);
  const step = (other, label, rel) => at >= 0 && other && h("a.button.small", { href: link({ ...listState, case: other.id }), rel }, label);
  const linked = (other) => h("a", { href: link({ case: other.id }) }, name(other.id));
  const parent = data.cases.find((other) => other.id === entry.parent);
  const derived = data.cases.filter((other) => other.parent === id);
  return h(`div.stack.${entry.baseline || state.beside ? "" : "narrow"}`,
    h("div.row.spread", back,
      h("div.row", at >= 0 && hint(`${thousands(at + 1)} of ${thousands(listed.length)}`),
        step(listed[at - 1], "Previous case", "prev"), step(listed[at + 1], "Next case", "next"))),
    h("div.stack.tight",
      h("div.row", h("h1", breakable(id)), caseBadges(entry)),
      hint(joined([hasCategories && entry.category, entry.feature, ...entry.tags].map((label) => label && name(label)), " · ")),
      rolesHint(entry),
      entry.known_failure && hint("Known failure: ", name(entry.known_failure)),
      entry.parent && hint("Derived from ", parent ? linked(parent) : name(entry.parent)),
      derived.length > 0 && h("details.small",
        h("summary", `${count(derived.length, "case")} derived from it, of which ${derived.filter(FILTERS.failed.test).length} failed`),
        derived.map((other) => h("div.row", caseMarks(other, 10), linked(other))))),
    sides(entry, state));
}
