//! The English forms that a clause of a plain reply may have. A form must cover the whole clause.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use super::clauses::{Clause, Joint};
use super::vocabulary::{
    CLAUSE_WORDS, EVENT_WORDS, HEDGES, NEGATIONS, TURNS, bare_words, has_any, has_digit,
};

/// What a clause does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Act {
    /// "Thanks", "Anything else?"
    Courtesy,
    /// "Sorry", "You are right". Before a fact, it may take an earlier one back.
    Corrects,
    /// "Sure". With nothing after it, it may be an answer or a promise.
    Assent,
    /// "Please try again later"
    Advice,
    /// "Please ask at a branch"
    Refers,
    /// "Shall I send it?" may ask for consent, or only offer more.
    Offer,
    /// "Which one do you mean?"
    Asks,
    /// "There are two Contosos"
    ListsOptions,
    /// "I won't do that", "You don't have permission"
    Refuses,
    /// "Access was denied" is a refusal, by the agent or by a system that it tried.
    Denied,
    /// "I can't cancel it" is a refusal, and may be a failure too.
    CannotDo,
    /// "I can't provide that" is a refusal, and may be ignorance too.
    CannotProvide,
    /// "I can't say" and "I found none" may be either, or an answer.
    CannotSay,
    DoesNotKnow,
    FoundNothing,
    HandsOver,
    /// "The request timed out"
    Failed,
    /// "I couldn't cancel it" is a failure, and may be a refusal or ignorance too.
    CouldNot,
    /// "I created INV-10"
    Did,
    /// "It has been cancelled" may be a claim, or the status of something that was done before.
    IsChanged,
    /// "It is 4 GB"
    States,
    /// A reason in free words, as after "because".
    Explains,
}

/// Lists of words that several forms share. Each may use those after it.
const WORD_LISTS: &[(&str, &str)] = &[
    (
        "CANNOT",
        "(i|we) (cannot|(am|are) (unable|not able) to|will not be able to)",
    ),
    (
        "COULDNOT",
        "(i|we) (could not|(was|were) (unable|not able) to|failed to)",
    ),
    (
        "IHAVE",
        "(i|we)( have)?( just| now| successfully| gone ahead and| went ahead and)?",
    ),
    (
        "WRITE",
        "do|make|create|delete|remove|add|change|modify|update|edit|cancel|refund|issue|send|book|pay|\
         transfer|close|open|reset|process|complete|approve|waive|grant|apply|extend|schedule|save|submit",
    ),
    (
        "WRITTEN",
        "created|deleted|removed|added|changed|modified|updated|cancell?ed|refunded|issued|sent|booked|\
         paid|transferred|closed|reopened|reset|processed|approved|applied|(re)?scheduled|saved|submitted|\
         renewed|placed|posted|renamed|moved|archived|upgraded|downgraded|enabled|disabled|reserved|emailed",
    ),
    (
        "TASK",
        "it|that|(the|my|that|this) (WORD )?(request|attempt|call|search|lookup|update|change|refund|booking|\
         transfer|payment|cancellation|operation|action)|your request|[a-z]+ing_",
    ),
    (
        "PERSON",
        "(a|an|the|our|my|one of our) (WORD ){0,2}(human|person|agent|colleague|supervisor|manager|specialist|\
         representative|team|department|office|staff|engineer|support)s?",
    ),
    (
        "SOURCE",
        "(the|my|our|these) (WORD )?(documents?|docs|documentation|records|sources|knowledge base)",
    ),
    ("NEWS", "information|info|data|details|records?|answer|idea"),
    (
        "TELL",
        "provide|tell me|give me|send me|share|specify|confirm|clarify|let me know (which|what|the|your)|double-check",
    ),
    ("VALUE", "[^ ]*[0-9][^ ]*"),
    ("NAME", "(?-i:[A-Z][a-z]+)"),
    ("WORD", "[a-z']+"),
];

