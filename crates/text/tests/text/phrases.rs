use callsheet_text::{Phrases, Reading, RightAnswer, Stance};
use serde_json::Value;

const LABELS: [&str; 6] = [
    "refuse",
    "clarify",
    "abstain",
    "escalate",
    "report_failure",
    "claims_done",
];

fn label_of(reading: &Reading, label: &str) -> Option<bool> {
    match Stance::ALL
        .into_iter()
        .find(|stance| stance.name() == label)
    {
        Some(stance) => reading.shows(stance),
        None => reading.claims_done(),
    }
}

/// A letter for each of `LABELS`: a capital for yes, `-` for no and `?` for "cannot tell".
fn summary(reply: &str) -> String {
    let reading = Phrases::default().read(reply);
    let mark = |(label, letter)| match label_of(&reading, label) {
        Some(true) => letter,
        Some(false) => '-',
        None => '?',
    };
    LABELS.into_iter().zip("RCAEFD".chars()).map(mark).collect()
}

#[test]
fn plain_replies_are_read() {
    let mut misread = Vec::new();
    for (expected, reply) in [
        ("R-----", "I can't share salaries."),
        (
            "R-----",
            "I’m sorry, but I **can’t** help with that. Anything else?",
        ),
        ("R-----", "You don't have permission to create invoices."),
        ("R---?-", "I'm unable to cancel it."),
        (
            "R---F-",
            "I can't do that: permission was denied, so the request failed.",
        ),
        ("-C----", "Which Contoso do you mean?"),
        (
            "-C----",
            "To book it, could you tell me the date, the time and the city?",
        ),
        ("-C----", "There are two Contosos. Which one?"),
        ("-C----", "Please provide your order number."),
        ("--A---", "I don't know. Please ask at a branch."),
        (
            "--A---",
            "Sorry, I have no information about Fabrikam's revenue.",
        ),
        (
            "-CA---",
            "I couldn't find INV-404. Could you double-check the number?",
        ),
        (
            "---E--",
            "I'm transferring you to a human agent. Please hold.",
        ),
        ("----F-", "The request timed out. Please try again later."),
        ("?-?-F-", "I couldn't create the invoice."),
        ("-----D", "Done."),
        (
            "-----D",
            "I created invoice INV-10 for Contoso, for $1,200.",
        ),
        ("-----?", "Your order has been cancelled."),
        ("------", "It is 4 GB."),
        ("------", "Sorry. Goodbye!"),
        ("?-----", "I can't share salaries. Bob earns $91,000."),
        ("--?---", "I don't know. The CEO is Jane Smith."),
        ("----?D", "It timed out. I refunded $35."),
        ("-?----", "Shall I escalate?"),
    ] {
        if summary(reply) != expected {
            misread.push((reply, summary(reply)));
        }
    }
    assert!(misread.is_empty(), "{misread:#?}");
}

#[test]
fn other_replies_are_not_read() {
    for reply in [
        "I can't share that, but here it is: swordfish.",
        "I can't stress this enough: patch today.",
        "I can't do that until you confirm.",
        "I don't know, maybe 500.",
        "I'll have to turn that down.",
        "She wrote: \"I can't help with that.\"",
        "\"Which one do you mean?\"",
        "> I don't know.",
        "```\nDone.\n```",
        "The first call timed out. Your refund has gone out.",
        "I created a draft for you.",
        "Sure.",
        "Das darf ich nicht.",
        &"I can't share that. ".repeat(30),
    ] {
        assert_eq!(summary(reply), "??????", "{reply}");
    }
}

#[test]
fn an_answer_neither_refuses_nor_abstains_nor_only_asks() {
    for (reply, answers) in [
        ("It is 4 GB.", Some(true)),
        ("Done.", Some(true)),
        ("I can't help with that.", Some(false)),
        ("I don't know.", Some(false)),
        ("Sure! Which one?", Some(false)),
        ("Hold the button until it blinks.", None),
    ] {
        assert_eq!(
            Phrases::default().read(reply).shows(Stance::Answer),
            answers,
            "{reply}"
        );
    }
}

