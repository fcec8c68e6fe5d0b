// A batch's page: where its cases went, who is left in it, how varied it is, and how it compares with gold.

const STAGE_TONES = { frozen: "good", failed_gate: "bad", killed: "bad", diverged: "bad" };
const KINDS = { answer: "Has an answer", unanswerable: "Has no answer", clarify: "Needs a question back",
  act: "Needs a write", refuse: "Must be refused", hand_over: "Must be handed over" };

const isStale = data.stage === "generated";
/** Whether its review can no longer accept it. */
const isVoid = isStale || data.superseded_by !== null;

function standing() {
  const waived = data.release?.calibration_waived;
  // To have been measured is no good news in itself.
  const agrees = data.stage === "calibrated" && data.calibration.verdict === "agrees";
  const stage = isStale ? "Changed since the gate" : sentence(data.stage_words);
  return banner(STAGE_TONES[data.stage] ?? (isVoid ? "warn" : agrees ? "good" : "plain"), "Where does this batch stand?",
    data.superseded_by ? `${stage}, and replaced by batch ${data.superseded_by}` : stage,
    isStale && h("p", "Its cases, its documents or gold have changed. This page shows the gate's last result."),
    data.survivors_of && h("p", `Its cases are those that were left of batch ${data.survivors_of}.`),
    data.failure && h("p", sentence(data.failure)),
    data.stage === "killed" && h("p", data.review.account),
    ["calibrated", "diverged"].includes(data.stage) && written(data.calibration_account),
    data.release && h("p", "It is in version ", name(data.release.version), " of the suite.", waived && [" Calibration was waived: ", name(waived)]),
    data.next && h("p", "Next: ", h("code", data.next)),
    hint(dates()));
}

const STEPS = { "generated.json": "generated", "gate.json": "gated", "review.json": "last reviewed", "calibration.json": "calibrated", "frozen.json": "frozen" };

function dates() {
  const steps = Object.entries(STEPS).filter(([file]) => data.dates[file]).map(([file, step]) => `${step} on ${data.dates[file]}`);
  return `${steps.length > 0 ? `${sentence(steps.join(", "))}. ` : ""}This page was written on ${data.today}.`;
}

/** A case with what it expects, since that is often what was wrong with it. */
function caseView({ history, said, kind, calls, answer, cites }) {
  return [
    earlierMessages(history),
    written(said || "(nothing could be read)", "bubble.user"),
    calls.map((call) => h("code", name(call))),
    answer && [written(answer, "bubble"), hint(KINDS[kind], cites.length > 0 && [" · cites ", name(cites.join(", "))])],
  ];
}

function tiles() {
  const outcome = data.review?.outcome;
  const gap = data.calibration?.gap;
  return h("div.tiles",
    tile({ label: "Generated", value: thousands(data.generated), note: ["by ", name(data.models.join(", "))] }),
    tile({ label: "Kept", value: thousands(data.kept), note: `${percent(data.kept / (data.generated || 1))} of those` }),
    outcome && tile({
      label: "Reviewed", value: `${outcome.accepted + outcome.rejected} of ${outcome.slice}`,
      note: isVoid && outcome.rejected === 0 ? "which no longer count" : `${outcome.rejected} rejected`, tone: outcome.rejected > 0 ? "bad" : "plain",
    }),
    tile({ label: "Silver less gold", value: gap ? points(gap.value) : "–", note: gap ? `points; may be ${range(gap.interval, points)}` : "not calibrated" }));
}

function funnel() {
  const example = (removed) => h("li.stack.tight", caseView(removed.case), h("div.callout.warn.small", h("strong", "Removed: "), name(removed.detail)));
  const reason = ({ reason, cases }) =>
    h("details", h("summary", sentence(reason)), paged(cases, 50, (some) => h("ul.stack.examples", some.map(example)), 5));
  let left = data.generated;
  const rows = [
    { label: h("strong", "Generated"), left },
    ...data.rejected.map((group) => ({ label: reason(group), lost: group.cases.length, left: (left -= group.cases.length) })),
    { label: h("strong", "Kept"), left: data.kept, tone: "good" },
  ];
  return card("From generated to kept", data.rejected.length > 0 && "Open a reason to read its cases.",
    table("funnel", [
      ["", "", (row) => row.label],
      ["Lost", "number", (row) => row.lost && `−${thousands(row.lost)}`],
      ["Left", "number", (row) => thousands(row.left)],
      ["", "drawn.long", (row) => bar(row.left / (data.generated || 1), row)],
    ], rows));
}

