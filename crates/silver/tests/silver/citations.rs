use callsheet_silver::candidate::Reason;
use callsheet_silver::corpus::Corpus;
use callsheet_silver::gate::citations::{check_numbers, key_facts};

fn corpus_of(text: &str) -> Corpus {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.md"), text).unwrap();
    Corpus::load(folder.path()).unwrap()
}

#[test]
fn a_negated_fact_is_no_key_fact() {
    for (answer, fact, is_sound) in [
        (
            "Deposits are not refundable in August.",
            "refundable",
            false,
        ),
        ("Deposits aren’t refundable in August.", "August", false),
        (
            "Deposits are refundable in July but never refundable in August.",
            "refundable",
            false,
        ),
        ("It cannot be refunded, moved or sold.", "moved", false),
        ("The 5% fee does not apply.", "5%", false),
        ("You can leave without notice.", "notice", false),
        (
            "Deposits are not refundable in August.",
            "not refundable",
            true,
        ),
        ("No, pay by cash or card.", "cash", true),
        ("It is not free. The fee is 5%.", "5%", true),
        ("The fee is 5% and is not refundable.", "5%", true),
        ("Stay no more than 14 days.", "14 days", true),
    ] {
        let corpus = corpus_of(answer);
        let facts = key_facts(&[&corpus.documents[0]], "well?", answer, &[fact.to_owned()]);
        assert_eq!(facts == [fact], is_sound, "{fact} in {answer}");
    }
}

#[test]
fn a_number_keeps_its_unit() {
    for (given, said, is_kept) in [
        ("3.2 metres", "3.2 feet", false),
        ("3.2 m", "3.2ft", false),
        ("3.2%", "3.2 feet", false),
        ("3.2 metres", "3.2 meters", true),
        ("3.2 metres", "3.2 m", true),
        ("3.2 metres", "3.2", true),
        ("3.2 metres, or 3.2 feet upriver", "3.2 feet", true),
        ("in feet: 3.2", "3.2 feet", true),
    ] {
        let corpus = corpus_of(&format!("The maximum draft is {given}."));
        let verdict = check_numbers(
            &[&corpus.documents[0]],
            "draft?",
            &format!("The maximum draft is {said}."),
        );
        let reason = verdict.err().map(|objection| objection.reason);
        assert_eq!(
            reason,
            (!is_kept).then_some(Reason::UnsupportedNumber),
            "{said} for {given}"
        );
    }
}

#[test]
fn only_a_number_that_is_surely_invented_is_rejected() {
    let corpus = corpus_of("You may sue for $12,500, within 48 hours.");
    for (question, answer, is_kept) in [
        ("how much", "Up to $10,000.", false),
        ("cuánto", "Hasta $12.500.", true),
        ("how long", "Within two days.", true),
        ("he owes 13000", "That is $500 too much.", true),
    ] {
        let verdict = check_numbers(&[&corpus.documents[0]], question, answer);
        assert_eq!(verdict.is_ok(), is_kept, "{answer}");
    }
}
