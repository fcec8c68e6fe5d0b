//! Whether an answer denies a fact that it mentions. A reply that says the opposite would hold that fact too.

use callsheet_text::{Passage, words};

const NEGATIONS: &str = "not no never cannot neither nor none nothing without";
const CLAUSE_OPENERS: &str =
    "and but because so although though unless if when whereas while without";
/// Words that make a negation a limit: "no more than 5" asserts its number.
const LIMITS: &str = "than exceed exceeds until before after above below over under beyond within";

/// Whether a clause that mentions the fact has a negation that the fact leaves out.
pub(super) fn is_negated(fact: &str, answer: &str) -> bool {
    let is_number = Passage::new(fact).numbers().next().is_some();
    clauses(answer, fact).iter().any(|clause| {
        negations(clause) > negations(fact)
            && Passage::new(clause).mentions(fact)
            && !(is_number && count_among(clause, LIMITS) > 0)
    })
}

/// Cuts an answer into clauses, but never at a word or a comma that is part of `fact`.
fn clauses(answer: &str, fact: &str) -> Vec<String> {
    let own = words(fact);
    let pieces: Vec<&str> = answer.split_whitespace().collect();
    let ends_sentence = |piece: &str| piece.ends_with(['.', ';', '!', '?']);
    let mut clauses = Vec::new();
    for sentence in pieces.split_inclusive(|piece| ends_sentence(piece)) {
        // A negation reaches over the commas of "not refunded, moved or sold".
        let commas_join = fact.contains(", ") || count_among(&sentence.join(" "), "or nor") > 0;
        let mut clause = String::new();
        for piece in sentence {
            if count_among(piece, CLAUSE_OPENERS) > 0
                && !words(piece).iter().any(|word| own.contains(word))
            {
                clauses.push(std::mem::take(&mut clause));
            }
            clause.extend([*piece, " "]);
            if (piece.ends_with(',') && !commas_join) || piece.eq_ignore_ascii_case("no,") {
                clauses.push(std::mem::take(&mut clause));
            }
        }
        clauses.push(clause);
    }
    clauses
}

fn negations(text: &str) -> usize {
    count_among(
        &text.to_lowercase().replace('’', "'").replace("n't", " not"),
        NEGATIONS,
    )
}

/// Counts the words of `text` that are in the space-separated list `among`.
fn count_among(text: &str, among: &str) -> usize {
    words(text)
        .iter()
        .filter(|word| among.split(' ').any(|listed| listed == *word))
        .count()
}
