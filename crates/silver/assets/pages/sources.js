// Where an answer comes from: each claim with its quotes, the passages around them, and the whole documents.

/** @param {string[]} pieces Every other is a key fact. */
const withMarks = (pieces) => pieces.map((piece, at) => (at % 2 ? h("mark", piece) : piece));

/** @param {any} block A heading, a paragraph, some code or a table. */
function blockView({ kind, pieces, is_quoted, rows }) {
  if (kind === "table") {
    const row = (/** @type {any} */ { cells, is_quoted }, /** @type {string} */ tag) =>
      h(`tr.${is_quoted ? "quoted" : ""}`, cells.map((/** @type {string[]} */ cell) => h(tag, { dir: "auto" }, withMarks(cell))));
    const [header, ...body] = rows;
    return h("div.scrolls", { tabindex: 0 }, h("table", h("thead", row(header, "th")), h("tbody", body.map((/** @type {any} */ one) => row(one, "td")))));
  }
  const quoted = is_quoted ? "quoted" : "";
  return kind === "code" ? h(`pre.payload.${quoted}`, withMarks(pieces)) : written(withMarks(pieces), `${kind}.${quoted}`);
}

/**
 * Lays a whole document over the page, at the first place that the case quotes.
 * @param {number} at
 * @param {string} path
 */
async function openDocument(at, path) {
  const reply = await ask("document", { at, name: path });
  const dialog = /** @type {HTMLDialogElement} */ (h("dialog", { "aria-label": path, onclose: () => dialog.remove() },
    h("div.row.spread", h("h2", name(path)), stepButton("Close", "Esc", () => dialog.close(), "small")),
    h("div.stack.passage", reply.document.map(blockView))));
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector(".quoted")?.scrollIntoView({ block: "center" });
}

/**
 * @param {any} card
 * @param {number} at
 * @param {string} title
 */
function sources({ case: { grounded_in }, claims, evidence }, at, title) {
  const link = (/** @type {string} */ path) =>
    h("button.linklike", { onclick: () => act(() => openDocument(at, path), "The document cannot be opened."), title: "Open the whole document" }, name(path));
  const quote = (/** @type {any} */ { document, text }) => h("div.passage", written(text), hint("From ", link(document)));
  const claim = (/** @type {any} */ { text, quotes }) => h("li", h("div.stack.tight", h("strong", name(text)), quotes.map(quote)));
  const passage = (/** @type {any} */ { document, blocks }) => h("div.stack.tight.passage.excerpt", blocks.map(blockView), hint("From ", link(document)));
  const unshown = grounded_in.filter((/** @type {string} */ path) => evidence.every((/** @type {any} */ { document }) => document !== path));
  return h("section.card",
    claims.length > 0 && [h("h3", "Each claim in the answer, and the words that an AI found for it"), h("ol.claims", claims.map(claim))],
    h("h3", title),
    evidence.length > 0 ? evidence.map(passage) : hint("Nothing in them is close."),
    unshown.length > 0 && hint("It also cites ", joined(unshown.map(link), ", ")));
}
