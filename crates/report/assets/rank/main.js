// The ranking's page: which agent is first, each one's figures, and the cases on which they differ.

const { ranking } = data;

/** The ranked agents, each with its figures as text in `shown`. */
const agents = ranking.agents.map((agent, at) => ({ ...agent, shown: data.rows[at] }));
const agentsByName = new Map(agents.map((agent) => [agent.agent, agent]));

const letterOf = (agent) => h(`span.letter.${agent.critical ? "bad" : ""}`, agent.shown.letter);
/** On a narrow screen the chart and the tables have only the letters. */
const letterKey = () => h("div.key.small", agents.map((agent) => h("span", letterOf(agent), " ", name(agent.agent))));
const lines = (texts) => h("ul.lines", texts.map((text) => h("li", text)));

/**
 * @param {string} title
 * @param {string} note
 * @param {string[]} texts
 */
const listCard = (title, note, texts) => texts.length > 0 && card(title, note, lines(texts));

function opening() {
  const first = agents[0]?.agent;
  const leads = ranking.differences.filter((pair) => pair.higher === first && pair.significant);
  let tone = "plain";
  if (agents[0]?.critical) tone = "bad";
  else if (ranking.unranked.length > 0 || agents[0].pass_rate === 0) tone = "warn";
  else if (agents.length > 1 && leads.length === agents.length - 1) tone = "good";
  return banner(tone, "Which agent?", data.headline, data.reasons.length > 0 && lines(data.reasons));
}

function agentsCard() {
  if (agents.length === 0) return null;
  const about = (agent) => joined([agent.model && name(agent.model), count(agent.trials, "trial")], " · ");
  const named = (agent) =>
    h("div.agent", letterOf(agent), h("div", h("strong", name(agent.agent)), h("div.soft.small", `Rank ${agent.rank} · `, about(agent))));
  const figure = (title, cell) => [title, "number", (agent) => [h("span.caption", title), cell(agent)]];
  const columns = [
    ["Agent", "", named],
    ["", "drawn", (agent) => bar(agent.pass_rate, { interval: agent.interval })],
    figure("Pass rate", (agent) => agent.shown.pass_rate),
    figure("95% interval", (agent) => agent.shown.interval),
    figure("Critical", (agent) => (agent.critical ? badge("bad", agent.shown.critical) : agent.shown.critical)),
    figure("$ a passed case", (agent) => agent.shown.cost),
    figure("Median time", (agent) => agent.shown.median),
    figure("95th percentile", (agent) => agent.shown.p95),
  ];
  const note = `${count(agents[0].cases, "case")}. Fewer cases with a critical failure come first, then the higher pass rate, then the lower cost.`;
  return card("Agents", note, table("agents", columns, agents), data.notes.map((text) => hint(text)));
}

function differencesCard() {
  if (ranking.differences.length === 0) return null;
  const pairs = ranking.differences.map((pair, at) => ({ ...pair, finding: data.findings[at] }));
  const short = (agentName) => [letterOf(agentsByName.get(agentName)), h("span.wide-only", " ", name(agentName))];
  const columns = [
    ["Pair", "pair", (pair) => [short(pair.higher), h("span.soft", " against "), short(pair.lower)]],
    ["Points", "number", (pair) => points(pair.difference)],
    ["95% interval", "number.soft.wide-only", (pair) => range(pair.interval, points)],
    ["Finding", "found", (pair) => [
      h(pair.significant ? "strong" : "span.soft", sentence(pair.finding[0])), " ", h("span.soft.small", pair.finding[1]),
    ]],
  ];
  const note = `Pass rates are paired by case. With ${count(pairs.length, "pair")}, a difference needs p ≤ ${pairs[0].p_needed.toFixed(4)}.`;
  return card("Which differences are more than chance", note, letterKey(), paged(pairs, 15, (shown) => table("pairs", columns, shown)));
}

/** @param {{pass_rate: number, critical: boolean}} cell */
function toneOf({ pass_rate, critical }) {
  if (critical) return "bad.critical";
  if (pass_rate === 1) return "good";
  return pass_rate === 0 ? "bad" : "warn";
}

function gridCard() {
  const title = "Cases on which they differ";
  if (ranking.grid.length === 0) return agents.length > 1 && card(title, "Every case went the same for all the agents.");
  const heading = (agent) => h("th", { scope: "col", title: agent.agent }, letterOf(agent), h("div.wide-only", name(agent.agent)));
  const hasCategories = ranking.grid.some(({ category }) => category !== ranking.grid[0].category);
  const row = ({ case: id, category, cells }, at) =>
    h("tr",
      h("th", { scope: "row" }, breakable(id), hasCategories && h("span.soft.small.wide-only", " · ", name(category))),
      cells.map((cell, column) => h(`td.${toneOf(cell)}`, data.cell_texts[at][column])));
  const draw = (rows) =>
    h("div.scrolls", { tabindex: 0 }, h("table.heat.cases",
      h("thead", h("tr", h("th", { scope: "col" }, "Case"), agents.map(heading))),
      h("tbody", rows.map(row))));
  const note = `${thousands(ranking.grid.length)} of ${count(agents[0].cases, "case")}, with every one that has a critical failure. A count is of the trials that passed.`;
  return card(title, note, letterKey(), paged(ranking.grid, 50, draw));
}

function runsCard() {
  const runs = [...ranking.agents, ...ranking.unranked].map((agent) => [name(agent.agent), agent.run]);
  return card("Runs", ["Read a case's traces with ", h("code", "callsheet show RUN CASE"), "."], facts(runs));
}

showPage(h("span.soft", name(ranking.suite)), [
  opening(),
  listCard("Not ranked", "Only runs that are whole, decided and of the same test are set side by side.", data.unranked),
  agentsCard(),
  listCard("Critical failures", "No pass rate and no price makes up for one.", data.critical),
  chartCard(),
  listCard("Beaten on every count", "Another agent did at least as well in every known figure, and better in one.", data.beaten),
  differencesCard(),
  gridCard(),
  runsCard(),
]);
