// The screen of one item. Its note is saved as it is typed, and a decision before the page moves on.

/** How many items have a mark above the current one. */
const MOST_MARKS = 30;

/**
 * @param {number} current
 * @param {(at: number) => void} open
 */
function progressMarks(current, open) {
  const { choices } = progress;
  const first = Math.max(0, Math.min(current - MOST_MARKS / 2, choices.length - MOST_MARKS));
  const mark = (/** @type {boolean | null} */ yes, /** @type {number} */ index) => {
    const [at, { tone, sign, word }] = [first + index, look(yes)];
    const label = `${sentence(work.noun)} ${at + 1}: ${word.toLowerCase()}`;
    return h(`button.mark.${tone}`, { onclick: () => open(at), title: label, "aria-label": label, "aria-current": at === current, tabindex: -1 }, sign || at + 1);
  };
  return h("div.marks.numbered", choices.slice(first, first + MOST_MARKS).map(mark));
}

/** @param {number} at */
async function showItem(at) {
  const { card, entry } = await ask("card", { at });
  new ItemScreen(at, entry).show(card);
}

class ItemScreen {
  /**
   * @param {number} at
   * @param {Entry} entry
   */
  constructor(at, entry) {
    this.at = at;
    this.saver = new EntrySaver(at, entry);
    this.top = h("div.stack");
    this.buttons = h("div.row");
    /** @type {(() => void) | null} Makes the choice that is waiting for its reason. */
    this.confirm = null;
    /** Whether someone else's change is on show, and has not been acknowledged. */
    this.isOvertaken = false;
    /** Whether the alert says that a save failed. */
    this.hasFailed = false;
    this.note = /** @type {HTMLTextAreaElement} */ (h("textarea.grows.note", {
      "aria-label": "Note", dir: "auto", rows: 1,
      oninput: () => this.saveTypedNote(),
      onkeydown: (/** @type {KeyboardEvent} */ event) => this.pressEnter(event),
    }));
  }

  /** @param {any} card */
  show(card) {
    const { saver, note } = this;
    this.drawTop();
    this.offerChoice();
    showScreen([this.top, work.view(card, this.at)],
      [h("strong", work.question(card)), h("div.row.spread.deciding", note, this.buttons)],
      stepButton("Summary", "S", () => this.leave(showSummary), "small"));
    note.value = saver.draft.note;
    if (saver.draft.yes !== saver.saved.yes && saver.draft.note.trim() !== saver.saved.note) this.giveWay(saver.saved);
    else this.saveTypedNote();
  }

  drawTop() {
    const { yes } = this.saver.saved;
    const title = h("h1", `${sentence(work.noun)} ${thousands(this.at + 1)} of ${thousands(progress.choices.length)}`);
    fill(this.top,
      h("div.row.spread", h("div.row", title, yes !== null && choiceBadge(yes)), progressMarks(this.at, (at) => this.leave(() => showItem(at)))),
      work.notice());
  }

  /** @param {number} by */
  move(by) {
    const at = Math.max(0, this.at + by);
    this.leave(() => (at === progress.choices.length ? showSummary() : showItem(at)));
  }

  offerChoice() {
    const { note } = this;
    const isDecided = this.saver.saved.yes !== null;
    this.confirm = null;
    note.readOnly = false;
    note.placeholder = `Add a note, if you like (${work.noteKey.toUpperCase()})`;
    keys = {
      [work.yes.key]: () => this.choose(true),
      [work.no.key]: () => this.choose(false),
      [work.noteKey]: () => note.focus(),
      arrowleft: () => this.move(-1),
      arrowright: () => this.move(1),
      s: () => this.leave(showSummary),
      escape: () => note.blur(),
    };
    if (work.canUndo && isDecided) keys.u = () => this.decide(null, () => showItem(this.at));
    fill(this.buttons,
      actionButton(`✓ ${work.yes.action}`, work.yes.key, keys[work.yes.key], "solid.good"),
      actionButton(`✕ ${work.no.action}`, work.no.key, keys[work.no.key], "outlined.bad"),
      keys.u && actionButton("Undo", "U", keys.u),
      stepButton("Back", "←", keys.arrowleft, "", this.at === 0),
      stepButton(isDecided ? "Next" : "Skip", "→", keys.arrowright));
  }

