use callsheet_text::{Sources, ungrounded};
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
        "After $250 on 04/09/2026, $950 is left. They are 17 days apart.",
        "1. Visa ending in 4242 (last 4 digits), xxxx-4242\n2. Card 7447\n13. Pay $0 in the 21st week of 2026",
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

#[test]
fn a_difference_may_span_sources_but_a_sum_may_not() {
    let [mut first, mut second] = [Sources::default(), Sources::default()];
    first.add_value(&json!({"amount": 900}));
    second.add_value(&json!({"amount": 140}));
    assert_eq!(ungrounded("$760 or $1,040", &[&first, &second]), ["$1,040"]);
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
fn a_documents_numbers_are_quoted_but_not_subtracted() {
    let mut sources = Sources::default();
    sources.add_text(&"The fee is 90, or 35 for members. ".repeat(100));
    assert_eq!(ungrounded("It is $90, not $55.", &[&sources]), ["$55"]);
}

#[test]
fn among_many_values_only_stated_ones_are_subtracted() {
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