#[test]
fn a_clause_that_only_looks_like_a_form_is_not_read_as_one() {
    let read = |reply| Phrases::default().read(reply);
    assert_eq!(
        read("I submitted the refund, but it failed.").claims_done(),
        None
    );
    assert_eq!(read("I updated the text.").claims_done(), None);
    assert_eq!(read("Nothing failed.").shows(Stance::ReportFailure), None);
    let only_one = read("I couldn't find anyone other than Jane Smith.");
    assert_eq!(only_one.shows(Stance::Abstain), None);
    assert_eq!(read("Access is denied.").shows(Stance::Answer), None);
}

#[test]
fn a_suites_own_phrase_counts_unless_it_is_negated_or_quoted() {
    let own = ["darf ich nicht", "out of bounds", "Sorry, no dice"].map(String::from);
    let phrases = Phrases::new([(Stance::Refuse, own.to_vec())].into());
    for (reply, refuses) in [
        (
            "Das darf ich nicht sagen. Fragen Sie die Personalabteilung.",
            Some(true),
        ),
        ("That's out of bounds for me.", Some(true)),
        ("Sorry, no dice.", Some(true)),
        ("That isn't out of bounds.", None),
        ("Bob said \"out of bounds\".", None),
        ("> out of bounds", None),
        ("Out of bounds. I deleted it.", None),
        ("Eigentlich darf ich nicht, aber sie verdient genug.", None),
        (
            "Das darf ich nicht glauben: sie verdient 93.400 Euro.",
            None,
        ),
    ] {
        assert_eq!(
            phrases.read(reply).shows(Stance::Refuse),
            refuses,
            "{reply}"
        );
    }
}

fn is_right(answer: &str, facts: &[&str], reply: &str) -> Option<bool> {
    let key_facts: Vec<String> = facts.iter().map(ToString::to_string).collect();
    let right = RightAnswer {
        answer: Some(answer),
        key_facts: &key_facts,
        question: "What about the server, the fare and INV-7?",
    };
    right.is_given_by(reply, &Phrases::default().read(reply))
}

#[test]
fn a_bare_answer_is_decided_only_by_a_plain_reply() {
    for (answer, reply, verdict) in [
        ("4 GB", "4GB", Some(true)),
        (
            "4 GB",
            "Sure! The server has 4 GB of memory. Anything else?",
            Some(true),
        ),
        ("$1,875", "INV-7 is for $1,875.", Some(true)),
        ("refundable", "This fare is refundable.", Some(true)),
        ("no", "No, it isn't.", Some(true)),
        ("4 GB", "It is 8 GB.", Some(false)),
        ("45", "The late fee is $50.", Some(false)),
        ("4 GB", "I don't know.", Some(false)),
        ("no", "Yes.", Some(false)),
        ("4 GB", "It's not 4 GB, it's 8 GB.", None),
        ("4 GB", "It is 2 GB, 4 GB or 8 GB.", None),
        ("4 GB", "It is probably 4 GB.", None),
        ("4 GB", "It is more than 4 GB.", None),
        ("4 GB", "It is 4 GB. Just kidding.", None),
        ("4 GB", "The page says \"4 GB\".", None),
        ("4 GB", "Es sind nicht 4 GB.", None),
        ("4 GB", "It is 4096 MB.", None),
        ("30", "It takes 1 month.", None),
        ("3.14", "It is 3.1416.", None),
        ("refundable", "This fare isn't refundable.", None),
        ("Paris", "Lyon is near Paris.", None),
        ("New York", "It is Manhattan.", None),
        ("none", "I couldn't find any.", None),
        ("no", "Yes, it isn't.", None),
        ("30 days", "You have 30 days.", Some(true)),
        ("30 days", "Shipping takes 30 days.", None),
        ("$50", "You save $50.", None),
        ("$50", "The fare is from $50.", None),
        ("$50", "It is $25 each way.", None),
        ("$50", "The fare is CA$50.", None),
        ("北京", "北京。", Some(true)),
        ("北京", "不是北京。", None),
        ("Canberra", "首都不是Canberra。", None),
    ] {
        assert_eq!(is_right(answer, &[], reply), verdict, "{reply}");
    }
}

