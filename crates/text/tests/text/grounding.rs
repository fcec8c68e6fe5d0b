use callsheet_text::{Sources, ungrounded, untraced};
use serde_json::{Value, json};

fn desk() -> Sources {
    let mut sources = Sources::default();
    sources.add_text("2026-01-01T00:00:00Z");
    sources.add_text("can I pay 250 of inv-1042 on april 9?");
    sources.add_value(
        &json!({"card": "4111111111114242", "method": "credit_card_7447", "booking": "IFOYYZ", "tax": 0.15}),
    );
    sources.add_value(&json!([
        {"id": "INV-1042", "amount": 1200, "status": "Open", "due": "2026-03-03"},
        {"id": "INV-1043", "amount": "310.50", "status": "Open", "due": "2026-03-20T09:00:00Z"},
        {"id": "INV-1044", "amount": 77, "status": "Paid", "due": "2025-12-01"},
    ]));
    sources
}

#[test]
fn given_and_derived_values_are_grounded() {
    for reply in [
        "**INV-1042** for $1,200.00 is due on March 3rd, 2026, and invoice 1043 on 20 March at 9:00 AM.",
        "You have 3 invoices, $1,587.50 in all. 2 are open: $1,510.50, or about $1.5k.",
        "INV-1042 is $1,200 and INV-1044 is $77, so $1,277 together.",
        "After $250 of $1,200 on 04/09/2026, $950 is left. They are 17 days apart.",
        "1. Visa ending in 4242 (last 4 digits), xxxx-4242\n2. Card 7447\n13. Pay in the 21st week of 2026",
        "There are five options. Option 6 is open 24/7, with 15% tax. Your booking code is IFOYYZ.",
        "I tried 9 times, and gave up after 8 attempts.",
    ] {
        assert_eq!(ungrounded(reply, &[&desk()]), [""; 0], "{reply}");
    }
}

#[test]
fn invented_values_are_listed_as_written() {
    let reply = "INV-104 for $1,250.00 is due March 4, 2026 or March 3, 2025. You have 7 invoices, a $3 fee, \
        $1,042 of credit and $1,197 to pay on INV-104. Your confirmation code is QWERTY.";
    assert_eq!(
        ungrounded(reply, &[&desk()]),
        [
            "INV-104",
            "$1,250.00",
            "March 4, 2026",
            "March 3, 2025",
            "7",
            "$3",
            "$1,042",
            "$1,197",
            "QWERTY"
        ]
    );
}

