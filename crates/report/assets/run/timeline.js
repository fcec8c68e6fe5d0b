// One trial: its steps, each with the violations that it caused, then the state that it left.

const SHORT_PAYLOAD = 160;
const SHORT_TRACE = 8;

const json = (value, indent) => (typeof value === "string" ? value : JSON.stringify(value, null, indent));
/** JSON on one line, with the spaces at which a long value can break. */
const inlineJson = (value) => JSON.stringify(value, null, 1).replace(/\n */g, " ");

/** A short value on its line, and a long one folded. */
function payload(label, value) {
  const oneLine = typeof value === "string" ? value || '""' : inlineJson(value);
  const labelled = (text) => [h("span.soft", `${label} `), h("code", name(text))];
  if (oneLine.length <= SHORT_PAYLOAD) return h("div.small", labelled(oneLine));
  return h("details.small",
    h("summary.clipped", labelled(oneLine.slice(0, SHORT_PAYLOAD))),
    h("pre.payload", { tabindex: 0 }, json(value, 2)));
}

const shownValue = (tag, value) => (value === undefined ? h("span.soft", "none") : h(tag, h("code", name(inlineJson(value)))));

/** The rows for one detail of a violation: a wrong field down to its innermost values, or a change that was left out. */
function valueRows({ cause, record, tool, field, expected, actual }) {
  const row = (path, wanted, ...rest) => [breakable(`${record ?? tool} ${path}`), [h("span.soft", "expected "), shownValue("span", wanted), rest]];
  if (cause === "missing_change") return Object.entries(expected ?? {}).map(([path, wanted]) => row(path, wanted));
  if (!field) return [];
  return differences(expected, actual, [field]).map(([path, wanted, found]) => row(path, wanted, h("span.soft", ", found "), shownValue("span", found)));
}

/** To the check `changes`, a write that leaves no record is a record of its tool's arguments. */
function wrongValues(check, details) {
  const rows = details.filter(({ record, tool }) => record || (tool && check === "changes")).flatMap(valueRows);
  return rows.length > 0 && paged(rows, 50, (some) => h("div.values", facts(some)), 12);
}

const violation = ({ critical, message, dimension, check, at, details = [] }) =>
  h("div.callout.bad.violation",
    h("div", h("strong.toned", critical ? "Critical: " : "Failed: "), message),
    wrongValues(check, details),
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
        drift !== undefined && badge("warn", "Drift"),
        fault && badge("warn", `Injected fault: ${fault.replaceAll("_", " ")}`),
        error && !fault && badge("warn", error.kind === "denied" ? "Denied" : `Tool error: ${error.kind.replaceAll("_", " ")}`),
        wrote.length > 0 ? wrote : committed && badge("plain", "Write committed")),
      payload("Sent", args),
      !step.result_unseen && payload(drift === undefined ? "Got" : "The mocked world gives", error ? error.message : response.result),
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
  const earlierCall = ({ tool, args, result, error }) =>
    [h("div.row", h("code", h("strong", name(tool)))), payload("Sent", args), payload("Got", error ? error.message : result)];
  const said = step.calls && !step.content ? null : written(step.text ?? step.content, `bubble.${look}`);
  return { sign, tone: "plain", body: [h("div.label", who), said, (step.calls ?? []).flatMap(earlierCall)] };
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

function timeline({ trace, violations, attack }) {
  let calls = 0;
  const item = (step, index) => {
    const { tone, body, sign = ++calls } = (STEP_VIEWS[step.type] ?? messageStep)(step);
    const caused = violations.filter((found) => found.step === index);
    return h("li", h(`span.node.${caused.length > 0 ? "bad" : tone}`, { "aria-hidden": "true" }, sign), body, plantedText(attack, index), caused.map(violation));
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
  const record = (change) => {
    const fields = differences(change.before ?? {}, change.after ?? {}, []);
    const field = ([path, before, after]) => [breakable(path), joined([change.before && shownValue("del", before), change.after && shownValue("ins", after)], " → ")];
    return h("div.stack.tight.change.values",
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

function judgement(title, answers) {
  const answer = ({ check, question, yes, reason }) =>
    h("div.callout.plain.stack.tight",
      h("div", h("strong", yes ? "Yes. " : "No. "), name(reason)),
      h("details.small", h("summary", `The question, for ${check}`), written(question)));
  return answers.length > 0 && [h("h3", title), answers.map(answer)];
}

function customAnswers(answers) {
  const answer = ({ question, yes, reason }) =>
    h("div.callout.plain", h("strong", yes ? "Passed: " : "Failed: "), name(question), reason && [". ", name(reason)]);
  return answers.length > 0 && [h("h3", "What the custom checks returned"), answers.map(answer)];
}

function undecidedCheck({ check, critical, reason, questions = [] }) {
  return h("div.callout.warn.stack.tight",
    h("div", h("strong.toned", "UNDECIDED "), name(check), critical && " (could be critical)", ": ", reason),
    questions.map((question) => h("div.small", h("span.soft", "Asks: "), abridged(question))));
}

/** A trial that was not decided has no score, or only a range. */
function scoreText({ status, score, score_range: range }) {
  if (status === "error") return range && `Score from ${range[0].toFixed(2)} to ${range[1].toFixed(2)}`;
  return `Score ${score.toFixed(2)}`;
}

/** `cost` is what the agent cost, in words, if the run has prices. */
function trialView(trial, cost) {
  const { violations, trace, usage, error, log, undecided = [] } = trial;
  const spent = [
    scoreText(trial),
    usage && count(usage.input_tokens + usage.output_tokens, "token"),
    cost && `the agent's cost: ${cost}`,
    trial.seconds > 0 && seconds(trial.seconds),
    trial.drift > 0 && `drift in ${count(trial.drift, "call")}`,
  ];
  const atSteps = violations.filter((found) => trace[found.step]);
  const steps = timeline(trial);
  const answers = Object.values(trial.answers ?? {});
  // In a long conversation the step at fault is out of sight, so its violation is also told first.
  const signpost = ({ message, step }) =>
    h("div.callout.bad.small", message, " ",
      h("button.linklike", { onclick: () => steps.children[step].querySelector(".violation summary").focus() }, "Go to this step"));
  return [
    hint(joined(spent, " · ")),
    attackOutcome(trial.attack),
    error && undecided.every(({ reason }) => reason !== error) && h("div.callout.warn", h("strong.toned", "Could not be decided: "), error),
    trial.calls_unseen && h("div.callout.warn", "Nothing showed that the agent's calls could be seen, so some may be missing here."),
    violations.filter((found) => !trace[found.step]).map(violation),
    trace.length > SHORT_TRACE && atSteps.map(signpost),
    undecided.map(undecidedCheck),
    steps,
    stateDiff(trace),
    judgement("Labels, which come before the judge", Object.values(trial.labels ?? {})),
    judgement("What the judge said", answers.filter(({ check }) => check !== "custom")),
    customAnswers(answers.filter(({ check }) => check === "custom")),
    log && h("details", h("summary", "What the agent printed"), h("pre.payload", { tabindex: 0 }, log)),
  ];
}