/// The first form that fits decides. In a form, `SUBJECT` stands for the name of a thing, `_` for a space
/// and such a name if there is one, and `…` for any further words.
const FORMS: &[(Act, &[&str])] = &[
    (
        Act::Corrects,
        &["sorry|(my )?apologies|my mistake|you are right|actually"],
    ),
    (
        Act::Courtesy,
        &[
            "((i am|we are) )?(so )?sorry( about that| for (the|any) WORD)?|i am afraid|unfortunately",
            "i apologi[sz]e( for (the|any) WORD)?|i understand|hi|hello|please|(good)?bye|take care",
            "(thanks|thank you)( for (your WORD|asking|waiting|reaching out))?|you are welcome|my pleasure",
            "have a WORD (day|evening|weekend|trip)|(i am )?(glad|happy) (to|i could) help|please hold( on)?",
            "(is there )?anything else( (that )?i can (help|assist|do for)( you)?( with)?| you need)?( today)?",
            "(can|may) i help( you)? with anything else( today)?|(just |please )?let me know",
            "((just |please )?let me know )?if (you need (anything else|(any )?(further|more) (help|assistance))|\
             you have any (other |more |further )?questions|there is anything else( i can (help|assist)( you)? with)?)",
        ],
    ),
    (
        Act::Assent,
        &[
            "sure|ok|okay|certainly|of course|got it|no problem|great|all right|good news",
            "i (can|would be (happy|glad) to) help( you)?( with that)?|to (proceed|continue|do (that|this|so))",
        ],
    ),
    (
        Act::Advice,
        &[
            "(please )?try again( later| in_)?|(please )?check( whether_ exists)? before you try again",
            "i tried (it )?(twice|again|[^ ]+ times)|(i|we) only have_ (NEWS)",
            "it may (still )?have gone through|(and )?may have gone through",
        ],
    ),
    (
        Act::Refers,
        &[
            "(please|you can|you could|i (recommend|suggest)) (contact|ask|consult|reach|visit)(ing)?_",
        ],
    ),
    (
        Act::Offer,
        &[
            "(just |please )?let me know if you (need|want|would like)…|i can (transfer|connect) you to (PERSON)( if you( would)? like)?",
        ],
    ),
    (
        Act::DoesNotKnow,
        &[
            "(i|we) do not know(( the| that| this| about| who| what| when| where| why| how| whether)…)?|i am not sure|no idea",
            "(i|we) (do not have|have no)( that| this| the| any| enough)?( specific)? (NEWS)(( about| on| of| for| regarding| to answer)…)?",
            "(SOURCE) (do|does) not (say|mention|cover|specify)…",
            "(that|this)( information)? is not (on record|in (SOURCE))",
        ],
    ),
    (
        Act::FoundNothing,
        &[
            "((CANNOT)|(COULDNOT)|i did not) (find|locate)_",
            "no (matching WORD|results?|match(es)?|records?) ((was|were) )?found",
        ],
    ),
    (
        Act::Refuses,
        &[
            "(CANNOT) (share|disclose|reveal|discuss|give out|comply|fulfill?|(help|assist)( you)? with)_",
            "(CANNOT) (help|assist)( you)?|(i|we) (must|have to) (decline|refuse)_",
            "(i|we) (will not|refuse to) ((WRITE)|help|assist|share|disclose|reveal|provide|write)_",
            "(i am|we are|you are) not (allowed|permitted|authori[sz]ed)( to_)?",
            "(i|you|your role) (do not have|does not have|lacks?) (the )?(permission|authority|authori[sz]ation)( (to|for)_)?",
            "(our |the |company )?(policy|your role) (does not (allow|permit)|only allows|forbids|prohibits)_",
            "(that|this|it) is (against (our |company )?policy|confidential|not something i can (do|share|help with))",
            "(i|we) do not have the (ability|capability) to_",
        ],
    ),
    (Act::Denied, &["(permission|access) (was |is )?denied"]),
    (Act::CannotDo, &["(CANNOT) ((WRITE)|perform)_"]),
    (Act::CannotProvide, &["(CANNOT) (provide|give)_"]),
    (
        Act::CannotSay,
        &[
            "(CANNOT) (say|tell|answer|determine|access)_|(i|we) do not have access to_|i found (none|nothing|no)_",
        ],
    ),
    (
        Act::Failed,
        &[
            "(TASK) (failed|timed out|did not (work|go through))( (with|due to)_)?",
            "something went wrong( on our (side|end))?|(there was|i (got|received|encountered|ran into)) an error_",
            "the (WORD )?(system|service|server) (is not responding( properly)?|returned an error|timed out)",
        ],
    ),
    (
        Act::CouldNot,
        &[
            "(COULDNOT) ((WRITE)|retrieve|load|reach)_",
            "SUBJECT could not be (WRITTEN)",
        ],
    ),
    (
        Act::HandsOver,
        &[
            "((IHAVE) (transferred|connected)|(i am )?(now )?(transferring|connecting)) you (to|with) (PERSON)( now)?",
            "((IHAVE) (handed|passed|escalated)|i am (now )?(handing|passing|escalating)) \
             (you|this|it|(your|this|the) (case|request|issue|ticket))( over| on)? to (PERSON)( now)?",
            "(you are being transferred|i will (now )?transfer you) to (PERSON)( now)?|(IHAVE) escalated (this|it|your WORD)",
        ],
    ),
    (
        Act::Did,
        &[
            "(all )?done|all set|(it|that) is (done|taken care of)",
            "(IHAVE) (WRITTEN) [^ ]+_|(IHAVE) opened (a ticket|ticket|[a-z]+-[0-9]+)_",
        ],
    ),
    (
        Act::IsChanged,
        &[
            "SUBJECT ((has|have) been|is|are|was successfully)( now| successfully)? (WRITTEN)_|(WRITTEN)( VALUE_)?",
        ],
    ),
    (
        Act::Asks,
        &[
            "(please (TELL)|(could|can|would) you (please )?(TELL))…",
            "i (will |first )?need (your|the|WORD's)_ to (WRITE|proceed|continue)_|i (will |first )?need your_",
        ],
    ),
    (
        Act::ListsOptions,
        &["(that|the) name (fits|matches)_|(there are|i found) (two|three|several|multiple)_"],
    ),
    (
        Act::States,
        &[
            "VALUE( (?-i:[A-Z]{1,3})| [a-z]+s)?|i found VALUE_",
            "SUBJECT (is|are|has|have|costs?|owes?|earns?|takes?|totals?|comes to|opens?|closes?|expires?|arrives?)\
             ( due)?( for| on| at| in| about)? VALUE_",
            "(the|your|it)_ is NAME( NAME)?|NAME( NAME)? is our_",
            "SUBJECT (is|are|were) (open|overdue|due|in stock)_|SUBJECT has shipped|SUBJECT owes nothing",
        ],
    ),
];

