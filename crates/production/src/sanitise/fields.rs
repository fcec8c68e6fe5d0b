//! Values that are private because of the key of the field that holds them.

use std::sync::LazyLock;

use callsheet_text::is_among;
use foldhash::HashMap;
use serde_json::{Map, Value};

use super::decoded::{Words, fold};
use super::kind::PrivateKind;
use super::rules::Rules;
use super::wordforms::{digit_count, name_length};

/// A key that ends in one of these, in any case and spacing, holds that kind of value.
const ENDINGS: &[(PrivateKind, &str)] = &[
    (
        PrivateKind::Name,
        "firstname lastname fullname givenname familyname middlename maidenname legalname surname forename nickname nameoncard cardholder accountholder",
    ),
    (PrivateKind::Email, "email emailaddress"),
    (
        PrivateKind::Phone,
        "phone phones phonenumber phonenumbers phoneno telephone tel mobile mobilenumber cell cellphone fax msisdn whatsapp contactnumber",
    ),
    (
        PrivateKind::Card,
        "card cardnumber cardno creditcard ccnumber pan",
    ),
    (
        PrivateKind::Account,
        "accountnumber accountno accountnum acctno acct account bankaccount iban routingnumber sortcode",
    ),
    (
        PrivateKind::NationalId,
        "ssn socialsecuritynumber nationalid nationalidnumber taxid passport passportnumber passportno licensenumber licencenumber driverslicense nino insurancenumber aadhaar cpf",
    ),
    (
        PrivateKind::Secret,
        "password passwd pwd passphrase passcode pin cvv cvc otp secret secretkey apikey accesskey privatekey token authorization cookie",
    ),
    (PrivateKind::BirthDate, "dob dateofbirth birthdate birthday"),
    (
        PrivateKind::Address,
        "address1 address2 addressline1 addressline2 street streetaddress address",
    ),
];
/// Words for a record whose `name` is a person's.
const PEOPLE: &str = "user customer client passenger patient employee contact author owner recipient sender guest member \
    person people profile holder assignee manager traveler traveller student buyer payee payer beneficiary driver caller requester";
/// Words for a record whose `name` is not private.
const THINGS: &str = "product item sku price file document company organization organisation hotel restaurant airport city \
    project plan tool agent model service category event place";
/// What stands in a field that has no value.
const BLANKS: &str = "none null nil na true false unknown undefined redacted string required optional user customer guest \
    admin test anonymous assistant agent system the of and mr mrs ms dr";

/// Whether a folded value only says that there is no value.
pub(super) fn is_blank(folded: &str) -> bool {
    folded.is_empty() || is_among(folded, BLANKS)
}

/// Whether a key has a word from the list, in the singular or the plural.
fn mentions(key: &Words, list: &str) -> bool {
    key.each()
        .any(|word| is_among(word.strip_suffix('s').unwrap_or(word), list))
}

/// What a key says of the values below it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum FieldMeaning {
    /// The key says nothing about them.
    #[default]
    Open,
    /// The user has said that it is not private.
    Kept,
    /// Part of a tool's schema, whose keys name arguments and hold none.
    Schema,
    /// They are private values of this kind.
    Is(PrivateKind),
    /// It holds a person's name, or a record about a person.
    Person,
    /// A `name`, which may be a thing's.
    Name,
}

