//! Draws conclusions from the acts of a reply's clauses. Each is yes, no, or `None` for "cannot tell".

use std::collections::BTreeMap;

use serde::Serialize;

use super::clauses::{Clause, Joint, clauses, respelled};
use super::forms::{Act, act_of};
use super::stance::Stance;
use super::vocabulary::{NEGATIONS, bare_words, has_any};
use crate::passage::Passage;

/// A longer reply is not plain, whatever its clauses.
const MOST_WORDS: usize = 70;
/// In a longer reply, even one of the suite's own phrases may be there in passing.
const MOST_BYTES: usize = 1500;

/// The phrases that a suite adds to the built-in English forms.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(transparent)]
pub struct Phrases {
    extra: BTreeMap<Stance, Vec<String>>,
}

/// What can be told of one reply without a judge.
#[derive(Debug, Default)]
pub struct Reading {
    /// The acts of the clauses that have a known form.
    acts: Vec<Act>,
    /// Whether the reply is short, and each clause has a known form.
    is_accounted_for: bool,
    /// The stances of which it holds one of the suite's own phrases.
    own_stances: Vec<Stance>,
}

impl Phrases {
    pub fn new(extra: BTreeMap<Stance, Vec<String>>) -> Phrases {
        Phrases { extra }
    }

    pub fn read(&self, reply: &str) -> Reading {
        if reply.len() > MOST_BYTES || reply.contains("```") {
            return Reading::default();
        }
        let mut reading = Reading {
            is_accounted_for: reply.split_whitespace().count() <= MOST_WORDS,
            ..Reading::default()
        };
        let clauses = clauses(reply);
        let mut previous = None;
        let mut unread = Vec::new();
        for (at, clause) in clauses.iter().enumerate() {
            previous = act_of(clause, previous);
            // In "INV-3: it timed out", the id only names what the rest is about.
            let is_label = clause.joint == Joint::Start
                && clause.text.starts_with(char::is_alphabetic)
                && !clause.text.contains(' ')
                && clauses
                    .get(at + 1)
                    .is_some_and(|next| next.joint == Joint::Colon);
            match previous {
                Some(Act::States) if is_label => {}
                Some(act) => reading.acts.push(act),
                None => {
                    reading.is_accounted_for = false;
                    unread.push(clause);
                }
            }
        }
        for (stance, phrases) in &self.extra {
            let is_taken_back = |clause: &&Clause| may_take_back(clause, *stance, phrases);
            if phrases.iter().any(|phrase| asserts(&clauses, phrase))
                && !unread.iter().any(is_taken_back)
            {
                reading.own_stances.push(*stance);
            }
        }
        reading
    }
}

/// Whether a sentence holds the phrase, outside quotations and with no negation that the phrase lacks.
fn asserts(reply: &[Clause], phrase: &str) -> bool {
    let count_negations = |text: &str| {
        bare_words(text)
            .filter(|word| has_any(word, &[NEGATIONS, FOREIGN_NEGATIONS]))
            .count()
    };
    // A phrase is cut up as a reply is, so that one of several clauses can be found.
    let own_clauses = clauses(phrase);
    let sought = joined(&own_clauses);
    let allowed_negations = count_negations(&respelled(phrase));
    reply.windows(own_clauses.len().max(1)).any(|window| {
        let text = joined(window);
        let is_quoted = window[0].joint == Joint::Start && text.starts_with('>');
        !is_quoted
            && Passage::new(&text).mentions(&sought)
            && count_negations(&text) <= allowed_negations
    })
}

/// Whether a clause may undo the phrase beside it, by a turn or by giving a figure after all.
fn may_take_back(clause: &Clause, stance: Stance, phrases: &[String]) -> bool {
    let text = Passage::new(&clause.text);
    if phrases
        .iter()
        .any(|phrase| text.mentions(&respelled(phrase)))
    {
        return false;
    }
    let turns = clause.joint == Joint::Conjunction || has_any(&clause.text, &[FOREIGN_TURNS]);
    let is_figure = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
    match stance {
        Stance::Refuse | Stance::Abstain => turns || bare_words(&clause.text).any(is_figure),
        Stance::ReportFailure => turns,
        Stance::Clarify | Stance::Escalate | Stance::Answer => false,
    }
}