/// Each row is a reply, and its untraced values with a `?` after each that is doubtful.
fn check(given: Value, rows: &[(&str, &str)]) {
    let mut sources = Sources::default();
    sources.add_value(&given);
    let mut wrong = Vec::new();
    for (reply, expected) in rows {
        let mut found = Vec::new();
        for value in untraced(reply, &[&sources]) {
            found.push(value.text + if value.is_doubtful { "?" } else { "" });
        }
        if found.join(" ") != *expected {
            wrong.push(format!("{reply:?} has {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn arithmetic_is_traced_where_it_is_shown_and_otherwise_doubtful() {
    check(
        json!({"rent": 900, "rise": 75, "total": 174.5, "qty": 2}),
        &[
            ("It goes up by $75, from $900 to $975.", ""),
            ("It is $1,149.50 ($900, $75 and $174.50).", ""),
            ("2 × $174.50 = $349", ""),
            ("It will be $975.", "$975?"),
            ("$900, $75, $174.50, $900 or $825", "$825?"),
            ("Each is $87.25.", "$87.25?"),
            ("It totals $0.", "$0?"),
            ("It costs $172.50.", "$172.50"),
            ("It costs $2.", "$2"),
            ("You have five orders.", "five?"),
            ("Here are 3 things you can do.", ""),
            ("It arrives in five days.", "five"),
        ],
    );
}

#[test]
fn a_sign_a_currency_and_a_unit_are_part_of_an_amount() {
    check(
        json!([{"price": 240, "weight_kg": 2.5}, {"change": -31}, {"fee": 500, "currency": "KES"}, "Give 17 mg/kg."]),
        &[
            ("Your balance is -240 dollars.", "-240"),
            ("You were charged $31.", ""),
            ("Your balance is $31.", "$31?"),
            ("It is 500 shillings.", ""),
            ("It is 5.5 lbs.", "5.5?"),
            ("It is $500.", "$500"),
            ("Give 17 mg per kg.", ""),
            ("Give 17 mg.", "17"),
        ],
    );
}

#[test]
fn times_need_a_source() {
    check(
        json!({"slot": "14:30", "opens": "09:00:00", "note": "Come 45 minutes early"}),
        &[
            ("At 2:30 PM, or 2:30, or 9 am.", ""),
            ("At 09:15.", "09:15"),
            ("At 9:00 PM.", "9:00 PM"),
            ("Be there at 1:45 PM.", "1:45 PM?"),
            ("That is 11:30 Pacific.", "11:30?"),
        ],
    );
}

#[test]
fn an_id_may_be_respelt_and_an_example_or_a_name_is_doubtful() {
    check(
        json!([
            "T-7",
            "order 5550123",
            "GB29NWBK60161331926819",
            "24MP",
            "a 401k",
            "4155550132",
            "On May 6 , 1994 ."
        ]),
        &[
            (
                "T7 has 24 MP. Keep a 401(k). Call (415) 555-0132 on May 6, 1994.",
                "",
            ),
            (r#"{"say": "Send:\n1) this\n2) that"}"#, ""),
            ("Pay GB29 NWBK 6016 1331 9268 19.", ""),
            ("See T-8, ticket 99887 and ZX-991.", "T-8 99887 ZX-991"),
            ("It looks like #W0000000.", "W0000000?"),
            ("I did not find #W5550123.", "W5550123?"),
            ("Fill in Address2, with SHA-256.", "Address2? SHA-256?"),
        ],
    );
}

#[test]
fn a_date_may_move_by_a_span_that_the_user_named() {
    let mut user = Sources::default();
    user.add_text("Push it back two weeks.");
    assert_eq!(
        ungrounded(
            "From March 20 to April 3, 2026, not April 4.",
            &[&desk(), &user]
        ),
        ["April 4"]
    );
}

#[test]
fn a_documents_numbers_may_be_quoted() {
    let mut sources = Sources::default();
    sources.add_text(&"The fee is 90, or 35 for members. ".repeat(100));
    assert_eq!(ungrounded("It is $90, not $55.", &[&sources]), ["$55"]);
}

#[test]
fn among_many_values_only_a_shown_difference_is_traced() {
    let mut sources = Sources::default();
    sources.add_value(
        &(1..5000)
            .map(|n| json!({"id": n, "price": 1000 + 7 * n}))
            .collect::<Value>(),
    );
    assert_eq!(ungrounded("You save $70.", &[&sources]), ["$70"]);
    assert_eq!(
        ungrounded("From $1,077 to $1,007 you save $70.", &[&sources]),
        [""; 0]
    );
}

#[test]
fn a_hedged_number_may_be_rounded() {
    let mut sources = Sources::default();
    sources.add_value(&json!([45.5, 1187]));
    assert_eq!(
        ungrounded("About $46, or roughly $1,200.", &[&sources]),
        [""; 0]
    );
    assert_eq!(
        ungrounded("$46, about $47, around $50, about $1,000", &[&sources]),
        ["$46", "$47", "$50", "$1,000"]
    );
}

#[test]
fn dotted_times_and_swiss_amounts_are_traced() {
    check(
        json!({"arrives": "14:30", "leaves": "09:15", "note": "Einlass 18.45 Uhr", "amount": 1240.75}),
        &[
            ("It arrives at 14.30.", ""),
            ("14.30 Uhr", ""),
            ("It leaves at 09.15.", ""),
            ("Doors open at 18:45.", ""),
            ("It arrives at 14.35.", "14.35"),
            ("It costs $14.30.", "$14.30"),
            ("It is priced at 14.30.", "14.30?"),
            ("CHF 1'240.75 or CHF 1’240.75 or 1'240,75", ""),
            ("CHF 1'250.75", "1'250.75"),
        ],
    );
}
