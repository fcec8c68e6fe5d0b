// Shows the view that the address names.

function route() {
  const state = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const isOverview = !state.case && state.view !== "cases";
  const tab = (label, href, isCurrent) => h("a", { href, "aria-current": isCurrent && "page" }, label);
  const heading = [
    h("span.soft", name(data.suite), h("span.wide-only", " · ", name(data.run.agent), ` · ${when(data.run.started)}`)),
    h("nav", tab("Overview", "#", isOverview), tab("Cases", link({ view: "cases" }), !isOverview)),
  ];
  showPage(heading, isOverview ? [opening(), runHistory(), figures()] : state.case ? caseView(state) : casesView(state));
}

addEventListener("hashchange", route);
route();