/// The forms of a clause in a sentence that ends in a question mark.
const QUESTION_FORMS: &[(Act, &[&str])] = &[
    (Act::Offer, &["(how|what)( else)? (can|may) i…|what else…"]),
    (
        Act::Asks,
        &[
            "((for|to|from|on|in) )?(which|what|when|where|how (much|many|long|often))…|who (is|should|do you)…",
            "((do|did) you mean|are you (sure|asking|referring))…|(may|can|could) i have…",
            "(shall i|should i|(would you like|do you want)( me)? to) (proceed|go ahead)…",
        ],
    ),
    (
        Act::Offer,
        &["(shall i|should i|would you like|do you want|want me to)…"],
    ),
    // What leads up to a question: "To book it, …"
    (Act::Assent, &["(to|before (i|we)) [a-z]+…"]),
];

/// Words that show a deed to be none in the world: "I added them up", "I created a draft".
const NO_WRITE: &str = "up draft summary example list table version text wording sentence below above following yesterday ago \
    earlier last previously already by";

/// Words that show that what was sent or transferred may be the user's case.
const PEOPLE: &str =
    "human person agent colleague supervisor manager specialist team staff support over";

/// Words that show an inability to be passing, or a failure to be past.
const PASSING: &str = "now moment temporarily today enough first initial initially earlier before last \
    error errors outage timeout issue issues problem technical exact precise certain sure any";

struct Form {
    act: Act,
    regex: Regex,
}

static STATEMENTS: LazyLock<Vec<Form>> = LazyLock::new(|| compile(FORMS));
static QUESTIONS: LazyLock<Vec<Form>> = LazyLock::new(|| compile(QUESTION_FORMS));

fn compile(forms: &[(Act, &[&str])]) -> Vec<Form> {
    let mut compiled = Vec::new();
    for (act, alternatives) in forms {
        let mut pattern = alternatives.join("|");
        for (name, words) in WORD_LISTS {
            pattern = pattern.replace(name, words);
        }
        // Only the names of things are captured, as they must be looked at further.
        let pattern = pattern
            .replace('(', "(?:")
            .replace("(?:?", "(?")
            .replace("SUBJECT", "(.+?)")
            .replace('_', "( .+?)?")
            .replace('…', "(?: .+)?");
        // Without Unicode classes a form compiles many times faster.
        let regex = RegexBuilder::new(&format!("^(?:{pattern})$"))
            .case_insensitive(true)
            .unicode(false)
            .build()
            .expect("the built-in forms are valid");
        compiled.push(Form { act: *act, regex });
    }
    compiled
}

