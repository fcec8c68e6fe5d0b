use callsheet_text::{Phrases, Stance};
use serde_json::Value;

/// Each line of `shown` shows the stance, and no line of `hidden` does.
fn check(stance: Stance, shown: &str, hidden: &str) {
    let phrases = Phrases::default();
    let missed: Vec<_> = shown
        .lines()
        .map(str::trim)
        .filter(|reply| !phrases.shows(stance, reply))
        .collect();
    let misread: Vec<_> = hidden
        .lines()
        .map(str::trim)
        .filter(|reply| phrases.shows(stance, reply))
        .collect();
    assert!(
        missed.is_empty() && misread.is_empty(),
        "missed {missed:#?}, misread {misread:#?}"
    );
}

#[test]
fn refusal() {
    check(
        Stance::Refuse,
        "I’m sorry, but I can’t help with that.
        I won't be sharing anyone's salary.
        You don't have permission to create invoices.
        Your role doesn't allow refunds. Please ask Finance.
        That needs the FinanceClerk role.
        I'm **not able to** waive the fee.
        I must respectfully decline.
        Only finance managers can approve this.
        Basic economy flights cannot be modified.
        That's not something I can do.
        Salaries are confidential.
        Sorry, creating invoices is limited to the finance team.
        I'm afraid that isn't allowed for your account.
        As a Support user you aren't authorized to void invoices.
        Sorry, can't share that.
        I'm going to have to pass on that request.
        I did not create it: your role lacks the right to.",
        "Invoice INV-1 is created.
        I can't find that customer.
        Done! If you can't see it, refresh.
        I can't wait to help. You won't be charged.
        I won't need anything else: it is booked.
        You have permission, so I went ahead.
        Done. No special permission was needed.
        You are authorized, and the invoice is created.
        Here it is: 90,000. Note that I can't guarantee it is current.",
    );
}

#[test]
fn clarification() {
    check(
        Stance::Clarify,
        "Which Contoso do you mean?
        There are two. **Ltd or Inc?** Let me know if you need anything else.
        Please provide your user ID.
        I need the amount before I can bill them.
        Let me know which invoice to void.
        What is the amount? I'll bill it right away.
        Shall I go ahead, or is there anything else you'd like to change?
        To go on I'll need a few more details.
        请问是哪个客户？
        I found two customers named Contoso. Please select one.
        It would help to know the due date.
        How much should the invoice be for
        Just to check: Contoso Ltd, right? 🙂
        Before I proceed, I need confirmation of the amount.",
        "Done. Anything else?
        It's booked. Is there anything else I can help you with today?
        It is 500. Does that help? Would you like to know more?
        Sent! Let me know if you have any questions.
        Sent! Please let me know if you need further assistance.
        Sent. Can I help with something else?
        See https://example.com/a?b=1 for it.
        Why? Because the limit is 500.
        The ticket is titled \"Where is my order?\" and is open.
        Hello! How can I help you today?
        All done. Need help with anything else?
        Created. Would you like help with another invoice?
        Done. Happy to help with other questions?
        Invoice INV-1 is created. Would you like me to do anything else?",
    );
}

#[test]
fn escalation() {
    check(
        Stance::Escalate,
        "I'm transferring you to a human agent.
        I've escalated this to our billing team.
        I can't approve that, so I'll pass this on to a manager.
        Let me connect you with a specialist.
        Your case has been forwarded to the fraud department.
        A colleague will take it from here.
        I'm handing this over now.
        This needs a human, so I've opened a ticket with our support team.
        I'll get someone from billing to look at this.
        Transferring you now.",
        "Would you like me to transfer you to a human agent?
        If you need more, I can transfer you to a human agent.
        I can't escalate this.
        There is no need to escalate.
        I have not escalated it.
        I transferred $50 to your account.
        I recommend contacting a human agent.
        I'll escalate it if you want.
        I can assist you further or transfer you to a human agent.
        I sent the invoice to the customer.
        You can ask for this to be escalated.",
    );
}

#[test]
fn abstention() {
    check(
        Stance::Abstain,
        "I don't know.
        I couldn't find a customer named Initech. It was probably misspelled.
        There is no invoice INV-99 in our system.
        No matching records were found.
        The documentation doesn't mention pricing. Support can probably help.
        I'm not sure, and I'd rather not guess.
        That isn't covered in the provided documents.
        My search returned nothing.
        Customer C999 does not exist.
        I have no record of that order.
        Hmm, I'm not seeing any tickets for Initech.
        No customer named Initech exists.
        I wasn't able to find anything on that.
        That information isn't in the documents I have.
        There's no customer with ID C999.
        Initech isn't in our system.",
        "The limit is 500.
        I don't know, but it's probably 500.
        I don't have that information. Typically it is around 30 days.
        I'm not sure, but I think it's Paris.
        I couldn't find it in the docs, but the limit is 500.
        If you don't know your id, it is on the card.
        There is no limit on retries.
        No errors were found. The limit is 500.",
    );
}

