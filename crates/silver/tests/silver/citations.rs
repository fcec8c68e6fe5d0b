use callsheet_core::checks::expected_answer::ExpectedAnswer;
use callsheet_core::suite::read_cases;
use callsheet_silver::candidate::{Objection, Reason};
use callsheet_silver::corpus::{Corpus, Document};
use callsheet_silver::gate::citations::{check, cited, key_facts};
use callsheet_text::Passage;
use rand::seq::IndexedRandom;

use crate::{random, shared};

#[derive(Debug, Default)]
struct Accepted {
    true_ones: Vec<bool>,
    random_ones: Vec<bool>,
    changed_numbers: Vec<bool>,
}

fn share(accepted: &[bool]) -> f64 {
    let count = accepted.iter().filter(|it| **it).count();
    println!("{count} of {}", accepted.len());
    count as f64 / accepted.len() as f64
}

impl Accepted {
    fn add(&mut self, corpus: &Corpus, names: &[String], question: &str, answer: &str) {
        let documents = cited(corpus, names).unwrap();
        let verdict = check(corpus, &documents, question, answer);
        if let Err(Objection { detail, .. }) = &verdict {
            println!("  refused: {detail}");
        }
        self.true_ones.push(verdict.is_ok());

        let others: Vec<&Document> = corpus
            .documents
            .iter()
            .filter(|other| !names.contains(&other.path))
            .collect();
        let mut random = random(self.true_ones.len() as u64);
        for other in others.choose_multiple(&mut random, 10) {
            self.random_ones
                .push(check(corpus, &[other], question, answer).is_ok());
        }

        // Absent by a plain search for its digits, so that the check is not its own referee.
        let lacks = |number: &String| {
            documents
                .iter()
                .all(|document| !document.text.contains(number))
        };
        for figure in Passage::new(answer).figures() {
            let Some(digits) = figure
                .split(|c: char| !c.is_ascii_digit())
                .find(|digits| !digits.is_empty())
            else {
                continue;
            };
            for other in (13..10_000)
                .map(|number| number.to_string())
                .filter(lacks)
                .take(3)
            {
                let changed = answer.replace(figure, &figure.replacen(digits, &other, 1));
                let verdict = check(corpus, &documents, question, &changed);
                self.changed_numbers.push(!matches!(
                    verdict,
                    Err(Objection {
                        reason: Reason::UnsupportedNumber,
                        ..
                    })
                ));
            }
        }
    }
}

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
        assert_eq!(
            facts.ok(),
            is_sound.then(|| vec![fact.to_owned()]),
            "{fact} in {answer}"
        );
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
        let verdict = check(
            &corpus,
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
#[ignore = "needs CALLSHEET_SHARED"]
fn true_citations_pass_and_others_do_not() {
    let (gold, mut accepted) = (
        read_cases(&shared("data/aws-docs/gold.jsonl")).unwrap(),
        Accepted::default(),
    );
    for feature in ["elb", "forecast", "lambda", "sagemaker"] {
        let corpus = Corpus::load(&shared("data/aws-docs/docs").join(feature)).unwrap();
        for case in gold.iter().filter(|case| case.category() == feature) {
            let Some(ExpectedAnswer {
                answer: Some(answer),
                ..
            }) = case.checks[0].rule_as()
            else {
                panic!("{}", case.id)
            };
            accepted.add(&corpus, &case.grounded_in, case.user_turns(0)[0], answer);
        }
    }
    let shares = [
        &accepted.true_ones,
        &accepted.random_ones,
        &accepted.changed_numbers,
    ]
    .map(|all| share(all));
    assert!(
        shares[0] >= 0.9 && shares[1] <= 0.1 && shares[2] == 0.0,
        "{shares:?}"
    );
}

/// Long answers in other words than their sources', each of which is only a passage.
#[test]
#[ignore = "needs CALLSHEET_SHARED"]
fn paraphrased_answers_mostly_pass() {
    let records = |name: &str| -> Vec<serde_json::Value> {
        let text = std::fs::read_to_string(shared("data/mtrag-cloud").join(name)).unwrap();
        text.lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    };
    let (folder, file) = (tempfile::tempdir().unwrap(), |id: &serde_json::Value| {
        format!("{}.md", id.as_str().unwrap())
    });
    for passage in records("passages.jsonl") {
        std::fs::write(
            folder.path().join(file(&passage["id"])),
            passage["text"].as_str().unwrap(),
        )
        .unwrap();
    }
    let (corpus, mut accepted) = (Corpus::load(folder.path()).unwrap(), Accepted::default());
    for case in records("gold.jsonl")
        .iter()
        .filter(|case| case["answerability"] == "ANSWERABLE")
    {
        let names: Vec<String> = case["grounded_in"]
            .as_array()
            .unwrap()
            .iter()
            .map(file)
            .collect();
        accepted.add(
            &corpus,
            &names,
            &case["turns"].to_string(),
            case["expected_answer"].as_str().unwrap(),
        );
    }
    let shares = [
        &accepted.true_ones,
        &accepted.random_ones,
        &accepted.changed_numbers,
    ]
    .map(|all| share(all));
    assert!(
        shares[0] >= 0.7 && shares[1] <= 0.1 && shares[2] == 0.0,
        "{shares:?}"
    );
}