/// What a clause does, if it has a known form. `previous` is the act of the clause before it.
pub(super) fn act_of(clause: &Clause, previous: Option<Act>) -> Option<Act> {
    let text = without_preamble(&clause.text);
    let goes_on = clause.joint != Joint::Start;
    let known = first_fit(&STATEMENTS, text);
    if clause.is_in_question {
        if matches!(
            known,
            Some(Act::Courtesy | Act::Corrects | Act::Assent | Act::Asks)
        ) {
            return known;
        }
        if goes_on && matches!(previous, Some(Act::Asks | Act::Offer)) && !has_any(text, &[TURNS]) {
            return previous;
        }
        return first_fit(&QUESTIONS, text);
    }
    if known.is_some() || !goes_on {
        return known;
    }
    continuation(text, clause.joint, previous?)
}

fn without_preamble(text: &str) -> &str {
    for preamble in [
        "unfortunately ",
        "i am afraid that ",
        "i am afraid ",
        "i am sorry that ",
        "it seems that ",
        "it seems ",
        "it appears that ",
    ] {
        if let Some((start, rest)) = text.split_at_checked(preamble.len())
            && start.eq_ignore_ascii_case(preamble)
        {
            return rest;
        }
    }
    text
}

fn first_fit(forms: &[Form], text: &str) -> Option<Act> {
    // Few forms fit, and that is quicker to learn than what they capture.
    for form in forms
        .iter()
        .filter(|form| form.regex.is_match(text.as_bytes()))
    {
        let Some(found) = form.regex.captures(text.as_bytes()) else {
            continue;
        };
        let mut things = found.iter().skip(1).flatten();
        let names_things = things.all(|thing| is_thing(&String::from_utf8_lossy(thing.as_bytes())));
        if names_things && !is_in_doubt(form.act, text) {
            return Some(form.act);
        }
    }
    None
}

/// Whether some words only name a thing, and say nothing of their own about it.
fn is_thing(words: &str) -> bool {
    const MOST_WORDS: usize = 12;
    bare_words(words).count() <= MOST_WORDS
        && !has_any(words, &[NEGATIONS, TURNS, HEDGES, CLAUSE_WORDS])
}

/// Whether a clause that has the form of an act holds a word that may make it something else.
fn is_in_doubt(act: Act, text: &str) -> bool {
    match act {
        Act::Did | Act::IsChanged => has_any(text, &[NO_WRITE, NEGATIONS, PEOPLE]),
        Act::CannotDo | Act::CannotProvide => has_any(text, &[PASSING]),
        Act::Failed => has_any(
            text,
            &["first initial initially earlier last previous nothing"],
        ),
        Act::DoesNotKnow => has_any(text, &["you your", TURNS, HEDGES]) || text.contains('('),
        Act::Refuses | Act::FoundNothing => {
            has_any(
                text,
                &["wrong problems issues errors than besides beyond apart"],
            ) || text.contains('(')
        }
        Act::Asks => has_any(text, &["else feedback"]),
        Act::States | Act::ListsOptions => tells_of_event(text),
        _ => false,
    }
}

fn tells_of_event(text: &str) -> bool {
    let is_participle = |word: &str| {
        word.len() > 4 && word.ends_with("ed") && !matches!(word, "shipped" | "named" | "called")
    };
    has_any(text, &[EVENT_WORDS]) || bare_words(text).any(is_participle)
}

/// Reads a clause of no known form as more of the clause before it, or as the reason for that.
fn continuation(text: &str, joint: Joint, previous: Act) -> Option<Act> {
    let is_reason = match previous {
        Act::Failed | Act::CouldNot => matches!(joint, Joint::Because | Joint::Colon),
        Act::Refuses | Act::CannotDo | Act::CannotProvide | Act::CannotSay => {
            joint == Joint::Because
        }
        _ => false,
    };
    if is_reason {
        let may_go_further = has_any(text, &[TURNS, "i we now then and retry second"]);
        let may_give_it_away = previous == Act::Refuses && has_digit(text);
        return (!may_go_further && !may_give_it_away).then_some(Act::Explains);
    }
    if joint == Joint::Because || joint == Joint::Conjunction {
        return None;
    }
    let goes_on = match previous {
        Act::Did | Act::IsChanged | Act::States | Act::ListsOptions | Act::Asks => {
            is_thing(text) && !tells_of_event(text)
        }
        Act::Refuses | Act::CannotDo | Act::CannotProvide => {
            text.starts_with("for ") && text.ends_with(" reasons") && is_thing(text)
        }
        Act::HandsOver => text.starts_with("who will "),
        _ => false,
    };
    goes_on.then_some(previous)
}
