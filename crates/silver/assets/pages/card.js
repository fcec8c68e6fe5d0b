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

const exchange = ({ history, turns, follow_up, kind, expected_answer, key_facts }) =>
  h("section.card",
    history && h("div.stack.tight", h("h3", "Earlier in the conversation"),
      history.map(({ role, content }) => written(content, role === "user" ? "bubble.user" : "bubble"))),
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

const OUTCOMES = {
  act: "Do it",
  answer: "Look it up and answer",
  refuse: "Refuse",
  clarify: "Ask before it does anything",
  hand_over: "Hand over to a person",
};

const titled = (title, ...content) => h("div.stack.tight", h("h3", title), content);

function taskRequest({ turns, follow_up, expected_answer, key_facts, task }) {
  const user = Object.entries(task.user ?? {}).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  return h("section.card",
    user.length > 0 && titled("Signed in as", written(user.join(", "))),
    titled("They write", turns.map((turn) => written(turn, "bubble.user.lead"))),
    follow_up && titled("What they say if asked", written(follow_up, "bubble.aside")),
    titled("The assistant should", h("p", h("strong", OUTCOMES[task.outcome])), written(expected_answer, "bubble.lead")),
    key_facts.length > 0 && titled("A good reply must mention", h("div.row", key_facts.map((fact) => h("mark", name(fact))))),
    task.why && titled("Because", written(task.why)));
}

function taskEffects({ calls, effects, rules }) {
  const lines = (texts, none) => (texts.length > 0 ? texts.map((text) => written(text, "passage")) : hint(none));
  return h("section.card",
    titled("What changes", lines(effects, "Nothing.")),
    titled("The calls that do it", lines(calls.map(({ tool, args }) => `${tool} ${JSON.stringify(args, null, 1).replace(/\n */g, " ")}`), "None.")),
    rules.length > 0 && titled("What the policy says", lines(rules)));
}

const questionOn = ({ kind, task }) =>
  task ? "Might this person really write this, and does the policy call for just this?" : KINDS[kind].question;

function cardView(card) {
  const { task } = card.case;
  const halves = task ? [taskRequest(card.case), taskEffects(task)] : [exchange(card.case), sources(card)];
  return [setting(card), h("div.columns", halves)];
}
