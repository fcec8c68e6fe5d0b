// What every page is built from. A string always becomes a text node, never markup.
/* exported data, svg, written, breakable, abridged, spaced, joined, points, tile, table, paged -- not every page uses these */

const data = JSON.parse(document.getElementById("data").textContent);

/** Spells out the characters that would be unseen, or would reorder the text around them. */
function visible(text) {
  // eslint-disable-next-line no-control-regex -- control characters are what this looks for
  const hidden = /[\0-\x08\x0B-\x1F\x7F-\x9F\u202A-\u202E\u2066-\u2069]/g;
  const code = (c) => `⟨U+${c.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}⟩`;
  return text.replaceAll("\r\n", "\n").replace(hidden, code);
}

/** Replaces an element's children. Lists are flattened, and null, undefined and false are left out. */
function fill(element, ...children) {
  const nodes = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false) nodes.append(child instanceof Node ? child : visible(String(child)));
  }
  element.replaceChildren(nodes);
  return element;
}

function dressed(element, classes, children) {
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  element.classList.add(...classes.filter(Boolean));
  return fill(element, children);
}

/** `h("a.button", {href}, "Next")`. The attributes are optional. */
function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  return dressed(document.createElement(tag), classes, children);
}

function svg(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  return dressed(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, children);
}

/** A name inside a sentence of ours, which keeps its own direction. */
const name = (text) => h("bdi", text);
/** What a user, a model or a document said, with its lines and its own direction. */
const written = (text, classes = "") => h(`div.written.${classes}`, { dir: "auto" }, text);
/** An id or a path, which breaks between its parts if it needs more than one line. */
const breakable = (text) => name(text.split(/(?<=[._])/).map((part, at) => [at > 0 && h("wbr"), part]));

/**
 * The start of a long text, with a button that shows the rest.
 * @param {string} text
 */
function abridged(text, most = 180) {
  if (text.length <= most * 1.25) return text;
  const onclick = () => fill(box, text).focus({ preventScroll: true });
  const end = text.lastIndexOf(" ", most);
  const box = h("span", { tabindex: -1 }, text.slice(0, end > 0 ? end : most), " … ", h("button.linklike", { onclick }, "Show all"));
  return box;
}

const thousands = (number) => Math.round(number).toLocaleString("en");
const count = (number, noun) => `${thousands(number)} ${noun}${number === 1 ? "" : "s"}`;
const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const spaced = (key) => sentence(key.replaceAll("_", " "));
const joined = (items, separator) => items.filter(Boolean).map((item, at) => [at > 0 && separator, item]);

/** Never 100% or 0% by rounding, since both are read as "all" and "none". */
function percent(rate) {
  const isWhole = rate < 1e-9 || rate > 1 - 1e-9;
  return `${(isWhole ? Math.abs(rate) * 100 : Math.min(99.9, Math.max(0.1, rate * 100))).toFixed(1)}%`;
}

const points = (change) =>
  Math.abs(change) < 1e-9 ? "0.0" : (change > 0 ? "+" : "−") + Math.abs(change * 100).toFixed(1);

const SIGNS = { good: "✓", bad: "✕", warn: "?", plain: "…" };

const badge = (tone, text) => h(`span.badge.${tone}`, text);
const hint = (...text) => h("p.soft.small", text);
const card = (title, note, ...body) =>
  h("section.card", h("div", h("h2", title), note && hint(note)), body);

/** The page's answer, in its first lines. */
const banner = (tone, question, answer, ...body) =>
  h(`section.banner.${tone}`,
    h("div.sign", { "aria-hidden": "true" }, SIGNS[tone]),
    h("div.stack.tight", h("div", h("div.label", question), h("h1", answer)), body));

/** @param {{label: any, value: any, note: any, tone?: string, href?: string}} parts */
const tile = ({ label, value, note, tone = "plain", href }) =>
  h(`${href ? "a" : "div"}.card.tile.${tone}`, { href }, h("span.label", label), h("strong", value), h("span.soft.small", note));

/** Pairs of a label and a value. Those with no value are left out. */
const facts = (pairs) =>
  h("dl.facts", pairs.filter(([, value]) => value).map(([label, value]) => [h("dt", label), h("dd", name(value))]));

/** Each column is `[title, classes, cell]`, where `cell` takes a row. The first names its row. */
function table(classes, columns, rows) {
  const shown = columns.filter(Boolean);
  const cells = (row) =>
    shown.map(([, kind, cell], at) => h(`${at ? "td" : "th"}.${kind}`, { scope: !at && "row" }, cell(row)));
  return h("div.scrolls", h(`table.${classes}`,
    h("thead", h("tr", shown.map(([title, kind]) => h(`th.${kind}`, { scope: "col" }, title)))),
    h("tbody", rows.map((row) => h("tr", cells(row))))));
}

/** Draws a long list a part at a time, so that its length costs nothing until it is read. */
function paged(items, size, draw, shown = size) {
  const box = h("div.stack");
  const show = (most) => {
    const rest = items.length - most;
    const onclick = () => {
      show(most + size);
      (box.querySelector(":scope > div > .more") ?? box).focus({ preventScroll: true });
    };
    const more = rest > 0 && h("div", h("button.more.small", { onclick }, `Show more (${thousands(rest)} left)`));
    return fill(box, draw(items.slice(0, most)), more);
  };
  box.tabIndex = -1;
  return show(shown);
}

/** Replaces the page, and moves the keyboard to its start. */
function showPage(heading, body, footer) {
  const main = h("main", { tabindex: -1 }, body);
  const top = h("header", h("div", h("strong", "Callsheet"), heading));
  fill(document.getElementById("page"), top, main, footer && h("footer", h("div.stack.tight", footer)));
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
}
