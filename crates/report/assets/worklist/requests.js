// Talks to the server of a list of items, and saves one item's decision and note.

/** How long the server gets to answer. */
const PATIENCE_MS = 8000;
const HUNG = "Callsheet does not answer. Try again in a moment, or tell whoever sent you this link.";
const STOPPED = "Callsheet is no longer running. What was saved earlier is kept. To go on, it must be started again, which gives a new link.";

/** @typedef {{yes: boolean | null, note: string}} Entry */

/** The work cannot go on, for the reason in the message. */
class Closed extends Error {}

/** Someone else changed an item since this tab saw it. */
class Overtaken extends Error {
  /** @param {Entry} entry The item's entry as it is now. */
  constructor(entry) {
    super();
    this.entry = entry;
  }
}

/**
 * The whole list, as the server's last answer had it.
 * @type {{choices: (boolean | null)[], overview: any}}
 */
let progress;

/**
 * @param {string} action
 * @param {object} [details]
 */
async function ask(action, details) {
  const headers = { Authorization: `Bearer ${location.hash.slice(1)}`, "Content-Type": "application/json" };
  const body = JSON.stringify({ action, ...details });
  let response, text;
  try {
    response = await fetch("/work", { method: "POST", headers, body, signal: AbortSignal.timeout(PATIENCE_MS) });
    text = await response.text();
  } catch (cause) {
    throw new Error(cause instanceof TypeError ? STOPPED : HUNG);
  }
  if (response.status === 410) throw new Closed(text);
  if (!response.ok) throw new Error(text);
  progress = JSON.parse(text);
  return /** @type {any} */ (progress);
}

/** Saves one item, a request at a time. A note that the server does not have yet outlasts a reload. */
class EntrySaver {
  /**
   * @param {number} at
   * @param {Entry} entry
   */
  constructor(at, entry) {
    this.at = at;
    this.draftKey = `${progress.overview.key} ${at}`;
    /** The entry that the server confirmed last. */
    this.saved = entry;
    /** @type {Entry[]} Those that got no answer since, and may have been saved all the same. */
    this.unconfirmed = [];
    /** The note as it was sent. What comes back may be masked. */
    this.sentNote = entry.note;
    /** @type {Promise<void> | null} */
    this.underWay = null;
    /** @type {Entry} The note as it is typed, with the choice that it was typed under. */
    this.draft = JSON.parse(sessionStorage.getItem(this.draftKey)) ?? entry;
  }

  /** @param {string} note */
  type(note) {
    this.draft = { yes: this.saved.yes, note };
    sessionStorage.setItem(this.draftKey, JSON.stringify(this.draft));
  }

  dropDraft() {
    sessionStorage.removeItem(this.draftKey);
  }

  /** @param {boolean | null} [yes] With none, only a changed note is saved. */
  async save(yes) {
    // Each save that waits here fails with the one under way, so a hung server is waited for only once.
    while (this.underWay) await this.underWay;
    const note = this.draft.note.trim();
    if (yes !== undefined || note !== this.sentNote || this.unconfirmed.length > 0) {
      this.underWay = this.send({ yes: yes === undefined ? this.saved.yes : yes, note }).finally(() => (this.underWay = null));
      await this.underWay;
    }
    if (this.draft.note.trim() === this.sentNote) this.dropDraft();
  }

  /** @param {Entry} entry */
  async send(entry) {
    const seen = [this.saved, ...this.unconfirmed];
    this.unconfirmed.push(entry);
    const reply = await ask("save", { at: this.at, entry, seen });
    if (!reply.is_saved) throw new Overtaken(reply.entry);
    this.saved = reply.entry;
    this.unconfirmed = [];
    this.sentNote = entry.note;
  }
}
