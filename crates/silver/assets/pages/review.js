// Takes a reviewer through the cases. Every decision is saved by the server before the page moves on.

let review;
/** What each key does on the screen that is shown. */
let keys = {};
let isWaiting = false;

async function send(path, body) {
  const headers = { Authorization: `Bearer ${location.hash.slice(1)}`, "Content-Type": "application/json" };
  const response = await fetch(path, { headers, method: body ? "POST" : "GET", body: JSON.stringify(body) }).catch(() => {
    throw new Error("The review is no longer running. Earlier decisions are saved. Start `callsheet silver review` again to go on.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Posts, then goes on with `next`. A failure is shown in `alert`, and nothing moves. */
async function save(path, body, alert, next) {
  if (isWaiting) return;
  isWaiting = true;
  try {
    review.progress = await send(path, body);
    next();
  } catch (cause) {
    fill(alert, h("div.callout.bad", h("strong.toned", "Not saved. "), cause.message));
  } finally {
    isWaiting = false;
  }
}

const decisionLook = (decision) =>
  !decision ? ["plain", "", "Not read yet"] : decision.accepted ? ["good", "✓", "Accepted"] : ["bad", "✕", "Rejected"];

const button = (classes, label, key, onclick, disabled) =>
  h(`button.${classes}`, { onclick, disabled }, label, key && h("kbd", { "aria-hidden": "true" }, key));

const heading = (...more) => [h("span.soft", h("span.wide-only", "Review of "), name(review.feature), `, batch ${review.batch}`), h("nav", more)];

/** The next case that is not read yet, going round. With none left, the summary. */
function goOn(from) {
  const { decisions } = review.progress;
  const next = [decisions.indexOf(null, from), decisions.indexOf(null)].find((at) => at >= 0);
  if (next === undefined) showSummary();
  else showCard(next);
}

function progressMarks(current) {
  const mark = (decision, at) => {
    const [tone, sign, word] = decisionLook(decision);
    const label = `Case ${at + 1}: ${word.toLowerCase()}`;
    return h(`button.mark.${tone}`, { onclick: () => showCard(at), title: label, "aria-label": label, "aria-current": at === current, tabindex: -1 }, sign || at + 1);
  };
  return h("div.marks", review.progress.decisions.map(mark));
}

function notice() {
  const { accepted, rejected } = review.progress.outcome;
  if (rejected > 0) {
    return h("div.callout.warn", "A case was rejected, so this whole batch will not be used. You can finish now, or read on: the other cases will be searched for each fault that you name.");
  }
  return accepted === 0 && h("div.callout.plain",
    review.void > 0 && "The cases or their documents have changed, so the review starts afresh. ",
    `An AI wrote ${count(review.batch_size, "case")} to test an assistant with. Please check ${review.cards.length < review.batch_size ? `these ${review.cards.length}, picked at random` : "them"}. `,
    "One wrong case sends the whole batch back. Each decision is saved at once, and you can change it.");
}

function showCard(at) {
  const [card, decision] = [review.cards[at], review.progress.decisions[at]];
  const [alert, controls] = [h("div", { role: "alert" }), h("div.row.spread")];
  // A note that is typed and not yet sent outlasts a reload, or a look at another case.
  const draft = `${review.digest} ${card.case.id}`;
  const note = h("input.grows", { "aria-label": "Note", dir: "auto", enterkeyhint: "done", oninput: () => sessionStorage.setItem(draft, note.value) });
  note.value = sessionStorage.getItem(draft) ?? decision?.note ?? "";
  const decide = (accepted, next = () => goOn(at + 1)) =>
    save("/decision", { case: card.case.id, accepted, note: note.value.trim() }, alert, () => {
      sessionStorage.removeItem(draft);
      next();
    });
  // A decided case has no Accept still to come, so leaving it saves a changed note.
  const leaving = (go) => () => (decision && note.value.trim() !== decision.note ? decide(decision.accepted, go) : go());
  const move = (by) => leaving(() => (at + by === review.cards.length ? showSummary() : showCard(Math.max(0, at + by))));
  // The second half of a double click would land on the next case.
  const accept = (event) => event?.detail > 1 || decide(true);

  function offerChoice() {
    keys = { a: accept, r: askWhy, n: () => note.focus(), arrowleft: move(-1), arrowright: move(1), s: leaving(showSummary), enter: move(0), escape: () => note.blur() };
    note.placeholder = "Add a note, if you like (N)";
    fill(controls, note,
      h("div.row",
        button("solid.good", "✓ Accept", "A", accept), button("outlined.bad", "✕ Reject", "R", askWhy),
        button("", "Back", "←", move(-1), at === 0), button("", decision ? "Next" : "Skip", "→", move(1))));
  }
  // One stray key must not end a batch, and the reason is what improves the next one.
  function askWhy() {
    keys = { enter: () => decide(false), escape: offerChoice };
    note.placeholder = "What is wrong with it?";
    fill(controls, note, h("div.row", button("solid.bad", "Reject this case", "Enter", keys.enter), button("", "Cancel", "Esc", offerChoice)));
    note.focus();
  }
  offerChoice();
  const [tone, sign, word] = decisionLook(decision);
  showPage(heading(button("small", "Summary", "S", leaving(showSummary))),
    [
      h("div.row.spread", h("div.row", h("h1", `Case ${at + 1} of ${review.cards.length}`), decision && badge(tone, `${sign} ${word}`)), progressMarks(at)),
      notice(),
      cardView(card),
    ],
    [alert, h("strong", questionOn(card.case)), controls]);
}

function conclusion(question, ...more) {
  const { verdict, slice, accepted, rejected, bad_at_most } = review.progress.outcome;
  const [tone, title, account] = {
    accepted: ["good", "The batch is accepted", `You accepted all ${count(slice, "case")}.` +
      (bad_at_most > 0 ? ` They were picked at random, so it is very likely that under ${Math.floor(bad_at_most * 100) + 1}% of the whole batch is wrong.` : "")],
    killed: ["bad", "The batch will not be used", `You rejected ${count(rejected, "case")}. The others were written the same way, so they will be searched for the faults in your notes, and those that pass make a new batch.`],
    unfinished: ["plain", `${count(slice - accepted, "case")} still to read`, "Your decisions are saved, so you can stop and go on later."],
  }[verdict];
  return banner(tone, question, title, h("p", account), more);
}

function showSummary() {
  const alert = h("div", { role: "alert" });
  const { decisions } = review.progress;
  const unread = decisions.indexOf(null);
  const finish = () =>
    save("/finish", {}, alert, () => {
      keys = {};
      showPage(heading(), conclusion("Thank you", h("p", "You can close this page.")));
    });
  const row = (card, at) => {
    const [tone, sign, word] = decisionLook(decisions[at]);
    return h("li", h("button.entry.summed", { onclick: () => showCard(at) },
      h("span.soft", at + 1),
      h("span", h("div.clipped", { dir: "auto" }, card.case.turns[0]), decisions[at]?.note && h("div.soft.small", "Note: ", name(decisions[at].note))),
      h("span", badge(tone, `${sign} ${word}`))));
  };
  keys = { f: finish, arrowleft: () => showCard(review.cards.length - 1), c: () => unread >= 0 && showCard(unread) };
  const isDecided = review.progress.outcome.verdict !== "unfinished";
  showPage(heading(),
    [conclusion("Summary"), card("Your decisions", "Choose a case to read it again, or to change your mind.", h("ul.entries", review.cards.map(row)))],
    [alert, h("div.row",
      button(isDecided ? "solid.good" : "", isDecided ? "Finish" : "Stop for now", "F", finish),
      unread >= 0 && button(isDecided ? "" : "solid.good", "Continue reading", "C", keys.c))]);
}

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const isTyping = event.target instanceof HTMLInputElement;
  // Enter belongs to whichever button has the focus, and a key that is held down must not accept unread cases.
  const isOurs = key === "escape" || (key === "enter") === isTyping;
  if (!isOurs || !Object.hasOwn(keys, key) || event.repeat || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  keys[key]();
});

// A new link to the same port differs only after the `#`, which alone would not load the page again.
addEventListener("hashchange", () => location.reload());

send("/review").then(
  (whole) => {
    review = whole;
    goOn(0);
  },
  (cause) => showPage(null, banner("warn", "Review", "This page cannot be opened", h("p", cause.message))));
