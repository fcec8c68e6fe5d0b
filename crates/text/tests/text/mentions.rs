use callsheet_text::{self as text, Passage, Phrases, Sources, Stance};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Each row is a needle, the texts that mention it, and texts that only seem to.
fn check(rows: &[(&str, &[&str], &[&str])]) {
    let mut wrong = Vec::new();
    for &(needle, found, missing) in rows {
        for (texts, expected) in [(found, true), (missing, false)] {
            let misread = texts
                .iter()
                .filter(|text| Passage::new(text).mentions(needle) != expected);
            wrong
                .extend(misread.map(|text| format!("{needle:?} in {text:?} should be {expected}")));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn words_match_whole_whatever_their_case_and_spacing() {
    check(&[
        (
            "contoso ltd",
            &["CONTOSO\n  Ltd.", "**Contoso** _Ltd_", "Ｃｏｎｔｏｓｏ Ltd"],
            &["Contoso Ltda"],
        ),
        (
            "Contoso",
            &["Contoso's bill", "Contoso™"],
            &["billing@contoso.com"],
        ),
        ("can", &["I can."], &["I can’t", "cancel"]),
        ("O'Brien", &["Ms O’Brien"], &["Brien"]),
        ("refundable", &["It is refundable"], &["non-refundable"]),
        (
            "not approved",
            &["Not approved."],
            &["It is not. Approved ones are listed."],
        ),
        ("Dr Smith", &["Dr. Smith"], &[]),
        ("round trip", &["a round-trip"], &[]),
        ("C++", &["in C++."], &["in C."]),
        ("straße", &["STRASSE"], &[]),
        ("café", &["Cafe\u{301}"], &["cafés"]),
        ("東京", &["私は東京に住む"], &["京都"]),
        ("1200", &["金额是1200元"], &[]),
        ("กรุงเทพ", &["ไปกรุงเทพมหานคร"], &[]),
        ("✓", &["Done ✓"], &["Done"]),
        (" ", &[], &["a b"]),
    ]);
}

#[test]
fn numbers_match_by_value() {
    check(&[
        (
            "1200",
            &[
                "$1,200.00",
                "1.2k",
                "USD1200",
                "twelve hundred",
                "1.200,00 €",
                "1\u{202f}200",
            ],
            &["-1200", "12000"],
        ),
        (
            "3",
            &["three", "3.", "(3)", "3-day", "Total - 3"],
            &["thirty-three", "2026-03-03", "3:30", "3rd", "0.3"],
        ),
        (
            "10",
            &["10%", "10, 20", "[10,200]"],
            &["100", "10.5", "INV-10", "10.0.0.1", "10k"],
        ),
        (
            "4",
            &["4 bags", "1. Pack 4"],
            &[
                "4,000",
                "HAT004",
                "4. Do this",
                "Steps:\n**4.** Go",
                "4WQ150",
            ],
        ),
        (
            "1",
            &["one invoice", "There is one.", "One", "only one"],
            &[
                "the one you chose",
                "no one",
                "one of them",
                "a one-way trip",
            ],
        ),
        ("21", &["twenty-one"], &["twenty, one"]),
        ("105", &["a hundred and five"], &[]),
        ("1000000000", &["1 billion", "$1bn"], &["1 million"]),
        ("-5", &["−5", "-$5", "it is -5"], &["5", "3-5", "- 5"]),
        (
            "30",
            &["20-30%", "20–30", "$20-$30", "20%-30%"],
            &["555-30-1234"],
        ),
        ("20%", &["20 percent", "20-30%"], &["20", "$20"]),
        (
            "$50",
            &["50 dollars", "USD 50", "Total: 50"],
            &["€50", "50%", "50 bags"],
        ),
        ("4 GB", &["4GB", "four gb"], &["4 MB", "64 GB"]),
        ("12.5", &["$12.50", "Total 12.50"], &[]),
        (
            "1.10",
            &["version 1.10", "v1.10", "$1.10"],
            &["1.1", "1.10.2"],
        ),
        ("3.1", &["Python 3.1"], &["Python 3.10"]),
        ("TLS 1.2", &["TLS1.2"], &["TLS 1.3"]),
        (
            "15:00",
            &["3 PM", "3:00 p.m.", "2026-03-03T15:00:00Z"],
            &["3:00 AM"],
        ),
    ]);
}

#[test]
fn ids_and_dates_match_whole() {
    check(&[
        (
            "INV-1",
            &[
                "**INV-1**.",
                "inv\u{2011}1",
                "`INV-1`",
                "INV-1's",
                "INV-1–INV-3",
            ],
            &["INV-10", "INV-1-2", "X-INV-1"],
        ),
        ("007", &["agent 007"], &["7"]),
        ("7", &[], &["007"]),
        ("mia_li_3668", &["mia\\_li\\_3668"], &[]),
        (
            "12345678901234567891",
            &["12345678901234567891"],
            &["12345678901234567892"],
        ),
        (
            "2026-03-03",
            &[
                "March 3, 2026",
                "the 3rd of March 2026",
                "Mar. 3 2026",
                "3/3/26",
                "03-Mar-2026",
                "2026-03-03T10:00:00Z",
            ],
            &["March 3, 2025", "March 30, 2026", "March 3"],
        ),
        ("March 5", &["2026-03-05", "March 3-5"], &["March 15"]),
    ]);
}

#[test]
fn a_sign_or_a_bound_is_part_of_a_value() {
    check(&[
        (
            "A+",
            &["type A+.", "A positive", "(a+)"],
            &["A-", "a clue", "type A"],
        ),
        ("O-", &["O−", "O-negative"], &["O+", "O-ring"]),
        ("B", &["a B.", "plan B-2 or B"], &["B+", "B-"]),
        (
            "A",
            &["Option A fits", "A is right", "A."],
            &["a dog", "A dog barked"],
        ),
        ("Rex", &["Rex- the dog"], &[]),
        (
            "<5 kg",
            &["< 5kg", "under 5 kg", "less than five kilos"],
            &[">5 kg", "5 kg", "≤5 kg", "not under 5 kg"],
        ),
        (">=18", &["≥ 18", "at least 18"], &[">18"]),
        ("5 kg", &["<5 kg"], &[]),
    ]);
}

#[test]
fn a_part_of_a_date_or_a_fraction_is_no_number() {
    check(&[
        (
            "2",
            &["2 on March 2", "2/day", "2/10"],
            &["March 2", "2 March", "1/2", "½", "2/3", "3/2/2026"],
        ),
        ("2026", &["March 2, 2026", "3/2/2026"], &[]),
        ("1/2", &["1/2 cup", "½"], &["1, 2"]),
        ("80", &["120/80", "$60/$80"], &[]),
    ]);
}

#[test]
fn times_measures_and_dates_match_in_any_spelling() {
    check(&[
        (
            "14:30",
            &["2:30–3:00 PM", "2.30pm", "from 2:30 to 3 p.m."],
            &["2:30-3:00 AM", "2.30", "$2.30"],
        ),
        (
            "11 AM",
            &["11-1 PM", "between 11 and 1 pm"],
            &["11-11:30 PM", "room 11 and 1 PM"],
        ),
        ("2 PM? PM", &["2PM? PM"], &[]),
        ("12.5 kg", &["12.5 kilograms"], &["12.5 grams", "12.5 lb"]),
        ("30 days", &["a 30-day term"], &["30 weeks"]),
        ("4.3.2026", &["March 4, 2026"], &["April 3, 2026"]),
        ("2026/03/04", &["March 4, 2026"], &["April 3, 2026"]),
        ("4-Mar-26", &["2026-03-04"], &["2026-04-03"]),
        ("25/03/2026", &["2026-03-25"], &[]),
        (
            "due 2026-03-04",
            &["It is due March 4th, 2026."],
            &["due March 5, 2026", "paid March 4, 2026"],
        ),
    ]);
}

#[test]
fn values_match_as_people_write_them() {
    check(&[
        ("09:30", &["9:30 AM", "9:30"], &["9:30 PM"]),
        ("11:00", &["11 am"], &["11:00 pm"]),
        ("3:30", &["3:30 PM"], &[]),
        (
            "12:00",
            &["At noon.", "12 noon"],
            &["midnight", "this afternoon"],
        ),
        (
            "1200",
            &["1 200 €", "It is 1 200.", "1.200 €", "1 200,00 €"],
            &["1.200", "1 200 000"],
        ),
        (
            "200",
            &["On May 5 200 came", "100 200 300", "2 200-page books"],
            &["1 200 €"],
        ),
        ("15%", &["15 per cent"], &["15 per day"]),
        (
            "5 days",
            &["5 business days", "five working days"],
            &["5 business weeks"],
        ),
        ("5 business days", &["5 working days"], &["5 days"]),
        (
            "2nd Wednesday",
            &["the second Wednesday"],
            &["the third Wednesday", "twenty-second Wednesday"],
        ),
        (
            "second Wednesday",
            &["the 2nd Wednesday"],
            &["the 22nd Wednesday"],
        ),
        (
            "March 21",
            &["the twenty-first of March"],
            &["the first of March"],
        ),
        (
            "4155550132",
            &["(415) 555-0132", "+1 415.555.0132"],
            &["415 555 0132 9", "415, 555, 0132"],
        ),
        ("+44 7911 123456", &["07911 123456"], &["+33 7911 123456"]),
        ("49.5", &["Refunded 49.50 to you"], &[]),
        ("12.3", &["Lunch 12.30"], &["on Ubuntu 12.30"]),
        ("12.30", &["It is 12.3 in all"], &[]),
        ("2.30", &["It costs 2.3"], &[]),
        (
            "$500",
            &["CAD 500"],
            &["KES 500", "500 CHF", "PHP 500", "500 yen", "500 kg"],
        ),
        (
            "KES 500",
            &["500 shillings", "KSh500"],
            &["UGX 500", "$500"],
        ),
        (
            "300 shillings",
            &["KES 300", "300 shillings"],
            &["300 dollars"],
        ),
        ("5 mg", &["5 mg/day"], &["5 mg/kg", "5 mg per kilogram"]),
        ("5 mg/kg", &["5 mg per kilogram"], &["5 mg"]),
        ("5 mg per kg", &["5mg/kg"], &["5 mg"]),
        ("café", &[r#"{"a": "one\ncaf\u00e9"}"#], &[]),
        ("2", &[], &[r#"{"a": "Send:\n1) this\n2) that"}"#]),
    ]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(1500) })]

    #[test]
    fn any_text_is_read_and_mentions_itself(
        reply in "([0-9]{1,4}|[-.,:/$%€ _*\n'T(é東²–]| |one|hundred|May|th|pm|USD|k|<think>|```|failed){0,12}x"
    ) {
        prop_assert!(Passage::new(&reply).mentions(&reply));
        let mut sources = Sources::default();
        sources.add_text(&reply);
        prop_assert_eq!(text::ungrounded(&reply, &[&sources]), Vec::<String>::new());
        let mut secrets = text::Secrets::default();
        secrets.add_term(&reply);
        secrets.add_value(&reply);
        prop_assert!(!secrets.found_in(&reply).is_empty());
        // These have only to return.
        text::untraced(&reply, &[&Sources::default()]);
        text::is_bare_value(&text::without_reasoning(&reply));
        text::json_in(&reply);
        Phrases::default().read(&reply).shows(Stance::ReportFailure);
    }
}

#[test]
fn marks_stand_where_a_check_would_find_the_phrase() {
    let marked = |text, phrases: &[&str]| {
        let phrases: Vec<String> = phrases.iter().map(ToString::to_string).collect();
        callsheet_text::marked(text, &phrases).join("|")
    };
    assert_eq!(
        marked("Not 13 days, but three days. 3 Days!", &["3 days"]),
        "Not 13 days, but |three days|. |3 Days|!"
    );
    assert_eq!(
        marked("a late fee of 2% applies", &["fee of 2%", "late fee"]),
        "a |late fee of 2%| applies"
    );
    assert_eq!(marked("手数料は無料です", &["無料"]), "手数料は|無料|です");
    assert_eq!(marked("nothing here", &["fee", ""]), "nothing here");
}

#[test]
fn a_decimal_comma_makes_one_number() {
    check(&[
        (
            "5",
            &["5, 5", "4,5,6", "[5,5]", "(5,5)", "seats 4,5"],
            &["5,5 kg", "Es sind 5,5.", "0,5", "5,25%", "5,500"],
        ),
        ("5.5", &["5,5 kg", "(5,5kg)", "4,5-5,5"], &["5, 5"]),
        ("5500", &["5,500", "5'500"], &[]),
        ("0.125", &["0,125 l"], &[]),
    ]);
}
