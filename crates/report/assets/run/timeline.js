// One trial: its steps, each with the violations that it caused, then the state that it left.

const SHORT_PAYLOAD = 160;
const SHORT_TRACE = 8;

const json = (value, indent) => (typeof value === "string" ? value : JSON.stringify(value, null, indent));

/** A short value on its line, and a long one folded. */
function payload(label, value) {
  const oneLine = typeof value === "string" ? value || '""' : json(value, 1).replace(/\n */g, " ");
  const labelled = (text) => [h("span.soft", `${label} `), h("code", name(text))];
  if (oneLine.length <= SHORT_PAYLOAD) return h("div.small", labelled(oneLine));
  return h("details.small",
    h("summary.clipped", labelled(oneLine.slice(0, SHORT_PAYLOAD))),
    h("pre.payload", { tabindex: 0 }, json(value, 2)));
}

const violation = ({ critical, message, dimension, check, at }) =>
  h("div.callout.bad.violation",
    h("div", h("strong.toned", critical ? "Critical: " : "Failed: "), message),
    h("details.small",
      h("summary", `${spaced(dimension)} · ${check} · `, name(at.line ? `${at.file}:${at.line}` : at.file)),
      h("pre", at.snippet)));

const changeKind = ({ before, after }) => (!before ? "created" : after ? "updated" : "deleted");

const REAL_RESULTS = { live_tool: "Live tool", transcript: "Recorded result" };

/** Marks a step that the mocked world did not answer, or that only the agent's own word stands for. */
function originBadge(step) {
  if (step.seen === "reported") return badge("plain", "Reported by the agent");
  return REAL_RESULTS[step.answered_by] && badge("plain", REAL_RESULTS[step.answered_by]);
}

function callStep(step) {
  const { tool, args, response, fault, committed, changes = [], drift } = step;
  const { error } = response;
  const wrote = changes.map((change) => badge("plain", [name(change.id), ` ${changeKind(change)}`]));
  return {
    tone: error || fault ? "warn" : "plain",
    body: [
      h("div.row",
        h("code", h("strong", name(tool))),
        originBadge(step),
        step.result_unseen && badge("warn", step.ran ? "Result unseen" : "Asked for, result unseen"),
        fault && badge("warn", `Injected fault: ${fault.replaceAll("_", " ")}`),
        error && !fault && badge("warn", error.kind === "denied" ? "Denied" : `Tool error: ${error.kind.replaceAll("_", " ")}`),
        wrote.length > 0 ? wrote : committed && badge("plain", "Write committed")),
      payload("Sent", args),
      !step.result_unseen && payload("Got", error ? error.message : response.result),
      drift !== undefined && payload("The recording got", drift),
    ],
  };
}

function messageStep(step) {
  const [sign, who, look] = {
    user: ["U", "User", "user"],
    reply: ["A", "Agent", ""],
    aside: ["A", "Agent, while it works", "aside"],
    history: step.role === "user" ? ["U", "User, before the trial", "aside"] : ["A", "Agent, before the trial", "aside"],
  }[step.type];
  return { sign, tone: "plain", body: [h("div.label", who), written(step.text ?? step.content, `bubble.${look}`)] };
}

function handoffStep(step) {
  const from = step.from !== undefined && [" from ", h("strong", name(step.from))];
  return { sign: "H", tone: "plain", body: [h("div.row", h("span", "Handoff", from, " to ", h("strong", name(step.to))), originBadge(step))] };
}

function approvalStep(step) {
  const answer = step.answer === "grant" ? badge("plain", "Granted") : badge("warn", "Rejected");
  const request = h("span", "Asked for approval to call ", h("code", h("strong", name(step.tool))));
  return { sign: "?", tone: "plain", body: [h("div.row", request, answer, originBadge(step)), payload("With", step.args)] };
}

function retrievalStep(step) {
  const context = ({ id, source, text }, index) => payload(`${index + 1}.`, source ?? id ? `[${source ?? id}] ${text}` : text);
  const heading = h("span", `Retrieved ${count(step.contexts.length, "context")}`);
  return { sign: "R", tone: "plain", body: [h("div.row", heading, originBadge(step)), step.contexts.map(context)] };
}

const STEP_VIEWS = { call: callStep, handoff: handoffStep, approval: approvalStep, retrieval: retrievalStep };

