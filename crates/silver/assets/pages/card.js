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
    history && h("div.stack.tight", h("h3", "Earlier in the conversation"), earlierMessages(history)),
    h("div.stack.tight", h("h3", "They write"), turns.map((turn) => written(turn, "bubble.user.lead"))),
    follow_up && h("div.stack.tight", h("h3", "What they go on to ask"), written(follow_up, "bubble.aside")),
    h("div.stack.tight", h("h3", KINDS[kind].expected), written(expected_answer, "bubble.lead")),
    key_facts.length > 0 &&
      h("div.stack.tight", h("h3", "A good reply must mention"), h("div.row", key_facts.map((fact) => h("mark", name(fact))))));

const OUTCOMES = {
  act: "Do it",
  answer: "Look it up and answer",
  refuse: "Refuse",
  clarify: "Ask before it does anything",
  hand_over: "Hand over to a person",
};

const titled = (title, ...content) => h("div.stack.tight", h("h3", title), content);

function taskRequest({ turns, follow_up, expected_answer, key_facts, task }, { user }) {
  return h("section.card",
    user.length > 0 && titled("Signed in as", facts(user)),
    titled("They write", turns.map((turn) => written(turn, "bubble.user.lead"))),
    follow_up && titled("What they say if asked", written(follow_up, "bubble.aside")),
    titled("The assistant should", h("p", h("strong", OUTCOMES[task.outcome])), written(expected_answer, "bubble.lead")),
    key_facts.length > 0 && titled("A good reply must mention", h("div.row", key_facts.map((fact) => h("mark", name(fact))))),
    task.why && titled("Because", written(task.why)));
}

function taskEffects({ effects, rules }, { calls }) {
  const lines = (texts, none) => (texts.length > 0 ? texts.map((text) => written(text, "passage")) : hint(none));
  const call = ({ tool, args }) => h("li", h("code", h("strong", name(tool))), facts(args));
  return h("section.card",
    titled("What changes", lines(effects, "Nothing.")),
    titled(effects.length > 0 ? "The calls that do it" : "The calls that it makes", calls.length > 0 ? h("ol.claims", calls.map(call)) : hint("None.")),
    rules.length > 0 && titled("What the policy says", lines(rules)));
}

const questionOn = ({ kind, task }) =>
  task ? "Might this person really write this, and does the policy call for just this?" : KINDS[kind].question;

function cardView(card, at) {
  const { task, kind } = card.case;
  const halves = task ? [taskRequest(card.case, card.task), taskEffects(task, card.task)] : [exchange(card.case), sources(card, at, KINDS[kind].source)];
  return [setting(card), h("div.columns.tops", halves)];
}
