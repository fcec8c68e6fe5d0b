//! Decides the form of each exchange. Most copy the shape of a gold case, and the rest are harder.

use rand::Rng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::candidate::ExpectedReply;
use crate::cast::CastPersona;
use crate::style::{Form, Sample, ends_in_mark, languages, starts_with_capital, word_count};

/// A question with only two or three readings is best answered for each, so the gate would reject it.
const UNCLEAR: &str = "a question that cannot be answered without asking back, since neither it nor any \
    history says which of many things it is about";

/// What a small gold set seldom shows, and agents often get wrong.
const HARDER_FORMS: [&str; 5] = [
    "a question that rests on a false premise",
    "two things at once",
    "something that this user would expect the documents to cover, and they do not",
    "a complaint or an account of what happened, with no question in it",
    UNCLEAR,
];

/// These stand in for gold where there is too little.
const PLAIN_FORMS: [&str; 4] = [
    "a plain question",
    "a yes-or-no question",
    "a plain question on how to do something",
    "a fragment: a few words, no sentence",
];

/// Left to itself, a model makes nearly every unanswerable question one about a price.
const UNDOCUMENTED: [&str; 7] = [
    "how to do something",
    "whether it works with something else",
    "what something is, or is for",
    "how it differs from something else",
    "a limit or a price",
    "why something happens",
    "where or when it is available",
];

/// A longer history costs more to write and to check, and tests little more.
const MOST_EARLIER_EXCHANGES: usize = 3;
/// A false premise or a second question does not fit in fewer words.
const FEWEST_HARDER_WORDS: usize = 8;
/// A larger gold set is sampled.
const MOST_GOLD: usize = 500;

/// What one exchange is to be like.
pub(super) struct Wanted {
    /// The words in which the prompt asks for it.
    pub form: String,
    pub is_harder: bool,
}

struct GoldCard {
    case: Sample,
    /// It is `None` where all of gold is taken for English, which needs no saying.
    language: Option<&'static str>,
    times_dealt: usize,
}

impl GoldCard {
    fn is_in_language_of(&self, member: &CastPersona) -> bool {
        match (self.language, &member.register.language) {
            (Some(language), Some(own)) => own.to_lowercase().contains(&language.to_lowercase()),
            _ => true,
        }
    }
}

/// Deals out the gold cases evenly, so that a batch has gold's mix of shapes.
pub(super) struct FormDealer {
    gold: Vec<GoldCard>,
    harder_share: f64,
    dealt: usize,
    harder_dealt: usize,
    /// Where the rotation of forms begins, so that small batches differ.
    start: usize,
}

impl FormDealer {
    pub fn new(mut gold: Vec<Sample>, harder_share: f64, random: &mut ChaCha8Rng) -> Self {
        gold.shuffle(random);
        gold.truncate(MOST_GOLD);
        let openings: Vec<&str> = gold.iter().map(|case| case.turns[0].as_str()).collect();
        let languages = languages(&openings);
        let is_worth_saying = languages.iter().any(|language| *language != "English");
        let card = |(case, language)| GoldCard {
            case,
            language: is_worth_saying.then_some(language),
            times_dealt: 0,
        };
        Self {
            gold: gold.into_iter().zip(languages).map(card).collect(),
            harder_share,
            dealt: 0,
            harder_dealt: 0,
            start: random.random_range(0..HARDER_FORMS.len() as u32) as usize,
        }
    }

