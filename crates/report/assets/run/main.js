// Shows the view that the address names. Going back gives a view as it was left.

const MOST_KEPT_VIEWS = 20;

/** The views that were left, by their address, each with its elements, its scroll position and its focus. */
const keptViews = new Map();
let lastFocused = null;

const stateAt = (address) => Object.fromEntries(new URLSearchParams(new URL(address).hash.slice(1)));
const viewKey = (address) => link(Object.fromEntries(Object.entries(stateAt(address)).sort()));

function draw(state) {
  const isOverview = !state.case && state.view !== "cases";
  const tab = (label, view, isCurrent) => h("a", { href: link({ view }), "aria-current": isCurrent && "page" }, label);
  const heading = [
    h("span.soft", name(data.suite), h("span.wide-only", " · ", name(data.run.agent), ` · ${when(data.run.started)}`)),
    h("nav", tab("Overview", "overview", isOverview), tab("Cases", "cases", !isOverview)),
  ];
  showPage(heading, isOverview ? [opening(), runHistory(), figures()] : state.case ? caseView(state) : casesView(state));
}

/** @param {HashChangeEvent} change */
function route({ oldURL, newURL }) {
  const page = document.getElementById("page");
  const left = { elements: [...page.children], top: scrollY, focused: lastFocused };
  keptViews.delete(viewKey(oldURL));
  keptViews.set(viewKey(oldURL), left);
  if (keptViews.size > MOST_KEPT_VIEWS) keptViews.delete(keptViews.keys().next().value);

  // Only an entry of the browser's history that has been shown before has a state.
  const isReturn = history.state !== null || left.focused?.rel === "up";
  const kept = isReturn && keptViews.get(viewKey(newURL));
  history.replaceState("shown", "");
  if (kept) {
    // A view's address changes as it is searched, so it is kept again under the one at which it is left.
    keptViews.delete(viewKey(newURL));
    page.replaceChildren(...kept.elements);
    kept.focused?.focus({ preventScroll: true });
    scrollTo(0, kept.top);
    return;
  }
  const state = stateAt(newURL);
  draw(state);
  if (state.case && state.case === stateAt(oldURL).case) {
    // Another trial of the same case was picked, so the reader stays at the control that picked it.
    const controls = [...page.querySelectorAll("a")].filter((control) => control.dataset.control);
    controls.find((control) => control.dataset.control === left.focused?.dataset.control)?.focus({ preventScroll: true });
    scrollTo(0, left.top);
  }
}

history.scrollRestoration = "manual";
history.replaceState("shown", "");
addEventListener("focusin", (event) => (lastFocused = event.target));
addEventListener("hashchange", route);
draw(stateAt(location.href));
