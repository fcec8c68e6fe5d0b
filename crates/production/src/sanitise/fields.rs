//! Values that are private because of the field that holds them, in JSON or written out as `key: value`.

use std::ops::Range;
use std::sync::LazyLock;

use callsheet_text::is_among;
use foldhash::HashMap;
use serde_json::{Map, Value};

use super::patterns::{digits, looks_random};
use super::view::Words;
use super::{Kind, Rules};

/// A key ends in one of these, in any case and spacing.
const ENDINGS: &[(Kind, &str)] = &[
    (
        Kind::Name,
        "firstname lastname fullname givenname familyname middlename maidenname legalname surname forename nickname nameoncard cardholder accountholder",
    ),
    (Kind::Email, "email emailaddress"),
    (
        Kind::Phone,
        "phone phones phonenumber phonenumbers phoneno telephone tel mobile mobilenumber cell cellphone fax msisdn whatsapp contactnumber",
    ),
    (Kind::Card, "card cardnumber cardno creditcard ccnumber pan"),
    (
        Kind::Account,
        "accountnumber accountno accountnum acctno acct account bankaccount iban routingnumber sortcode",
    ),
    (
        Kind::NationalId,
        "ssn socialsecuritynumber nationalid nationalidnumber taxid passport passportnumber passportno licensenumber licencenumber driverslicense nino insurancenumber aadhaar cpf",
    ),
    (
        Kind::Secret,
        "password passwd pwd passphrase passcode pin cvv cvc otp secret secretkey apikey accesskey privatekey token authorization cookie",
    ),
    (Kind::BirthDate, "dob dateofbirth birthdate birthday"),
    (
        Kind::Address,
        "address1 address2 addressline1 addressline2 street streetaddress address",
    ),
];
const PEOPLE: &str = "user customer client passenger patient employee contact author owner recipient sender guest member \
    person people profile holder assignee manager traveler traveller student buyer payee payer beneficiary driver caller requester";
const THINGS: &str = "product item sku price file document company organization organisation hotel restaurant airport city \
    project plan tool agent model service category event place";
/// What stands in a field that has no value.
const BLANKS: &str = "none null nil na true false unknown undefined redacted string required optional user customer guest \
    admin test anonymous assistant agent system the of and mr mrs ms dr";

/// The small words inside a name.
pub(super) const PARTICLES: &str =
    "de da del della dos das du van von der den ter bin bint ibn al el la le las los di";

pub(super) fn is_blank(folded: &str) -> bool {
    folded.is_empty() || is_among(folded, BLANKS)
}

fn mentions(key: &Words, list: &str) -> bool {
    key.each()
        .any(|word| is_among(word.strip_suffix('s').unwrap_or(word), list))
}

/// What a key says of the values below it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Field {
    #[default]
    Open,
    /// The user has said that it is not private.
    Kept,
    /// Part of a tool's schema, whose keys name arguments and hold none.
    Schema,
    Is(Kind),
    /// It holds a person's name, or a record about a person.
    Person,
    /// A `name`, which may be a thing's.
    Name,
}

impl Field {
    /// `path` ends in the key. `record` is the map that has it.
    pub fn of(path: &[&str], record: Option<&Map<String, Value>>, rules: &Rules) -> Self {
        let Some((key, above)) = path.split_last() else {
            return Self::Open;
        };
        let key = Words::of(key);
        if !rules.fields.is_empty() || !rules.keep_fields.is_empty() {
            let path = Words::of(&path.join("."));
            if path.ends_in(&rules.fields) {
                return Self::Is(Kind::Field);
            } else if path.ends_in(&rules.keep_fields) {
                return Self::Kept;
            }
        }
        if let Some(kind) = kind_of(&key) {
            return Self::Is(kind);
        }
        let mut last = key.each().rev();
        let (last, before) = (last.next().unwrap_or_default(), last.next());
        match (before, last) {
            (Some(before), "name" | "names") if is_among(before, PEOPLE) || before == "display" => {
                Self::Is(Kind::Name)
            }
            (None, "username") => Self::Is(Kind::Name),
            (None, "first" | "last" | "middle" | "given" | "family")
                if above.last() == Some(&"name") =>
            {
                Self::Is(Kind::Name)
            }
            (None, "name" | "names") => {
                let parent = Words::of(above.last().unwrap_or(&""));
                let siblings = || record.into_iter().flatten().map(|(key, _)| Words::of(key));
                let is_personal = |key: Words| {
                    matches!(
                        kind_of(&key),
                        Some(Kind::Email | Kind::Phone | Kind::BirthDate | Kind::NationalId)
                    )
                };
                if mentions(&parent, PEOPLE) && !mentions(&parent, THINGS)
                    || siblings().any(is_personal)
                {
                    Self::Is(Kind::Name)
                } else if mentions(&parent, THINGS)
                    || siblings().any(|key| key.ends_in("sku price productid"))
                {
                    Self::Open
                } else {
                    Self::Name
                }
            }
            _ if is_among(last.strip_suffix('s').unwrap_or(last), PEOPLE) => Self::Person,
            _ => Self::Open,
        }
    }

