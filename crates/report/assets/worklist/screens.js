// What the screens of a list share, and the screens that are about the whole list.
/* exported startWork -- each page calls this */

/**
 * @typedef {object} Choice
 * @property {string} action The words on its button.
 * @property {string} done What an item is called once it has this choice.
 * @property {string} key
 * @property {string} [reason] If it is set, the choice needs a note, and this asks for one.
 * @property {string} [confirm] The words on the button that makes the choice once it has its note.
 *
 * @typedef {object} Work What one page makes of the list.
 * @property {string} noun What an item is called.
 * @property {Choice} yes
 * @property {Choice} no
 * @property {string} open What an item is called while it is undecided.
 * @property {string} noteKey
 * @property {boolean} [canUndo] Whether an item can be made undecided again.
 * @property {() => any} heading
 * @property {() => any} notice What stands above an item.
 * @property {(card: any, at: number) => any} view
 * @property {(card: any) => string} question
 * @property {() => {tone: string, title: string, account: string, isSettled: boolean}} conclusion
 */

/** @type {Work} */
let work;
/** @type {Record<string, () => void>} What each key does on the screen that is shown. */
let keys = {};
let isBusy = false;
const alerts = h("div.alerts", { role: "alert" });
const waiting = h("div.waiting.soft.small", { role: "status" });

/** @param {boolean | null} yes */
const look = (yes) =>
  yes === null ? { tone: "plain", sign: "", word: work.open } : yes ? { tone: "good", sign: "✓", word: work.yes.done } : { tone: "bad", sign: "✕", word: work.no.done };

/** @param {boolean | null} yes */
function choiceBadge(yes) {
  const { tone, sign, word } = look(yes);
  return badge(tone, `${sign} ${word}`);
}

/**
 * A button that only leads elsewhere.
 * @param {string} label
 * @param {string} key
 * @param {(event: MouseEvent) => any} onclick
 */
const stepButton = (label, key, onclick, classes = "", disabled = false) =>
  h(`button.${classes}`, { onclick, disabled }, label, key && h("kbd", { "aria-hidden": "true" }, sentence(key)));

/**
 * A button that changes something. The second half of a double click was meant for the button before it.
 * @param {string} label
 * @param {string} key
 * @param {() => void} action
 */
const actionButton = (label, key, action, classes = "") =>
  stepButton(label, key, (/** @type {MouseEvent} */ event) => event.detail > 1 || action(), classes);

/**
 * @param {string} tone
 * @param {any[]} words
 */
function warn(tone, ...words) {
  fill(alerts, h(`div.callout.${tone}`, words));
  // On a phone the controls are at the end of the page, and may be out of sight.
  if (alerts.getBoundingClientRect().bottom > innerHeight) alerts.scrollIntoView({ block: "center" });
}

/**
 * @param {string} what The few words that say what did not happen.
 * @param {Error} cause
 */
function showFailure(what, cause) {
  if (cause instanceof Closed) showClosed(what, cause.message);
  else warn("bad", h("strong.toned", `${what} `), cause.message);
}

/**
 * Does one thing that needs the server. Until it ends, other keys and clicks do nothing, and the page says why.
 * @param {() => Promise<any>} step
 */
async function act(step, failure = "That did not work.") {
  if (isBusy) return;
  isBusy = true;
  fill(waiting, h("span", "Waiting for Callsheet…"));
  try {
    await step();
  } catch (cause) {
    showFailure(failure, cause);
  } finally {
    isBusy = false;
    fill(waiting);
  }
}

/**
 * @param {any} body
 * @param {any} controls
 * @param {any} [nav]
 */
function showScreen(body, controls, nav) {
  fill(alerts);
  showPage([progress && h("span.soft", work.heading()), h("nav", nav)], body, controls && [alerts, controls, waiting]);
}

/**
 * Shows the next undecided item, going round. With none left, the summary.
 * @param {number} from
 */
function goOn(from) {
  const next = [progress.choices.indexOf(null, from), progress.choices.indexOf(null)].find((at) => at >= 0);
  return next === undefined ? showSummary() : showItem(next);
}

/**
 * @param {string} label
 * @param {any} [more]
 */
function conclusion(label, more) {
  const { tone, title, account } = work.conclusion();
  return banner(tone, label, title, h("p", account), more);
}

async function finish() {
  const canClose = h("p", "You can close this page.");
  let ending;
  try {
    await ask("finish");
    ending = conclusion("Thank you", canClose);
  } catch (cause) {
    if (!(cause instanceof Closed)) throw cause;
    ending = banner("warn", "Finished", "Nothing was concluded", h("p", cause.message), canClose);
  }
  keys = {};
  showScreen(ending, null);
}

async function showSummary() {
  const { titles, entries, choices } = await ask("list");
  const unread = choices.indexOf(null);
  const open = (/** @type {number} */ at) => () => act(() => showItem(at));
  const row = (/** @type {number} */ at) =>
    h("li", h("button.entry.summed", { onclick: open(at) },
      h("span.soft", at + 1),
      h("span", h("div.clipped", { dir: "auto" }, titles[at]), entries[at].note && h("div.soft.small", "Note: ", name(entries[at].note))),
      h("span", choiceBadge(entries[at].yes))));
  const { isSettled } = work.conclusion();
  keys = { f: () => act(finish, "Not finished."), arrowleft: open(titles.length - 1) };
  if (unread >= 0) keys.c = open(unread);
  showScreen(
    [conclusion("Summary"), card("Your decisions", `Choose a ${work.noun} to read it again, or to change your mind.`,
      paged([...titles.keys()], 100, (/** @type {number[]} */ some) => h("ul.entries", some.map(row))))],
    h("div.row",
      actionButton(isSettled ? "Finish" : "Stop for now", "F", keys.f, isSettled ? "solid.good" : ""),
      unread >= 0 && stepButton("Continue reading", "C", keys.c, isSettled ? "" : "solid.good")));
}

/**
 * @param {string} what
 * @param {string} reason
 */
function showClosed(what, reason) {
  keys = {};
  document.querySelector("dialog")?.remove();
  showScreen(
    h("div", { role: "alert" }, banner("warn", what, "This cannot go on", h("p", reason))),
    h("div.row", actionButton("Finish", "", () => act(finish, "Not finished."), "solid.plain"), stepButton("Try again", "", () => act(begin))));
}

async function begin() {
  await ask("list");
  await goOn(0);
}

/** @param {KeyboardEvent} event */
function pressKey(event) {
  const key = event.key.toLowerCase();
  // What is typed in a note is never a command, and a key that is held down must not decide unread items.
  const isTyping = event.target instanceof HTMLTextAreaElement && key !== "escape";
  const isOthers = event.repeat || event.isComposing || event.ctrlKey || event.metaKey || event.altKey;
  if (isTyping || isOthers || document.querySelector("dialog") || !Object.hasOwn(keys, key)) return;
  event.preventDefault();
  keys[key]();
}

/** @param {Work} given */
function startWork(given) {
  work = given;
  addEventListener("keydown", pressKey);
  // A new link to the same port differs only after the `#`, which alone would not load the page again.
  addEventListener("hashchange", () => location.reload());
  act(() =>
    begin().catch((cause) => {
      if (cause instanceof Closed) throw cause;
      showScreen(banner("warn", document.title, "This page cannot be opened", h("p", cause.message)), null);
    }));
}