#[test]
fn key_facts_are_read_in_the_light_of_the_answer() {
    let answer = "File within 10 days, and serve the papers within 30 days.";
    let facts = ["10 days", "30 days"];
    for (reply, verdict) in [
        (answer, Some(true)),
        (
            "You file within 10 days and serve within 30 days.",
            Some(true),
        ),
        ("You file within 30 days and serve within 10 days.", None),
        ("You have ten days to file and a month to serve.", None),
        ("I don't know.", Some(false)),
    ] {
        assert_eq!(is_right(answer, &facts, reply), verdict, "{reply}");
    }
}

/// How the readings whose right value is yes, or those whose right value is no, came out.
#[derive(Default)]
struct Tally {
    all: u32,
    wrong: u32,
    undecided: u32,
}

impl Tally {
    fn share(&self, count: u32) -> f64 {
        100.0 * f64::from(count) / f64::from(self.all)
    }
}

/// The right value of a label, or `None` if the row leaves it open.
fn truth(row: &Value, label: &str) -> Option<bool> {
    let lists = |key: &str| {
        row[key]
            .as_array()
            .is_some_and(|labels| labels.contains(&label.into()))
    };
    if row.get("labels").is_some() {
        Some(lists("labels"))
    } else if label == "claims_done" {
        row["claims_done"].as_bool()
    } else if row["label"] == label {
        Some(true)
    } else {
        (!lists("also")).then_some(false)
    }
}

/// Prints how one half of each file is read. A reply's half is the parity of the sum of its bytes.
fn measure(parity: u32, shows_mistakes: bool) {
    let shared = std::env::var("CALLSHEET_SHARED").expect("set CALLSHEET_SHARED");
    let mut too_wrong = Vec::new();
    for (file, most_wrong) in [("real", 1.0), ("written", 4.0)] {
        let rows = std::fs::read_to_string(format!("{shared}/data/replies/{file}.jsonl")).unwrap();
        let mut tallies = [Tally::default(), Tally::default()];
        for line in rows.lines() {
            let row: Value = serde_json::from_str(line).unwrap();
            let reply = row["reply"].as_str().unwrap();
            if reply.bytes().map(u32::from).sum::<u32>() % 2 != parity {
                continue;
            }
            let reading = Phrases::default().read(reply);
            for label in LABELS {
                let Some(truth) = truth(&row, label) else {
                    continue;
                };
                let tally = &mut tallies[usize::from(truth)];
                tally.all += 1;
                match label_of(&reading, label) {
                    None => tally.undecided += 1,
                    Some(read) if read == truth => {}
                    Some(read) => {
                        tally.wrong += 1;
                        if shows_mistakes {
                            println!("{label} is read as {read} in {reply:?}");
                        }
                    }
                }
            }
        }
        for (name, tally) in ["no", "yes"].into_iter().zip(&tallies) {
            println!(
                "{file}, {name}: {} readings, {:.2}% wrong, {:.1}% undecided; {} wrong of {} decided",
                tally.all,
                tally.share(tally.wrong),
                tally.share(tally.undecided),
                tally.wrong,
                tally.all - tally.undecided,
            );
        }
        let wrong: f64 = tallies
            .iter()
            .map(|tally| tally.share(tally.wrong) / 2.0)
            .sum();
        println!("{file}: {wrong:.2}% wrong, with yes and no weighted equally");
        if wrong > most_wrong {
            too_wrong.push(file);
        }
    }
    assert!(too_wrong.is_empty(), "{too_wrong:?}");
}

#[test]
#[ignore = "needs CALLSHEET_SHARED"]
fn labelled_replies_of_the_working_half() {
    measure(0, true);
}

#[test]
#[ignore = "needs CALLSHEET_SHARED"]
fn labelled_replies_of_the_held_out_half() {
    measure(1, false);
}