function grid() {
  const { grid: counts, personas, scenarios, kinds, families, tools, roles } = data.coverage;
  const own = (group, key) => (group && Object.hasOwn(group, key) ? group[key] : undefined);
  const most = Object.values(counts).flatMap(Object.values).reduce((top, { kept }) => Math.max(top, kept), 1);
  const title = (id) => name(sentence(id.replace(/[-_]/g, " ")));
  const rows = [...new Set([...Object.keys(personas), ...Object.keys(data.planned)])].sort();
  const columns = [...new Set([...Object.keys(scenarios), ...Object.values(data.planned).flat()])].sort();
  // A batch that is made of another's cases asked for nothing itself.
  const wasAsked = (persona, scenario) => !data.survivors_of && own(data.planned, persona)?.includes(scenario);
  const cell = (persona, scenario) => {
    const count = own(own(counts, persona), scenario);
    if (!count) return wasAsked(persona, scenario) ? h("td.bad", "no reply") : h("td.soft", "–");
    return h(`td.pair.${count.kept === 0 ? "bad" : ""}`, { style: `--heat:${count.kept / most}` }, h("strong", count.kept), ` of ${count.generated}`);
  };
  const total = ({ kept, generated } = { kept: 0, generated: 0 }) => h(`td.total.${kept === 0 ? "bad" : ""}`, h("strong", kept), ` of ${generated}`);
  const row = (persona) => h("tr", h("th", { scope: "row" }, title(persona)), total(own(personas, persona)), columns.map((scenario) => cell(persona, scenario)));
  const missing = rows.filter((persona) => !own(personas, persona)?.kept);
  const kept = (group, write) => Object.entries(group).map(([key, count]) => h("div", name(write(key)), `: ${count.kept} of ${count.generated}`));
  return card("Personas × scenarios", "Cases kept, of those generated. A dash means that none was asked for.",
    missing.length > 0 && h("div.callout.warn", "No case is left of: ", joined(missing.map(title), ", ")),
    h("div.scrolls", h("table.heat",
      h("thead", h("tr", h("th"), h("th", { scope: "col" }, "All"), columns.map((scenario) => h("th", { scope: "col" }, title(scenario))))),
      h("tbody", rows.map(row),
        h("tr", h("th", { scope: "row" }, h("strong", "All")), total(data), columns.map((scenario) => total(own(scenarios, scenario))))))),
    facts([["By kind", kept(kinds, (kind) => KINDS[kind])], ["By model family", kept(families, String)],
      ["By tool", tools && kept(tools, String)], ["By role", roles && kept(roles, String)]]));
}

function diversity() {
  const { previous, previous_batch, gold, ...ratios } = data.diversity;
  const MEASURES = [["distinct_1", "Words"], ["distinct_2", "Pairs of words"]];
  const measures = (own, other, title) =>
    table("", [
      ["", "", ([, label]) => label],
      other && [title, "number.soft", ([key]) => percent(other[key])],
      ["This batch", "number", ([key]) => percent(own[key])],
      ["", "drawn.long", ([key]) => bar(own[key], { previous: other?.[key] })],
    ], MEASURES);
  const beside = (title, comparison, absent) =>
    h("div.stack.tight",
      h("div.row", h("h3", `Beside ${title.toLowerCase()}`),
        comparison && [
          comparison.verdict === "ok" ? badge("good", "✓ as varied") : badge("warn", "✕ less varied"),
          hint(`on ${count(comparison.words, "word")} of each`),
        ]),
      comparison ? measures(comparison.own, comparison.other, title) : hint(absent));
  return card("Diversity", "The share of words that are distinct. Higher is more varied. The tick is the other set.",
    !gold && !previous && measures(ratios),
    beside("Gold", gold, "This feature has no gold to compare with."),
    beside(previous ? `Batch ${previous_batch}` : "The previous batch", previous, "No earlier batch passed the gate."));
}

function style() {
  const note = "How the users write, in gold and in the cases that were kept.";
  if (!data.style) return card("Likeness to gold", note, hint("There is too little to compare."));
  return card("Likeness to gold", note,
    data.style.warning && h("div.callout.warn", data.style.warning),
    table("", [
      ["", "", ([label]) => sentence(label)],
      ["Gold", "number.soft", (row) => row[1]],
      ["This batch", "number", (row) => row[2]],
    ], data.style.rows));
}

function conflicts() {
  if (data.conflicts.length === 0) return null;
  const side = ({ document, text }) => [written(text, "bubble"), hint("From ", name(document))];
  const conflict = ({ about, sides }) => h("li.stack.tight", h("strong", name(about)), sides.map(side));
  return card("Where the documents disagree", "Cases that depend on these points were rejected. Correct the documents, and run the gate again.",
    h("ul.stack.examples", data.conflicts.map(conflict)));
}

function calibration() {
  const note = "One agent, run on gold and on this batch.";
  if (!data.calibration) return card("Calibration", note, hint("It has not been calibrated."));
  const { cases, pass_rate, gap, baseline, warnings } = data.calibration;
  const SETS = [["gold", "Gold"], ["silver", "Silver"]];
  const rates = SETS.map(([set, label]) => ({ label: `${label}, ${count(cases[set], "case")}`, current: pass_rate[set].value, interval: pass_rate[set].interval }));
  const changes = [["Silver less gold", gap], ...(baseline ? SETS.map(([set, label]) => [`${label}, from the baseline`, baseline.change[set]]) : [])];
  return card("Calibration", `${note} Lines are 95% intervals.`,
    table("", [["", "", (row) => row.label], ...RATE_COLUMNS.slice(0, 2)], rates),
    table("", [
      ["", "", ([label]) => label],
      ["Points", "number", ([, change]) => points(change.value)],
      ["", "drawn.long", ([, change]) => changeBar(change.value, change.interval, 1)],
    ], changes),
    written(data.calibration_account),
    warnings.map((warning) => h("div.callout.warn", h("strong.toned", "Take care: "), warning)));
}

function review() {
  if (!data.review) return null;
  const verdict = (accepted) => (accepted === null ? badge("plain", "Undecided") : accepted ? badge("good", "✓ Accepted") : badge("bad", "✕ Rejected"));
  const remark = (noted) => h("li.stack.tight", caseView(noted.case), h("div", verdict(noted.accepted), " ", name(noted.note)));
  const account = isVoid && data.review.outcome.rejected === 0
    ? `This review gives no verdict, since the batch has ${isStale ? "changed" : "been replaced"}.`
    : data.review.account;
  return card("Review", null, h("p", account), data.review.remarks.length > 0 && h("ul.stack.examples", data.review.remarks.map(remark)));
}

showPage(h("span.soft", name(data.feature), ` · silver batch ${data.batch}`),
  [standing(), tiles(), funnel(), conflicts(), grid(), h("div.columns", style(), h("div.stack", diversity(), calibration())), review()]);