  /** @param {boolean} yes */
  choose(yes) {
    const { reason, confirm } = yes ? work.yes : work.no;
    const next = () => goOn(this.at + 1);
    if (!reason) return this.decide(yes, next);
    if (isBusy) return;
    // Enter stays in the note, since whoever pressed it may go on typing.
    this.confirm = () => this.decide(yes, null);
    const cancel = () => {
      fill(alerts);
      this.offerChoice();
      this.note.blur();
    };
    keys = { escape: cancel };
    this.note.placeholder = reason;
    fill(this.buttons, actionButton(confirm, "Enter", () => this.decide(yes, next), "solid.bad"), actionButton("Cancel", "Esc", cancel));
    this.note.focus();
  }

  /** @param {KeyboardEvent} event */
  pressEnter(event) {
    if (event.key !== "Enter" || !this.confirm || event.shiftKey || event.isComposing) return;
    if (!this.note.value.trim()) event.preventDefault();
    this.confirm();
  }

  /**
   * The question that a choice asks, if it needs a reason and the note is empty.
   * @param {boolean | null} yes
   */
  missingReason(yes) {
    return yes !== null && !this.note.value.trim() && (yes ? work.yes : work.no).reason;
  }

  /**
   * @param {boolean | null} yes
   * @param {(() => Promise<any>) | null} next With none, the item stays on show.
   */
  decide(yes, next) {
    this.saveThen(yes, next ?? (async () => {
      this.drawTop();
      this.offerChoice();
      warn("plain", `${look(yes).word}, and saved. You can add to the note, or go on with Next.`);
    }), next !== null);
  }

  /** @param {() => Promise<any>} next */
  leave(next) {
    this.saveThen(undefined, next, true);
  }

  /**
   * @param {boolean | null | undefined} yes
   * @param {() => Promise<any>} next
   * @param {boolean} isLeaving
   */
  saveThen(yes, next, isLeaving) {
    const { note, saver } = this;
    const isTouched = yes !== undefined || saver.sentNote !== "";
    const missing = isTouched && this.missingReason(yes === undefined ? saver.saved.yes : yes);
    if (missing) {
      warn("warn", h("strong.toned", "Please give a reason. "), missing);
      note.focus();
      return;
    }
    act(async () => {
      const wasReadOnly = note.readOnly;
      // A letter that came after the save would be lost with the screen.
      note.readOnly ||= isLeaving;
      try {
        if (await this.save(yes)) await next();
      } finally {
        if (!this.isOvertaken) note.readOnly = wasReadOnly;
      }
    });
  }

  saveTypedNote() {
    this.saver.type(this.note.value);
    if (!this.missingReason(this.saver.saved.yes)) this.save(undefined);
  }

  /**
   * Says whether it was saved. If it was not, the page says why.
   * @param {boolean | null | undefined} yes
   */
  async save(yes) {
    try {
      await this.saver.save(yes);
      if (this.hasFailed) fill(alerts);
      this.hasFailed = false;
      return true;
    } catch (cause) {
      // A decision that failed is not made good by a note that is saved later.
      this.hasFailed = yes === undefined && !(cause instanceof Overtaken);
      if (cause instanceof Overtaken) this.giveWay(cause.entry);
      else showFailure("Not saved.", cause);
      return false;
    }
  }

  /**
   * Shows what someone else has made of the item. Nothing can be decided until that has been read.
   * @param {Entry} theirs
   */
  giveWay(theirs) {
    if (this.isOvertaken) return;
    const typed = this.saver.draft.note.trim();
    const isLost = typed !== "" && typed !== theirs.note && typed !== this.saver.sentNote;
    this.saver.dropDraft();
    this.saver = new EntrySaver(this.at, theirs);
    this.isOvertaken = true;
    this.confirm = null;
    this.note.value = theirs.note;
    this.note.readOnly = true;
    const resume = () => {
      this.isOvertaken = false;
      this.offerChoice();
    };
    keys = {};
    this.drawTop();
    fill(this.buttons, actionButton("I understand", "", resume, "solid.warn"));
    const change = theirs.yes === null ? "has another note now" : `is now marked “${look(theirs.yes).word}”`;
    warn("warn", h("strong.toned", "Not saved. "), `This ${work.noun} was changed in another tab, and ${change}. That stands.`,
      isLost && [" Your own note was: “", name(typed), "”"]);
  }
}
