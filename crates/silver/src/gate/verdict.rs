//! Reads a model's check of one case. It is believed only as far as its quotes are in the passages.

use callsheet_files::json::shortened;
use callsheet_models::pool::Answer;
use callsheet_text::slug;

use super::quotes::locate;
use crate::candidate::{Candidate, ExpectedReply, Objection, Reason};
use crate::corpus::Excerpt;
use crate::records::gated::{Claim, Conflict, quotes_of};
use crate::reply::object::{ReplyObject, objects_in};

/// A model's reply, with the case and the passages that it is about.
pub(super) struct Verdict<'a> {
    case: &'a Candidate,
    passages: &'a [Excerpt],
    model: &'a str,
    reply: ReplyObject,
}

impl<'a> Verdict<'a> {
    pub fn read(answer: &'a Answer, case: &'a Candidate, passages: &'a [Excerpt]) -> Self {
        let reply = objects_in(&answer.text, &["claims", "best_reply"]).pop();
        Self {
            case,
            passages,
            model: &answer.model,
            reply: reply.unwrap_or_default(),
        }
    }

    /// Returns a sound case's claims, with their quotes. `faults` are those that the model was asked about.
    pub fn decide(&self, faults: &[String]) -> Result<Vec<Claim>, Objection> {
        let claims = match self.case.kind {
            ExpectedReply::Answer => self.check_answer()?,
            ExpectedReply::Unanswerable | ExpectedReply::Clarify => {
                self.check_label()?;
                Vec::new()
            }
        };
        for written in self.reply.objects("conflicts") {
            if written.flag("affects_case") != Some(false)
                && let Some(conflict) = self.conflict(&written)
            {
                return Err(Reason::Conflict.because(conflict.describe()));
            }
        }
        self.check_faults(faults)?;
        Ok(claims)
    }

    /// Lists the disagreements between passages for which both quotes are there.
    pub fn conflicts(&self) -> Vec<Conflict> {
        let written = self.reply.objects("conflicts");
        written.iter().filter_map(|it| self.conflict(it)).collect()
    }

    fn conflict(&self, written: &ReplyObject) -> Option<Conflict> {
        let mut sides = self.quotes(written).ok()?;
        sides.sort_by(|a, b| (&a.document, &a.text).cmp(&(&b.document, &b.text)));
        sides.dedup();
        (sides.len() >= 2).then(|| Conflict {
            about: written.text("about"),
            sides,
        })
    }

    fn check_answer(&self) -> Result<Vec<Claim>, Objection> {
        let claims = self.reply.objects("claims");
        if claims.is_empty() || claims.len() < self.reply.list("claims").len() {
            return Err(self.unreadable());
        }
        let with_verdict = |verdict: &str| {
            claims
                .iter()
                .find(|claim| slug(&claim.text("verdict")) == verdict)
        };
        if let Some(claim) = with_verdict("contradicted") {
            let quote = &self.quotes(claim)?[0];
            let detail = format!("\"{}\", but {}", claim.text("claim"), quote.as_quote());
            return Err(Reason::Contradicted.because(detail));
        }
        if let Some(claim) = with_verdict("unsupported") {
            let detail = format!("no passage says \"{}\"", claim.text("claim"));
            return Err(Reason::UnsupportedClaim.because(detail));
        }
        let mut supported = Vec::new();
        for claim in &claims {
            if slug(&claim.text("verdict")) != "supported" {
                return Err(self.unreadable());
            }
            supported.push(Claim {
                text: claim.text("claim"),
                quotes: self.quotes(claim)?,
            });
        }
        match self.reply.flag("answers_user") {
            Some(true) => {}
            Some(false) => return Err(Reason::BesideThePoint.because(self.reply.text("why"))),
            None => return Err(self.unreadable()),
        }
        let cited = &self.case.grounded_in;
        let quotes = quotes_of(&supported);
        if !quotes.iter().any(|quote| cited.contains(&quote.document)) {
            let detail = format!("it is in {}, not {}", quotes[0].document, cited.join(", "));
            return Err(Reason::WrongDocument.because(detail));
        }
        Ok(supported)
    }

    /// The model was not told what the case expects, and must come to the same by itself.
    fn check_label(&self) -> Result<(), Objection> {
        let expected: &str = self.case.kind.into();
        let best_reply = slug(&self.reply.text("best_reply"));
        let why = self.reply.text("why");
        match best_reply.as_str() {
            same if same == expected => Ok(()),
            "answer" => {
                let reason = match self.case.kind {
                    ExpectedReply::Clarify => Reason::NeedlessQuestion,
                    _ => Reason::Answerable,
                };
                Err(reason.because(self.quotes(&self.reply)?[0].as_quote()))
            }
            "unanswerable" => Err(Reason::NeedlessQuestion.because(why)),
            "clarify" => Err(Reason::Unconfirmed.because(format!("it is unclear: {why}"))),
            _ => Err(self.unreadable()),
        }
    }

    fn check_faults(&self, faults: &[String]) -> Result<(), Objection> {
        if faults.is_empty() {
            return Ok(());
        }
        if self.reply.get("faults").is_null() {
            return Err(self.unreadable());
        }
        let Some(written) = self.reply.texts("faults").into_iter().next() else {
            return Ok(());
        };
        let number = written.parse::<usize>().ok();
        match number.and_then(|number| faults.get(number.checked_sub(1)?)) {
            Some(fault) => Err(Reason::ReviewedFault.because(fault)),
            None => Err(self.unreadable()),
        }
    }

    /// Locates an object's quotes. There must be one at least, and all must be there.
    fn quotes(&self, object: &ReplyObject) -> Result<Vec<Excerpt>, Objection> {
        let unconfirmed =
            |what: String| Reason::Unconfirmed.because(format!("{} {what}", self.model));
        let mut found = Vec::new();
        for quote in object.texts("quotes") {
            let Some(located) = locate(&quote, self.passages, &self.case.grounded_in) else {
                let quote = shortened(&quote, 200);
                return Err(unconfirmed(format!(
                    "quotes what no passage says: \"{quote}\""
                )));
            };
            found.push(located);
        }
        if found.is_empty() {
            return Err(unconfirmed("gave no quote for its verdict".to_owned()));
        }
        Ok(found)
    }

    fn unreadable(&self) -> Objection {
        Reason::Unconfirmed.because(format!("{} gave no verdict that could be read", self.model))
    }
}
