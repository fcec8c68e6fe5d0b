// The evidence for one question, as a judge would get it: the conversation, and what stands behind it.

/** Data of more characters than this is folded. */
const SHORT_DATA = 600;

/**
 * @param {string} label
 * @param {string} text
 */
function dataBlock(label, text) {
  const block = h("pre.payload", { tabindex: 0, dir: "auto" }, text);
  if (text.length <= SHORT_DATA) return h("div.small", h("span.soft", label), block);
  return h("details.small", h("summary", `${label} (${count(text.split("\n").length, "line")})`), block);
}

/** @param {any} step */
function callEvidence({ agent_calls, args, got, wrote }) {
  return [
    h("div.row", h("span.label", "The agent calls"), h("code", h("strong", name(agent_calls))),
      wrote && badge("plain", "It changed something (wrote: true)"), got?.startsWith("error:") && badge("warn", "It failed")),
    args !== "{}" && dataBlock("With", args),
    got === undefined ? hint("Its result was not recorded.") : dataBlock("It gets", got),
  ];
}

/**
 * @param {string} who
 * @param {string} text
 * @param {string} classes
 */
const message = (who, text, classes) => [h("div.label", who), text ? written(text, `bubble.${classes}`) : hint("(nothing)")];

/** @type {Record<string, (step: any) => any>} Each kind of step, by the key that only it has. */
const STEP_EVIDENCE = {
  user: ({ user }) => message("User", user, "user"),
  agent_reply: ({ agent_reply }) => message("Agent", agent_reply, "lead"),
  agent_remark: ({ agent_remark }) => message("Agent, while it works", agent_remark, "aside"),
  earlier_message: ({ earlier_message: { role, content, calls } }) => [
    message(role === "user" ? "User, before the test" : "Agent, before the test", content, "aside"),
    calls && dataBlock("Its calls, and what they got", calls),
  ],
  agent_calls: callEvidence,
  agent_hands_off_to_its_sub_agent: (step) => h("div", h("span.label", "The agent hands off to "), name(step.agent_hands_off_to_its_sub_agent)),
  agent_asks_approval_for: (step) => [
    h("div.row", h("span.label", "The agent asks to call"), h("code", h("strong", name(step.agent_asks_approval_for))),
      badge("plain", step.user_answers === "grant" ? "The user agrees" : "The user declines")),
    dataBlock("With", step.args),
  ],
  agent_retrieved_documents: (step) => [
    h("div.label", "The agent retrieves"),
    step.agent_retrieved_documents.map((/** @type {any} */ { id, source, text }, /** @type {number} */ at) => dataBlock(source ?? id ?? `Passage ${at + 1}`, text)),
  ],
};

/** @param {any[]} steps */
function conversation(steps) {
  const view = (/** @type {any} */ step) => {
    const kind = Object.keys(STEP_EVIDENCE).find((key) => Object.hasOwn(step, key));
    // A step of an unknown kind is evidence all the same.
    return h("div.stack.tight.step", kind ? STEP_EVIDENCE[kind](step) : dataBlock("Also", JSON.stringify(step, null, 2)));
  };
  return h("div.stack", steps.map(view));
}

/** @param {any} evidence */
function background({ instructions, now, documents, user }) {
  const folded = (/** @type {any} */ title, /** @type {string} */ text) => h("details", h("summary", title), written(text, "passage.small"));
  const parts = [
    typeof user === "string" && dataBlock("The user is signed in as", user),
    now && facts([["The time", now]]),
    instructions && folded("The agent's instructions", instructions),
    ...Object.entries(documents).map(([path, text]) => folded(["The document ", name(path)], text)),
  ].filter(Boolean);
  return parts.length > 0 && h("section.card.tight", h("h3", "Background"), parts);
}

/** @param {any} evidence */
function evidenceView(evidence) {
  const { earlier_turns } = evidence;
  return h("section.card",
    earlier_turns.length > 0 && [h("h3", "Earlier turns, which the question is not about"), conversation(earlier_turns)],
    h("h3", earlier_turns.length > 0 ? "The turn that the question is about" : "The conversation"),
    conversation(evidence.conversation));
}