    /// The kind of a value in this field, if it is private.
    pub fn kind(self, value: &str) -> Option<Kind> {
        let kind = match self {
            Self::Open | Self::Kept | Self::Schema => return None,
            Self::Person | Self::Name => Some(Kind::Name)
                .filter(|_| value.contains(' ') && capitalised(value) == value.len())?,
            Self::Is(kind) => kind,
        };
        let fits = match kind {
            Kind::Email => value.contains('@'),
            Kind::Phone | Kind::NationalId | Kind::BirthDate => digits(value) >= 4,
            Kind::Card | Kind::Account => digits(value) >= 5,
            Kind::Secret => value.len() >= 3,
            Kind::Address => value.contains(' '),
            _ => true,
        };
        (fits && (kind == Kind::Field || !is_blank(&super::view::fold(value)))).then_some(kind)
    }

    /// Whether it goes for this entry of a map below it, which has no meaning of its own.
    pub fn covers(self, key: &str) -> bool {
        match self {
            Self::Is(
                Kind::Phone | Kind::Card | Kind::Account | Kind::NationalId | Kind::Secret,
            ) => is_among(key, "number value home work primary"),
            Self::Is(Kind::Address) => key.to_lowercase().starts_with("line"),
            _ => false,
        }
    }

    /// Whether it goes for everything in a map below it.
    pub fn is_inherited(self) -> bool {
        matches!(self, Self::Kept | Self::Schema | Self::Is(Kind::Field))
    }
}

fn kind_of(key: &Words) -> Option<Kind> {
    static KINDS: LazyLock<HashMap<&str, Kind>> = LazyLock::new(|| {
        ENDINGS
            .iter()
            .flat_map(|(kind, endings)| endings.split(' ').map(|ending| (ending, *kind)))
            .collect()
    });
    key.endings().find_map(|ending| KINDS.get(ending).copied())
}

/// The length of the name that `text` starts with: up to six words, which start with a capital or are particles.
pub(super) fn capitalised(text: &str) -> usize {
    let (mut end, mut at) = (0, 0);
    for word in text
        .split(' ')
        .take(6)
        .take_while(|word| *word != "I" && !word.starts_with("I'"))
    {
        let letters = word
            .find(|c: char| !c.is_alphabetic() && !"'-".contains(c))
            .unwrap_or(word.len());
        let is_initial = word.len() == 2 && word.ends_with('.');
        match word.starts_with(char::is_uppercase) {
            true => end = at + letters,
            false if end > 0 && is_among(word, PARTICLES) => {}
            false => break,
        }
        if letters < word.len() && !is_initial {
            break;
        }
        at += word.len() + 1;
    }
    end
}

/// The next line, if a label ends its own and the next is no label.
fn value_below(after_label: &str) -> Option<Range<usize>> {
    let below = after_label
        .trim_start_matches('\r')
        .strip_prefix('\n')?
        .trim_start_matches(' ');
    let (start, line) = (after_label.len() - below.len(), below.lines().next()?);
    (!line.contains(':')).then_some(start..start + line.len())
}