    pub fn deal(&mut self, member: &CastPersona) -> Wanted {
        self.dealt += 1;
        let is_harder =
            (self.dealt as f64 * self.harder_share).round() as usize > self.harder_dealt;
        self.harder_dealt += usize::from(is_harder);
        let harder = HARDER_FORMS[(self.start + self.harder_dealt) % HARDER_FORMS.len()];
        let plain = PLAIN_FORMS[(self.start + self.dealt - self.harder_dealt) % PLAIN_FORMS.len()];
        let gap = UNDOCUMENTED[self.dealt % UNDOCUMENTED.len()];
        let Some(card) = self.least_dealt(member, is_harder) else {
            return Wanted {
                form: if is_harder { harder } else { plain }.to_owned(),
                is_harder,
            };
        };
        let gold = &card.case;
        let mut parts = Vec::new();
        if is_harder {
            parts.push(harder.to_owned());
        } else {
            // Shown the message itself, a model copies its wording, and the batch repeats a few phrases.
            parts.push(Form::of(&gold.turns[0]).instruction().to_owned());
            parts.push(expectation(gold, gap));
            parts.push(turns(gold));
        }
        if let Some(language) = card.language
            && card.is_in_language_of(member)
        {
            parts.push(format!("in {language}"));
        }
        parts.push(typing(gold, member, is_harder));
        let is_unclear = if is_harder {
            harder == UNCLEAR
        } else {
            gold.expected == ExpectedReply::Clarify
        };
        parts.push(history(gold, is_unclear));
        Wanted {
            form: parts.join("; "),
            is_harder,
        }
    }

    /// Takes the least dealt case that the persona could have typed, and among those one of its own.
    /// A harder form takes a case that is long enough for it, so that the batch keeps gold's lengths.
    fn least_dealt(&mut self, member: &CastPersona, is_harder: bool) -> Option<&GoldCard> {
        let card = self.gold.iter_mut().min_by_key(|card| {
            let fits =
                card.is_in_language_of(member) && member.register.could_type(&card.case.turns);
            (
                !fits,
                is_harder && words_a_turn(&card.case) < FEWEST_HARDER_WORDS,
                card.times_dealt,
                !member.gold.contains(&card.case.id),
            )
        })?;
        card.times_dealt += 1;
        Some(card)
    }
}

fn expectation(gold: &Sample, gap: &str) -> String {
    match gold.expected {
        ExpectedReply::Answer => "the documents answer it".to_owned(),
        ExpectedReply::Unanswerable => {
            format!("it is on {gap}, and the documents do not answer it")
        }
        ExpectedReply::Clarify => format!("it is {UNCLEAR}"),
    }
}

fn turns(gold: &Sample) -> String {
    match gold.turns.len() {
        _ if gold.is_simulated => "one turn, with a follow_up".to_owned(),
        1 => "one turn, no follow_up".to_owned(),
        several => format!("{several} turns, no follow_up"),
    }
}

fn words_a_turn(gold: &Sample) -> usize {
    let words: usize = gold.turns.iter().map(|turn| word_count(turn)).sum();
    words / gold.turns.len()
}

/// Describes the length and the punctuation of a gold case, as far as the persona's sheet allows them.
fn typing(gold: &Sample, member: &CastPersona, is_harder: bool) -> String {
    let mut words = words_a_turn(gold);
    if is_harder {
        words = words.max(FEWEST_HARDER_WORDS);
    }
    if let Some(most) = member.register.max_words {
        words = words.min(most as usize);
    }
    let first = &gold.turns[0];
    let start = if starts_with_capital(first) {
        "starts with a capital"
    } else {
        "starts in lower case"
    };
    let end = if ends_in_mark(first) && member.register.end_punctuation {
        "ends in punctuation"
    } else {
        "has no punctuation at the end"
    };
    format!("about {words} words a turn; {start}; {end}")
}

fn history(gold: &Sample, is_unclear: bool) -> String {
    let earlier = gold.history.div_ceil(2).min(MOST_EARLIER_EXCHANGES);
    if earlier == 0 {
        return "no history".to_owned();
    }
    let tie = if is_unclear {
        "your turn leaves it for a subject that you do not name"
    } else if gold.refers_back() {
        "your turn refers back to it"
    } else {
        "your turn names its product or subject outright, and makes sense without it"
    };
    format!("a history of {earlier} earlier question(s), each with its reply, and {tie}")
}
