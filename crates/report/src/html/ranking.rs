//! A ranking's page. The scripts in `assets/rank` read the constant `data` that is made here.

use callsheet_runs::rank::{GridRow, Ranking};
use serde_json::json;

use super::page::Page;
use crate::views::ranking::{
    agent_rows, beaten, cell_text, critical_failures, finding, headline, notes, reasons, unranked,
};

const SCRIPT: &str = concat!(
    include_str!("../../assets/rank/chart.js"),
    include_str!("../../assets/rank/main.js"),
);
const STYLE: &str = include_str!("../../assets/rank/rank.css");

/// What stands between the suite's name and the answer in the page's title.
const QUESTION: &str = ": which agent? ";

/// A ranking as one page.
pub fn ranking_page(ranking: &Ranking) -> String {
    let (headline, reasons) = (headline(ranking), reasons(ranking));
    let cell_texts = |row: &GridRow| row.cells.iter().map(cell_text).collect::<Vec<_>>();
    let data = json!({
        "ranking": ranking,
        "headline": headline,
        "reasons": reasons,
        "rows": agent_rows(ranking),
        "findings": ranking.differences.iter().map(finding).collect::<Vec<_>>(),
        "cell_texts": ranking.grid.iter().map(cell_texts).collect::<Vec<_>>(),
        "critical": critical_failures(ranking),
        "beaten": beaten(ranking),
        "unranked": unranked(ranking),
        "notes": notes(ranking),
    });
    let page = Page {
        title: &format!("{}{QUESTION}{headline}", ranking.suite),
        gist: &reasons.join(" "),
        script: SCRIPT,
        data: &data.to_string(),
    };
    format!("{}<style>{STYLE}</style>\n", page.html())
}

/// Whether this is such a page, which a new one may replace.
pub fn is_ranking_page(text: &str) -> bool {
    Page::is_titled(text, QUESTION)
}
