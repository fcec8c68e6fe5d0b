// Which calls were mocked, live or only reported, and who handed off to whom.

/** What a column of calls is headed, and what the cases with such a step are listed as. */
const STEP_KINDS = {
  mocked: { column: "Mocked" },
  live: { column: "Live", cases: "With live calls" },
  reported: { column: "Only reported", cases: "With calls that were only reported" },
  recorded: { column: "Recorded result", cases: "With recorded results" },
  drift: { column: "Drift", cases: "With drift" },
  handoff: { cases: "With handoffs" },
  unseen: { cases: "With calls that could not be seen" },
};

const casesWith = (steps, text) => h("a", { href: link({ view: "cases", steps }) }, text);

function callsCard() {
  const { calls, unseen } = data.origins;
  const rows = Object.entries(calls);
  const kinds = Object.keys(STEP_KINDS).filter((kind) => rows.some(([, counts]) => counts[kind]));
  if (unseen === 0 && kinds.every((kind) => kind === "mocked")) return null;
  const column = (kind) => [
    kind === "mocked" ? STEP_KINDS[kind].column : casesWith(kind, STEP_KINDS[kind].column),
    "number", ([, counts]) => (counts[kind] ? thousands(counts[kind]) : ""),
  ];
  const notes = {
    live: "A live call ran the agent's real tool.",
    reported: "For a reported call there is only the agent's own word.",
    recorded: "A recorded result comes from a transcript.",
    drift: "Drift is a recorded result that differs from the mocked world's.",
  };
  return card("Calls", joined(kinds.map((kind) => notes[kind]), " "),
    unseen > 0 && h("div.callout.warn", "The calls of ", casesWith("unseen", count(unseen, "trial")), " could not be seen."),
    rows.length > 0 && paged(rows, 20, (some) => table("", [["Tool", "", ([tool]) => breakable(tool)], ...kinds.map(column)], some)));
}

function handoffsCard() {
  const rows = Object.entries(data.origins.handoffs)
    .flatMap(([from, targets]) => Object.entries(targets).map(([to, times]) => ({ from, to, times })))
    .sort((one, other) => other.times - one.times);
  const columns = [
    ["From", "name", ({ from }) => (from ? name(from) : h("span.soft", "not known"))],
    ["To", "name", ({ to }) => name(to)],
    ["Times", "number", ({ times }) => thousands(times)],
  ];
  return rows.length > 0 && card("Handoffs", casesWith("handoff", "See the cases"), paged(rows, 20, (some) => table("", columns, some)));
}

function origins() {
  const cards = [callsCard(), handoffsCard()].filter(Boolean);
  return cards.length > 0 && h("div.columns", cards);
}
