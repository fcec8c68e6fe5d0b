// What went wrong, once for each cause, and the checks that could not be decided.

const FIRST_CAUSES = 5;

/** The number of a cause in an address. */
const causeNumber = (cause) => String(data.causes.indexOf(cause) + 1);

function causeRow(cause) {
  const { title, trials, critical, cases, example, message } = cause;
  const listed = { cause: causeNumber(cause) };
  const badges = [
    cause.new && badge("warn", "New"),
    critical > 0 && badge(cause.known_failure ? "plain" : "bad", `${thousands(critical)} critical`),
    cause.known_failure && badge("plain", "Known failure"),
  ];
  return h("li.cause",
    h("div.size", h("strong", thousands(trials)), h("span.soft.small", trials === 1 ? " trial" : " trials")),
    h("div",
      h("div.row", h("a.title", { href: link({ view: "cases", ...listed }) }, sentence(title)), badges),
      hint(joined([count(cases.length, "case"), ...cause.facts.map(([label, text]) => [`${label}: `, name(text)])], " · ")),
      h("a.example.two-lines.small", { href: link({ ...listed, ...example }) }, h("span.id.clipped", name(example.case)), " ", message)));
}

function causesCard() {
  const gone = data.comparison?.gone_causes ?? [];
  if (data.causes.length + gone.length === 0) return null;
  // A small cause must not be out of sight if it is new or stops the release.
  const isUrgent = (cause) => cause.new || (cause.critical > 0 && !cause.known_failure);
  const list = (causes) => h("ol.entries", causes.map(causeRow));
  const later = data.causes.slice(FIRST_CAUSES);
  const urgent = later.filter(isUrgent).length;
  return card("Failures by cause", data.causes.length > 0 && "Each failed trial counts once, under its first mistake.",
    data.causes.length > 0 ? list(data.causes.slice(0, FIRST_CAUSES)) : hint("No trial failed."),
    later.length > 0 && h("details",
      h("summary", count(later.length, "smaller cause"), " ", urgent > 0 && badge("bad", `${thousands(urgent)} critical or new`)),
      paged(later, 50, list)),
    gone.length > 0 && h("details",
      h("summary", `${count(gone.length, "cause")} of the baseline ${gone.length === 1 ? "is" : "are"} gone`),
      h("ul.small", gone.map((title) => h("li", sentence(title))))));
}

function undecidedCard() {
  const row = ({ title, lines }) =>
    h("div.callout.warn", h("strong.toned", title), lines.map((line) => h("div.small", line)));
  const note = [
    "These neither passed nor failed, and a trial with one is not counted as passed. Where one asks a question, a judge can answer it, or you can with ",
    h("code", "callsheet label"), ".",
  ];
  return data.undecided.length > 0 && card("Undecided checks", note,
    paged(data.undecided, 20, (some) => some.map(row), 3),
    casesThat("undecided").length > 0 &&
      h("a.small", { href: link({ view: "cases", show: "undecided" }) }, "See the cases"));
}