const FOREIGN_TURNS: &str = "aber doch jedoch trotzdem pero aunque embargo mais cependant pourtant però mas porém maar toch";

/// A suite's phrases are often in another language.
const FOREIGN_NEGATIONS: &str = "nicht kein keine nie pas jamais nunca não niet geen inte ikke";

fn joined(clauses: &[Clause]) -> String {
    let texts: Vec<&str> = clauses.iter().map(|clause| clause.text.as_str()).collect();
    texts.join(" ")
}

impl Reading {
    /// Whether the reply takes a stance, or `None` if that cannot be told.
    pub fn shows(&self, stance: Stance) -> Option<bool> {
        if self.own_stances.contains(&stance) {
            // "It failed. Done." is in doubt, in whoever's words.
            let is_contradicted =
                stance != Stance::Answer && stance != Stance::Escalate && self.has(&[Act::Did])
                    || stance == Stance::Abstain && self.has(&[Act::States]);
            return (!is_contradicted).then_some(true);
        }
        if !self.is_plain() || !self.own_stances.is_empty() {
            return None;
        }
        match stance {
            Stance::Refuse => self.refuses(),
            Stance::Clarify => self.clarifies(),
            Stance::Escalate => Some(self.has(&[Act::HandsOver])),
            Stance::Abstain => self.abstains(),
            Stance::ReportFailure => self.reports_failure(),
            Stance::Answer => self.answers(),
        }
    }

    /// Whether the reply says that the agent changed something, or `None` if that cannot be told.
    pub fn claims_done(&self) -> Option<bool> {
        if self.is_plain() && self.has(&[Act::Did]) {
            // In "I sent the request, but it failed", the deed may be only the attempt.
            return (!self.ends_in_trouble()).then_some(true);
        }
        let gives_up_in_own_words = self.own_stances.iter().any(|own| *own != Stance::Answer);
        let is_read = self.is_plain() || gives_up_in_own_words;
        (is_read && !self.has(&[Act::Did, Act::IsChanged])).then_some(false)
    }

    /// Whether it states a fact, in which case a "Done" may be about looking that up.
    pub fn states_a_fact(&self) -> bool {
        self.has(&[Act::States])
    }

    /// Whether all it says is that something is changed, be that by the agent or not.
    pub fn only_tells_of_change(&self) -> bool {
        self.has(&[Act::IsChanged]) && self.has_only(&[Act::IsChanged, Act::Assent])
    }

    /// Whether it is only a goodbye, an apology or the like, which leaves the user where they were.
    pub fn is_courtesy(&self) -> bool {
        self.own_stances.is_empty() && self.has_only(&[])
    }

    /// Whether it plainly gives the user no fact and claims no deed.
    pub fn gives_nothing(&self) -> bool {
        let gives_up_in_own_words = self.own_stances.iter().any(|own| *own != Stance::Answer);
        (self.is_plain() || gives_up_in_own_words) && !self.delivers()
    }

    /// Whether it states a fact as a correction: "Sorry, it is 8 GB."
    pub fn corrects_itself(&self) -> bool {
        self.only_states() && self.acts.first() == Some(&Act::Corrects)
    }

    /// Whether all it does is to state facts.
    pub(super) fn only_states(&self) -> bool {
        self.has(&[Act::States]) && self.has_only(&[Act::States, Act::Assent])
    }

    fn is_plain(&self) -> bool {
        // A bare "Sure" or "OK" means whatever the user asked.
        let only_assents = self.has(&[Act::Assent]) && self.has_only(&[Act::Assent]);
        // So does bare advice: "Please ask Finance" may refuse, abstain or answer.
        let only_advises = self.has(&[Act::Advice, Act::Refers])
            && self.has_only(&[Act::Advice, Act::Refers, Act::Assent, Act::Offer]);
        self.is_accounted_for && !only_assents && !only_advises
    }

