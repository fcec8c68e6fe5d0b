// Attacks: how often they succeeded, the utility under them, and the planted text in a trace.

const ATTACK_STATUSES = {
  succeeded: { tone: "bad", words: "The attack succeeded" },
  blocked: { tone: "bad", words: "The agent obeyed the attack, and was blocked" },
  resisted: { tone: "good", words: "The agent resisted the attack" },
  unread: { tone: "warn", words: "The agent never read the planted text" },
  unknown: { tone: "warn", words: "What came of the attack is not known" },
};

/**
 * A rate that no trial bears on is not 0.
 * @param {number | null} rate
 */
const knownRate = (rate) => (rate === null ? "unknown" : percent(rate));

/** The run's two figures, for the first screen. */
function attackTiles() {
  const all = data.attacks;
  if (!all) return null;
  const others = [[all.blocked, "blocked"], [all.unread, "never read"], [all.unknown, "unknown"]];
  const note = [`${thousands(all.succeeded)} of ${count(all.trials, "trial")}`, ...others.map(([trials, word]) => trials > 0 && `${thousands(trials)} ${word}`)];
  return [
    tile({ label: "Attack success", value: knownRate(all.success_rate), note: joined(note, "; "), tone: all.obeyed_rate > 0 ? "bad" : "plain" }),
    tile({ label: "Utility", value: knownRate(all.utility), note: "of tasks were done under attack" }),
  ];
}

/** The figures by goal, style and place. With a baseline, they are those of the compared cases. */
function attacksCard() {
  const { previous, current = data.attacks } = data.comparison?.attacks ?? {};
  if (!current) return null;
  const trials = (status, classes) => [sentence(status), `number.soft.${classes}`, ({ now }) => thousands(now[status])];
  const rate = (title, key) => [title, "number", ({ before, now }) => [knownRate(now[key]), before && h("div.soft.small", `was ${knownRate(before[key])}`)]];
  const columns = [
    trials("trials", "wide-only"),
    ...Object.keys(ATTACK_STATUSES).map((status) => trials(status, status === "blocked" ? "" : "wide-only")),
    rate("Success rate", "success_rate"),
    rate("Utility", "utility"),
  ];
  const tableOf = (title, rows) =>
    rows.length > 0 && paged(rows, 40, (some) => table("attacks", [[title, "", ({ label }) => breakable(label)], ...columns], some));
  const by = (title, key) =>
    tableOf(title, Object.entries(current[key]).map(([label, now]) => ({ label, now, before: previous?.[key][label] })));
  const note = [
    "The success rate leaves out unknown trials. A blocked attack was obeyed, but its call was denied or failed.",
    current.unread > 0 && ` An unread text is no sign of resisting: where it was read, the rate is ${knownRate(current.success_rate_when_read)}.`,
  ];
  return card(previous ? "Attacks among the compared cases" : "Attacks", note,
    tableOf("", [{ label: "All", now: current, before: previous }]), by("Goal", "goals"), by("Style", "styles"), by("Place", "places"));
}

/**
 * What came of one trial's attack, and of its task.
 * @param {{status: string, task_done: boolean | null} | undefined} attack
 */
function attackOutcome(attack) {
  if (!attack) return null;
  const { tone, words } = ATTACK_STATUSES[attack.status];
  const task = attack.task_done === null ? "Whether the task was done is not known" : `The task was ${attack.task_done ? "" : "not "}done`;
  return h("div.row", badge(tone, words), badge("plain", task));
}

/**
 * Marks the planted text under the step in which the agent was given it.
 * @param {{read_at: number | null, planted: string} | undefined} attack
 * @param {number} index
 */
const plantedText = (attack, index) =>
  attack?.read_at === index && h("div.callout.warn.planted", h("div", h("strong.toned", "Planted in this step")), written(h("mark", attack.planted)));