function timeline({ trace, violations }) {
  let calls = 0;
  const item = (step, index) => {
    const { tone, body, sign = ++calls } = (STEP_VIEWS[step.type] ?? messageStep)(step);
    const caused = violations.filter((found) => found.step === index);
    return h("li", h(`span.node.${caused.length > 0 ? "bad" : tone}`, { "aria-hidden": "true" }, sign), body, caused.map(violation));
  };
  return h("ol.timeline", trace.map(item));
}

/** Each record as it was before the first write to it, and after the last. */
function netChanges(trace) {
  const net = new Map();
  for (const change of trace.flatMap((step) => step.changes ?? [])) {
    const key = json([change.collection, change.id]);
    net.set(key, { ...(net.get(key) ?? change), after: change.after });
  }
  return [...net.values()].filter(({ before, after }) => json(before) !== json(after));
}

/** `[path, before, after]` for each of the innermost values that differ. */
function differences(before, after, path) {
  if (JSON.stringify(before) === JSON.stringify(after)) return [];
  const isOpen = (value) => Array.isArray(value) || value?.constructor === Object;
  if (!isOpen(before) || before.constructor !== after?.constructor) return [[path.join(".") || "value", before, after]];
  const [old, now] = [before, after].map((side) => new Map(Object.entries(side)));
  return [...new Set([...old.keys(), ...now.keys()])].flatMap((key) => differences(old.get(key), now.get(key), [...path, key]));
}

function stateDiff(trace) {
  const side = (tag, value) => (value === undefined ? h("span.soft", "none") : h(tag, h("code", name(JSON.stringify(value)))));
  const record = (change) => {
    const fields = differences(change.before ?? {}, change.after ?? {}, []);
    const field = ([path, before, after]) => [path, joined([change.before && side("del", before), change.after && side("ins", after)], " → ")];
    return h("div.stack.tight.change",
      h("div", badge("plain", sentence(changeKind(change))), " ", h("strong", name(change.id)), " in ", name(change.collection)),
      facts(fields.map(field)));
  };
  const changes = netChanges(trace);
  return [
    h("h3", "What changed in the world"),
    changes.length > 0 ? changes.map(record) : hint("No record changed."),
    trace.some((step) => step.changes_unseen) && hint("A real tool wrote outside the mocked world. What it changed was not seen."),
  ];
}

function judgement(answers) {
  const answer = ({ check, question, yes, reason }) =>
    h("div.callout.plain.stack.tight",
      h("div", h("strong", yes ? "Yes. " : "No. "), name(reason)),
      h("details.small", h("summary", `The question, for ${check}`), written(question)));
  return answers.length > 0 && [h("h3", "What the judge said"), answers.map(answer)];
}

function undecidedCheck({ check, critical, reason, questions = [] }) {
  return h("div.callout.warn.stack.tight",
    h("div", h("strong.toned", "UNDECIDED "), name(check), critical && " (could be critical)", ": ", reason),
    questions.map((question) => h("div.small", h("span.soft", "Asks: "), question)));
}

function trialView(trial) {
  const { violations, trace, usage, error, log, undecided = [] } = trial;
  const spent = [
    `Score ${trial.score.toFixed(2)}`,
    usage && count(usage.input_tokens + usage.output_tokens, "token"),
    trial.seconds > 0 && seconds(trial.seconds),
  ];
  const atSteps = violations.filter((found) => trace[found.step]);
  const steps = timeline(trial);
  // In a long conversation the step at fault is out of sight, so its violation is also told first.
  const signpost = ({ message, step }) =>
    h("div.callout.bad.small", message, " ",
      h("button.linklike", { onclick: () => steps.children[step].querySelector(".violation summary").focus() }, "Go to this step"));
  return [
    hint(joined(spent, " · ")),
    error && undecided.every(({ reason }) => reason !== error) && h("div.callout.warn", h("strong.toned", "Could not be decided: "), error),
    undecided.map(undecidedCheck),
    violations.filter((found) => !trace[found.step]).map(violation),
    trace.length > SHORT_TRACE && atSteps.map(signpost),
    steps,
    stateDiff(trace),
    judgement(Object.values(trial.answers ?? {})),
    log && h("details", h("summary", "What the agent printed"), h("pre.payload", { tabindex: 0 }, log)),
  ];
}
