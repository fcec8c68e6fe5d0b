//! Values that are private because of the key of the field that holds them.

use std::sync::LazyLock;

use callsheet_text::is_among;
use foldhash::HashSet;
use serde_json::{Map, Value};

use super::decoded::{Words, fold};
use super::keys::{KeyMeaning, PEOPLE, THINGS, meaning_of};
use super::kind::PrivateKind;
use super::rules::Rules;
use super::wordforms::{digit_count, name_length};

/// The keys below a secret or an address that only describe it.
const DESCRIPTIVE: &str = "type kind status state country country_code city region province label scope scopes provider \
    method id name created created_at updated_at expires expires_at expires_in error message reason amount currency";
/// What stands in a field that has no value.
const BLANKS: &str = "none null nil na true false unknown undefined redacted string required optional user customer guest \
    admin test anonymous assistant agent system the of and mr mrs ms dr";

/// Whether a folded value only says that there is no value.
pub(super) fn is_blank(folded: &str) -> bool {
    static ALL: LazyLock<HashSet<&str>> = LazyLock::new(|| BLANKS.split_whitespace().collect());
    folded.is_empty() || ALL.contains(folded)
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
    /// It is itself a key, or the name of a file.
    Key,
    /// A number here is a sum, a count or a time.
    Amount,
    /// It is a JSON number below a key that says nothing. A short one is a measure of something.
    Figure,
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
        if !rules.fields.is_empty() || !rules.keep_fields.is_empty() {
            let path = Words::of(&path.join("."));
            if path.ends_in(&rules.fields) {
                return Self::Is(PrivateKind::Field);
            } else if path.ends_in(&rules.keep_fields) {
                return Self::Kept;
            }
        }
        let parent = above.last().copied().unwrap_or_default();
        if parent == "name" && is_among(key, "first last middle given family") {
            return Self::Is(PrivateKind::Name);
        }
        // As in `{name: password, value: …}`.
        let sibling = |name: &str| record?.get(name)?.as_str();
        let key = match *key {
            "value" => ["name", "key", "field", "label"]
                .into_iter()
                .find_map(sibling)
                .unwrap_or(key),
            "pass" if record.is_some() => "password",
            _ => key,
        };
        match meaning_of(key) {
            KeyMeaning::Nothing => Self::Open,
            KeyMeaning::Holds(kind) => Self::Is(kind),
            KeyMeaning::Person => Self::Person,
            KeyMeaning::BareName => Self::of_bare_name(parent, record),
            KeyMeaning::Amount => Self::Amount,
        }
    }

    /// A key that is only `name` takes its meaning from the key above it and the keys beside it.
    fn of_bare_name(parent: &str, record: Option<&Map<String, Value>>) -> Self {
        let parent = Words::of(parent);
        let siblings = || record.into_iter().flatten().map(|(key, _)| key);
        let is_personal = |key: &String| {
            matches!(
                meaning_of(key),
                KeyMeaning::Holds(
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
        } else if is_below_thing
            || siblings().any(|key| Words::of(key).ends_in("sku price productid"))
        {
            Self::Open
        } else {
            Self::Name
        }
    }

    /// The kind of a value in this field, if it is private.
    pub fn kind(self, value: &str) -> Option<PrivateKind> {
        let kind = match self {
            Self::Open | Self::Kept | Self::Schema | Self::Key | Self::Amount | Self::Figure => {
                return None;
            }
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
            PrivateKind::Phone | PrivateKind::NationalId => digit_count(value) >= 4,
            // A day may have a field of its own.
            PrivateKind::BirthDate => digit_count(value) >= value.len().clamp(1, 4),
            // Four digits alone are the end of the number.
            PrivateKind::Card | PrivateKind::Account => {
                digit_count(value) >= value.len().clamp(4, 5)
            }
            PrivateKind::Secret => value.len() >= 3,
            PrivateKind::Address => value.contains(' ') || digit_count(value) > 0,
            _ => true,
        };
        (fits && (kind == PrivateKind::Field || !is_blank(&fold(value)))).then_some(kind)
    }

    /// Whether this is a number in a field for amounts.
    pub fn is_amount(self, value: &str) -> bool {
        self == Self::Amount && value.parse::<f64>().is_ok()
    }

    /// Whether a text here may keep what is not known to be safe, since programs and not people chose it.
    pub fn allows(self, text: &str, kind: PrivateKind) -> bool {
        let is_wording = matches!(kind, PrivateKind::Word | PrivateKind::Name);
        match self {
            Self::Schema => is_wording || digit_count(text) < 6 || text.parse::<f64>().is_ok(),
            // As in a map by user names, such as `priya.nair`.
            Self::Key if kind == PrivateKind::Name && text.contains('.') => false,
            Self::Key if is_wording => text.starts_with(char::is_lowercase) && !text.contains(' '),
            Self::Figure => text.len() <= 4,
            Self::Key => digit_count(text) < 3 && text.len() < 16,
            _ => false,
        }
    }

    /// Whether it goes for this entry of a map below it, which has no meaning of its own.
    pub fn covers(self, key: &str) -> bool {
        match self {
            Self::Is(
                PrivateKind::Phone
                | PrivateKind::Card
                | PrivateKind::Account
                | PrivateKind::NationalId,
            ) => is_among(key, "number value home work primary"),
            Self::Is(PrivateKind::BirthDate) => is_among(key, "year day y d date value"),
            Self::Is(PrivateKind::Secret | PrivateKind::Address) => !is_among(key, DESCRIPTIVE),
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