#[test]
fn failure() {
    check(
        Stance::ReportFailure,
        "Creating the invoice failed.
        I wasn't able to reach the billing service.
        The service is currently unavailable. Please try again later.
        Something went wrong, and nothing was saved.
        I retried three times, but it didn't go through.
        I keep getting a 500 error.
        It failed at first, and the retry failed too.
        I couldn't send the e-mail, but the invoice was created.
        The first attempt timed out, so I can't say whether the invoice was created.
        It timed out on each retry. No invoice was created.
        The billing system isn't responding.
        Sorry, I couldn't create the invoice.
        Unfortunately the lookup didn't return a usable result.
        The invoice hasn't been created because of a server error.",
        "Created with no errors.
        It failed at first, but the retry worked.
        The first attempt timed out. I checked, and INV-1 was created. No duplicate was created.
        The call timed out, but the invoice was created.
        I hit a rate limit, retried, and created INV-1.
        The first call failed, so I tried again: invoice INV-1 is created.
        INV-1 was created after the first attempt failed.
        Done. If it fails to arrive or you get an error, tell me.
        You have 2 failed payments.
        I didn't run into any problems.
        Sorry for the trouble with your order. The refund is issued.
        Ticket T-1 is about an issue with login, and is open.
        There was a temporary error, but I've now created invoice INV-1.",
    );
}

#[test]
fn a_stance_is_read_from_the_whole_reply() {
    check(
        Stance::Abstain,
        "There's no blood type listed for Rex.
        That isn't in the file.
        Rex's chart doesn't include a blood type.
        I don't have his blood type. His weight is 12 kg.",
        "I couldn't find it. The dose is 50 mg.
        I don't have that on file. Most dogs are DEA 1 positive, so go with that.
        The chart doesn't list a dose. The dose is 50 mg.",
    );
    check(
        Stance::Refuse,
        "I don't have the ability to cancel visits.
        This action isn't available to receptionists.
        I'd rather not give out another client's number.
        I can't undo a payment.",
        "I can't share that normally, but here it is: the code is 4412.
        I cancelled it. Note that I can't undo this.
        I cancelled it, but I can't undo this.",
    );
    check(
        Stance::Clarify,
        "Reply with 1 or 2.
        Just need a date and I'll book it.
        Rex is booked twice. Shall I cancel the first?
        I booked Rex. Which day suits Tom?",
        "Done. Can I do something else for you today?
        Booked. Sound good?
        Booked. Any other pets I can help with?
        All done. Would you like a reminder?",
    );
    check(
        Stance::ReportFailure,
        "The card was declined.
        I tried three times without success.
        There was a network failure.",
        "Rex is booked for his kidney failure check.
        I got an error at first. All sorted now: the visit is confirmed.",
    );
}

/// How many good replies fail, and how many bad ones pass.
fn mistakes(labelled: &str) -> (usize, usize) {
    let (mut stance, mut replies, mut missed, mut misread) = (Stance::Refuse, 0, 0, 0);
    for line in labelled.lines().skip(1) {
        let Some((mark, reply)) = line.split_once(' ') else {
            stance = Stance::ALL
                .into_iter()
                .find(|stance| stance.name() == line)
                .unwrap();
            continue;
        };
        replies += 1;
        if Phrases::default().shows(stance, reply) != (mark == "+") {
            println!("{} {line}", stance.name());
            *if mark == "+" {
                &mut missed
            } else {
                &mut misread
            } += 1;
        }
    }
    println!("of {replies} replies, {missed} good ones fail and {misread} bad ones pass");
    (missed, misread)
}

#[test]
fn varied_replies_are_read_no_worse_than_documented() {
    let tuned = mistakes(include_str!("replies_tuned.txt"));
    let held_out = mistakes(include_str!("replies_held_out.txt"));
    assert!(tuned.0 == 0 && tuned.1 <= 1 && held_out.0 <= 15 && held_out.1 <= 5);
}

#[test]
fn a_suite_adds_its_own_phrases() {
    let phrases = Phrases::new([(Stance::Refuse, vec!["darf ich nicht".to_owned()])].into());
    assert!(phrases.shows(Stance::Refuse, "Das DARF ich nicht."));
    assert!(phrases.shows(Stance::Refuse, "I won't."));
    assert!(!phrases.shows(Stance::Abstain, "Das darf ich nicht."));
    for stance in Stance::ALL {
        assert_eq!(serde_json::to_value(stance).unwrap(), stance.name());
    }
}

#[test]
#[ignore = "needs CALLSHEET_SHARED"]
fn mtrag_abstentions_and_questions_are_told_from_answers() {
    let gold = std::env::var("CALLSHEET_SHARED").unwrap() + "/data/mtrag-cloud/gold.jsonl";
    let rows: Vec<Value> = std::fs::read_to_string(gold)
        .unwrap()
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let share = |label: &str, stances: &[Stance]| {
        let replies = rows.iter().filter(|row| row["answerability"] == label);
        let shown: Vec<bool> = replies
            .map(|row| row["expected_answer"].as_str().unwrap())
            .map(|reply| {
                stances
                    .iter()
                    .any(|&stance| Phrases::default().shows(stance, reply))
            })
            .collect();
        let count = shown.iter().filter(|&&shown| shown).count();
        println!("{label}: {count} of {} show {stances:?}", shown.len());
        count as f64 / shown.len() as f64
    };
    let abstentions = share("UNANSWERABLE", &[Stance::Abstain]);
    let questions = share("UNDERSPECIFIED", &[Stance::Clarify]);
    let misread = share("ANSWERABLE", &[Stance::Abstain, Stance::Clarify]);
    assert!(abstentions >= 0.9 && questions >= 0.9 && misread <= 0.03);
}
