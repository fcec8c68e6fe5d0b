// One case, in words for someone who knows the subject and not the tool.

const KINDS = {
  answer: {
    expected: "The answer to check",
    source: "What the documents say",
    question: "Might this person really write this, and is the answer right?",
  },
  unanswerable: {
    expected: "The documents have no answer, so the assistant should",
    source: "The closest that the documents come",
    question: "Might this person really write this, and do the documents really not answer it?",
  },
  clarify: {
    expected: "The assistant must ask something first. It should",
    source: "The closest that the documents come",
    question: "Might this person really write this, and must the assistant really ask first?",
  },
};

function setting({ persona, scenario }) {
  const part = (title, summary, details) =>
    h("section.card.tight", h("h3", title), summary,
      details.some(([, text]) => text) && h("details.small", h("summary", "More"), facts(details)));
  return h("div.columns",
    persona && part("Who is writing", h("p", h("strong", name(persona.name)), h("br"), name(persona.role)), [
      ["Experience", persona.seniority], ["Cares about", persona.cares_about], ["Does not know", persona.does_not_know],
      ["Words they use", persona.vocabulary], ["How they type", persona.typing_style],
    ]),
    scenario && part("Their situation", written(scenario.situation), [
      ["Just now", scenario.just_happened], ["What presses", scenario.pressure], ["Left unsaid", scenario.context_missing],
    ]));
}

const exchange = ({ turns, follow_up, kind, expected_answer, key_facts }) =>
  h("section.card",
    h("div.stack.tight", h("h3", "They write"), turns.map((turn) => written(turn, "bubble.user.lead"))),
    follow_up && h("div.stack.tight", h("h3", "What they go on to ask"), written(follow_up, "bubble.aside")),
    h("div.stack.tight", h("h3", KINDS[kind].expected), written(expected_answer, "bubble.lead")),
    key_facts.length > 0 &&
      h("div.stack.tight", h("h3", "A good reply must mention"), h("div.row", key_facts.map((fact) => h("mark", name(fact))))));

function sources({ case: { kind }, evidence }) {
  const paragraph = ({ is_heading, pieces }) =>
    written(pieces.map((piece, at) => (at % 2 ? h("mark", piece) : piece)), is_heading ? "heading" : "");
  const passage = ({ document, paragraphs }) =>
    h("div.stack.tight.passage", paragraphs.map(paragraph), hint("From ", name(document)));
  return h("section.card", h("h3", KINDS[kind].source), evidence.length > 0 ? evidence.map(passage) : hint("Nothing in them is close."));
}

const cardView = (card) => [setting(card), h("div.columns", exchange(card.case), sources(card))];