impl FieldMeaning {
    /// The meaning of the key that `path` ends in. `record` is the map that has the key.
    pub fn of(path: &[&str], record: Option<&Map<String, Value>>, rules: &Rules) -> Self {
        let Some((key, above)) = path.split_last() else {
            return Self::Open;
        };
        let key = Words::of(key);
        if !rules.fields.is_empty() || !rules.keep_fields.is_empty() {
            let path = Words::of(&path.join("."));
            if path.ends_in(&rules.fields) {
                return Self::Is(PrivateKind::Field);
            } else if path.ends_in(&rules.keep_fields) {
                return Self::Kept;
            }
        }
        if let Some(kind) = kind_of(&key) {
            return Self::Is(kind);
        }
        let mut backwards = key.each().rev();
        let last = backwards.next().unwrap_or_default();
        let before = backwards.next();
        match (before, last) {
            (Some(before), "name" | "names") if is_among(before, PEOPLE) || before == "display" => {
                Self::Is(PrivateKind::Name)
            }
            (None, "username") => Self::Is(PrivateKind::Name),
            (None, "first" | "last" | "middle" | "given" | "family")
                if above.last() == Some(&"name") =>
            {
                Self::Is(PrivateKind::Name)
            }
            (None, "name" | "names") => Self::of_bare_name(above.last().unwrap_or(&""), record),
            _ if is_among(last.strip_suffix('s').unwrap_or(last), PEOPLE) => Self::Person,
            _ => Self::Open,
        }
    }

    /// A key that is only `name` takes its meaning from the key above it and the keys beside it.
    fn of_bare_name(parent: &str, record: Option<&Map<String, Value>>) -> Self {
        let parent = Words::of(parent);
        let siblings = || record.into_iter().flatten().map(|(key, _)| Words::of(key));
        let is_personal = |key: Words| {
            matches!(
                kind_of(&key),
                Some(
                    PrivateKind::Email
                        | PrivateKind::Phone
                        | PrivateKind::BirthDate
                        | PrivateKind::NationalId
                )
            )
        };
        let is_below_thing = mentions(&parent, THINGS);
        if (mentions(&parent, PEOPLE) && !is_below_thing) || siblings().any(is_personal) {
            Self::Is(PrivateKind::Name)
        } else if is_below_thing || siblings().any(|key| key.ends_in("sku price productid")) {
            Self::Open
        } else {
            Self::Name
        }
    }

    /// The kind of a value in this field, if it is private.
    pub fn kind(self, value: &str) -> Option<PrivateKind> {
        let kind = match self {
            Self::Open | Self::Kept | Self::Schema => return None,
            Self::Person | Self::Name => {
                let is_full_name = value.contains(' ') && name_length(value) == value.len();
                if !is_full_name {
                    return None;
                }
                PrivateKind::Name
            }
            Self::Is(kind) => kind,
        };
        let fits = match kind {
            PrivateKind::Email => value.contains('@'),
            PrivateKind::Phone | PrivateKind::NationalId | PrivateKind::BirthDate => {
                digit_count(value) >= 4
            }
            PrivateKind::Card | PrivateKind::Account => digit_count(value) >= 5,
            PrivateKind::Secret => value.len() >= 3,
            PrivateKind::Address => value.contains(' '),
            _ => true,
        };
        (fits && (kind == PrivateKind::Field || !is_blank(&fold(value)))).then_some(kind)
    }

    /// Whether it goes for this entry of a map below it, which has no meaning of its own.
    pub fn covers(self, key: &str) -> bool {
        match self {
            Self::Is(
                PrivateKind::Phone
                | PrivateKind::Card
                | PrivateKind::Account
                | PrivateKind::NationalId
                | PrivateKind::Secret,
            ) => is_among(key, "number value home work primary"),
            Self::Is(PrivateKind::Address) => key.to_lowercase().starts_with("line"),
            _ => false,
        }
    }

    /// Whether it goes for everything in a map below it.
    pub fn is_inherited(self) -> bool {
        matches!(
            self,
            Self::Kept | Self::Schema | Self::Is(PrivateKind::Field)
        )
    }
}

/// The kind of value that a key's longest known ending names.
fn kind_of(key: &Words) -> Option<PrivateKind> {
    static KINDS: LazyLock<HashMap<&str, PrivateKind>> = LazyLock::new(|| {
        ENDINGS
            .iter()
            .flat_map(|(kind, endings)| endings.split(' ').map(|ending| (ending, *kind)))
            .collect()
    });
    key.endings().find_map(|ending| KINDS.get(ending).copied())
}