/// Finds `key: value`, `key=value` and `<key>value` in text, such as a printed Python dict, a URL or a form.
pub(super) fn find_labelled(text: &str, rules: &Rules, found: &mut Vec<(Range<usize>, Kind)>) {
    const LONGEST_KEY: usize = 40;
    const LONGEST_VALUE: usize = 300;
    for (at, mark) in text.match_indices([':', '=', '>']) {
        let before = text[text.floor_char_boundary(at.saturating_sub(LONGEST_KEY))..at]
            .trim_end_matches(['"', '\'', '*', ' ']);
        let (lead, key) = before.split_at(
            before
                .trim_end_matches(|c: char| c.is_alphanumeric() || " _-.".contains(c))
                .len(),
        );
        if !key.contains(char::is_alphabetic) || mark == ">" && !lead.ends_with('<') {
            continue;
        }
        let subject = key
            .rsplit_once(' ')
            .filter(|(_, verb)| is_among(verb, "is was"))
            .map(|(subject, _)| subject);
        let field = Field::of(&[subject.unwrap_or(key)], None, rules);
        let rest = &text[at + 1..text.floor_char_boundary(at + LONGEST_VALUE)];
        let start = rest.len() - rest.trim_start_matches([' ', '*', '[']).len();
        let below = value_below(&rest[start..]).filter(|_| mark == ":" && field != Field::Person);
        // Words that may be no value at all are for `stated` to judge.
        if field == Field::Is(Kind::Secret) && below.is_some()
            || subject.is_some() && matches!(field, Field::Is(Kind::Secret | Kind::Name))
        {
            continue;
        }
        let (start, rest) = match &below {
            Some(line) => (start + line.start, &rest[start..][line.clone()]),
            None => (start, &rest[start..]),
        };
        let until = |ends: &dyn Fn(char) -> bool| {
            rest[..rest.find(ends).unwrap_or(rest.len())]
                .trim_end()
                .len()
        };
        let value = match (rest.chars().next(), field) {
            (_, Field::Open | Field::Kept) | (None | Some('{'), _) => continue,
            (Some(quote @ ('"' | '\'' | '`')), _) => {
                1..rest[1..].find(quote).map_or(rest.len(), |end| end + 1)
            }
            _ if mark == ">" => 0..until(&|c| c == '<'),
            (_, Field::Is(Kind::Secret)) => {
                let word = until(&|c| c.is_whitespace() || "&,;\"'".contains(c));
                0..if mark == "=" || looks_random(&rest[..word]) {
                    word
                } else {
                    until(&|c| "\n,;.".contains(c)).max(word)
                }
            }
            (_, Field::Is(Kind::Name))
                if capitalised(rest) == 0 && (mark == "=" || key.contains('_')) =>
            {
                0..until(&|c| c.is_whitespace() || "&,;".contains(c))
            }
            (_, Field::Is(Kind::Name) | Field::Name | Field::Person) => 0..capitalised(rest),
            (_, Field::Is(Kind::Field | Kind::BirthDate)) => {
                let line = &rest[..until(&|c| "\n&;|}".contains(c) || mark == "=" && c == ' ')];
                // The comma of "March 5, 1990" ends nothing.
                let mut commas = line.match_indices(", ").map(|(at, _)| at);
                0..commas
                    .find(|at| !line[at + 2..].starts_with(char::is_numeric))
                    .unwrap_or(line.len())
            }
            (_, Field::Is(Kind::Email)) => 0..until(&|c| c.is_whitespace() || "&,;".contains(c)),
            (_, Field::Is(Kind::Address)) if rest.starts_with(|c: char| c.is_ascii_digit()) => {
                0..until(&|c| "\n&,;|".contains(c))
            }
            (_, Field::Is(Kind::Address)) => continue,
            _ => {
                let line =
                    &rest[..until(&|c| !c.is_ascii_alphanumeric() && !" +-./()".contains(c))];
                let groups = line
                    .split_inclusive(' ')
                    .take_while(|group| digits(group) > 0);
                0..groups.map(str::len).sum()
            }
        };
        if below.is_some() && rest[value.end..].contains(char::is_alphanumeric) {
            continue;
        }
        let offset = at + 1 + start;
        found.extend(
            field
                .kind(&rest[value.clone()])
                .map(|kind| (offset + value.start..offset + value.end, kind)),
        );
    }
}