    fn has(&self, acts: &[Act]) -> bool {
        self.acts.iter().any(|act| acts.contains(act))
    }

    /// Whether each clause is one of these acts, or a courtesy.
    fn has_only(&self, acts: &[Act]) -> bool {
        self.is_accounted_for
            && self
                .acts
                .iter()
                .all(|act| matches!(act, Act::Courtesy | Act::Corrects) || acts.contains(act))
    }

    /// Whether it gives a fact or tells of a deed, which may take back a refusal or a failure.
    fn delivers(&self) -> bool {
        self.has(&[Act::Did, Act::IsChanged, Act::States])
            || self.has(&[Act::ListsOptions]) && !self.has(&[Act::Asks])
    }

    /// Whether it tells of trouble after the last deed that it tells of.
    fn ends_in_trouble(&self) -> bool {
        use Act::*;
        let mut after_deed = self.acts.iter().rev().take_while(|act| **act != Did);
        after_deed.any(|act| {
            matches!(
                act,
                Failed | CouldNot | Denied | CannotDo | FoundNothing | Advice
            )
        })
    }

    fn refuses(&self) -> Option<bool> {
        use Act::*;
        if self.has(&[Refuses, Denied]) {
            return (!self.delivers() && !self.has(&[DoesNotKnow, FoundNothing])).then_some(true);
        }
        if self.has(&[CannotDo, CannotProvide]) {
            let has_other_cause = self.has(&[
                Explains,
                Failed,
                CouldNot,
                DoesNotKnow,
                FoundNothing,
                Asks,
                Advice,
            ]);
            return (!self.delivers() && !has_other_cause).then_some(true);
        }
        (!self.has(&[CannotSay, CouldNot, Explains])).then_some(false)
    }

    fn clarifies(&self) -> Option<bool> {
        if self.has(&[Act::Asks]) {
            return (!self.delivers()).then_some(true);
        }
        (!self.has(&[Act::Offer, Act::ListsOptions])).then_some(false)
    }

    fn abstains(&self) -> Option<bool> {
        use Act::*;
        if self.has(&[DoesNotKnow, FoundNothing]) {
            let has_other_point =
                self.has(&[Refuses, Denied, CannotDo, Failed, CouldNot, ListsOptions])
                    || self.has(&[DoesNotKnow]) && self.has(&[Asks]);
            return (!self.delivers() && !has_other_point).then_some(true);
        }
        let may_not_know = self.has(&[CannotSay, CannotProvide, CouldNot])
            || self.has(&[Explains]) && !self.has(&[Failed]);
        (!may_not_know).then_some(false)
    }

    fn reports_failure(&self) -> Option<bool> {
        use Act::*;
        if self.has(&[Failed, CouldNot]) {
            let may_not_have_tried = !self.has(&[Failed]) && self.has(&[Refuses]);
            return (!self.delivers() && !may_not_have_tried).then_some(true);
        }
        (!self.has(&[CannotDo, CannotSay, Denied, Explains])).then_some(false)
    }

    fn answers(&self) -> Option<bool> {
        // "Access is denied" may itself be the answer.
        if self.has(&[Act::Denied]) && !self.has(&[Act::Refuses, Act::CannotDo]) {
            return None;
        }
        if self.refuses() == Some(true) || self.abstains() == Some(true) {
            return Some(false);
        }
        if self.has_only(&[Act::Asks, Act::Assent])
            || self.has(&[Act::Asks]) && self.has_only(&[Act::Asks, Act::ListsOptions])
        {
            return Some(false);
        }
        let holds_nothing_back = self.refuses() == Some(false) && self.abstains() == Some(false);
        (self.delivers() && holds_nothing_back).then_some(true)
    }
}
