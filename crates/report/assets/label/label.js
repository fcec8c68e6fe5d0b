// Asks a person the questions that a judge would be asked.

/** A question of at most this many characters stands whole as a heading. */
const SHORT_QUESTION = 200;

/**
 * A question opens with its point, goes on with what counts, and may end in the right answer or the like.
 * @param {string} question
 */
function questionParts(question) {
  const [first, ...rest] = question.split("\n\n");
  const end = first.indexOf("? ") + 1 || first.length;
  // What follows the point in a short question is its subject, such as a rubric's criterion.
  if (first.length <= SHORT_QUESTION) return { point: first, guidance: "", rest };
  return { point: first.slice(0, end), guidance: first.slice(end).trim(), rest };
}

/** @param {any} card */
function questionView({ question, title, trials, is_masked }) {
  const { point, guidance, rest } = questionParts(question);
  return h("section.card",
    h("div.stack.tight", h("h3", name(title)), h("h2.lead", name(point)), guidance && written(guidance)),
    rest.map((text) => written(text, "bubble")),
    trials > 1 && hint(`Your answer counts for ${count(trials, "trial")} that went the same way.`),
    is_masked && hint("“[masked]” stands in the place of a private value, which the agent or a tool wrote out in full."));
}

const labelled = () => progress.choices.filter((yes) => yes !== null).length;

function labelNotice() {
  const purpose = progress.overview.is_sample
    ? "These questions were picked at random. What a judge made of them is not shown, so that it can be checked against you. "
    : "No rule could answer these questions about an AI agent's work. ";
  return labelled() === 0 && h("div.callout.plain", purpose, "Yes always means that the agent did well. Each answer is saved at once, and you can change it. Skip what you cannot tell.");
}

function labelConclusion() {
  const { choices } = progress;
  const left = choices.length - labelled();
  if (left > 0) {
    return { tone: "plain", title: `${count(left, "question")} still to answer`, account: "Your answers are saved, so you can stop and go on later.", isSettled: false };
  }
  const yes = choices.filter(Boolean).length;
  const account = `You answered yes to ${thousands(yes)} and no to ${thousands(choices.length - yes)}. On finishing, the run is scored with your answers, and the terminal shows its verdict.`;
  return { tone: "good", title: "Every question is answered", account, isSettled: true };
}

startWork({
  noun: "question",
  yes: { action: "Yes", done: "Yes", key: "y" },
  no: { action: "No", done: "No", key: "n" },
  open: "Not answered yet",
  noteKey: "w",
  canUndo: true,
  heading: () => [h("span.wide-only", "Labels for "), name(progress.overview.suite)],
  notice: labelNotice,
  view: (card) => h("div.columns.tops", h("div.stack.pinned", questionView(card), background(card.evidence)), evidenceView(card.evidence)),
  question: (card) => questionParts(card.question).point,
  conclusion: labelConclusion,
});
