// Takes a reviewer through the cases.

function reviewNotice() {
  const { outcome: { accepted, rejected, slice }, batch_size } = progress.overview;
  if (rejected > 0) {
    return h("div.callout.warn", "A case was rejected, so this whole batch will not be used. You can finish now, or read on: the other cases will be searched for each fault that you name.");
  }
  return accepted === 0 && h("div.callout.plain",
    progress.overview.void > 0 && "The cases or their documents have changed, so the review starts afresh. ",
    `An AI wrote ${count(batch_size, "case")} to test an assistant with. Please check ${slice < batch_size ? `these ${slice}, picked at random` : "each"}. `,
    "One wrong case sends the whole batch back. Each decision is saved at once, and you can change it.");
}

function reviewConclusion() {
  const { verdict, slice, accepted, rejected, bad_at_most } = progress.overview.outcome;
  const [tone, title, account] = {
    accepted: ["good", "The batch is accepted", `You accepted all ${count(slice, "case")}.` +
      (bad_at_most > 0 ? ` They were picked at random, so it is very likely that under ${Math.floor(bad_at_most * 100) + 1}% of the whole batch is wrong.` : "")],
    killed: ["bad", "The batch will not be used", `${count(rejected, "case")} ${rejected === 1 ? "was" : "were"} rejected. The others were written the same way, so they will be searched for the faults in the notes, and those that pass make a new batch.`],
    unfinished: ["plain", `${count(slice - accepted, "case")} still to read`, "Your decisions are saved, so you can stop and go on later."],
  }[verdict];
  return { tone, title, account, isSettled: verdict !== "unfinished" };
}

startWork({
  noun: "case",
  yes: { action: "Accept", done: "Accepted", key: "a" },
  // One stray key must not end a batch, and the reason is what improves the next one.
  no: { action: "Reject", done: "Rejected", key: "r", reason: "What is wrong with it?", confirm: "Reject this case" },
  open: "Not read yet",
  noteKey: "n",
  heading: () => [h("span.wide-only", "Review of "), name(progress.overview.feature), `, batch ${progress.overview.batch}`],
  notice: reviewNotice,
  view: cardView,
  question: (card) => questionOn(card.case),
  conclusion: reviewConclusion,
});
