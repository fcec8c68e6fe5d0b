//! What is known of a word: whether it is common or a name, and what it says of its neighbours.
//!
//! The lists are in the crate's `words` folder, with their credits and the script that makes them.

use std::cell::Cell;
use std::hash::BuildHasher;
use std::io::Read;
use std::sync::LazyLock;

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::decoded::Words;
use super::kind::PrivateKind;
use super::roles::{LABELS, ROLES, Role};

/// How a word is used.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum WordClass {
    /// It is in no list.
    #[default]
    Unknown,
    Common,
    /// A less common word, in a text of its own language.
    Rarer,
    /// A common word that is also a name, such as Baker.
    Either,
    /// A common word that is also a given name, such as Rose.
    Given,
    Name,
    /// One Chinese or Korean character that starts a name.
    Surname,
    /// An illness, in a script where its pieces would pass as common words.
    Health,
}

/// All that is known of one word.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    pub class: WordClass,
    /// The kind of a number that follows the word.
    pub label: Option<PrivateKind>,
    /// Whether it is a common word of a language that gives it no capital in mid-sentence.
    pub is_foreign: bool,
    /// A bit for each [`Role`].
    roles: u32,
}

impl Entry {
    pub fn is(self, role: Role) -> bool {
        self.roles & (1 << role as u32) != 0
    }

    /// Whether it is a word of some language, whether or not it is a name too.
    pub fn is_everyday(self) -> bool {
        matches!(
            self.class,
            WordClass::Common | WordClass::Rarer | WordClass::Either | WordClass::Given
        )
    }
}

/// The entries by the hashes of their words, which spares a second trip to memory for the word itself.
type Lexicon = HashMap<u64, Entry>;

/// How many of the latest entries are kept at hand.
const RECENT: usize = 4096;

static LATIN: LazyLock<Lexicon> =
    LazyLock::new(|| read_list(include_bytes!("../../words/latin.txt.gz")));
static OTHER_SCRIPTS: LazyLock<Lexicon> =
    LazyLock::new(|| read_list(include_bytes!("../../words/other.txt.gz")));

/// Looks up a folded word.
pub(super) fn look_up(word: &str) -> Entry {
    // The lists are too large for the processor's cache, and most words of a text are the same few.
    thread_local! {
        static LATEST: Vec<Cell<(u64, Entry)>> = vec![Cell::default(); RECENT];
    }
    let hash = hash_of(word);
    LATEST.with(|latest| {
        let slot = &latest[hash as usize % RECENT];
        if slot.get().0 != hash {
            let found = if word.starts_with(|first| first < '\u{370}') {
                LATIN.get(&hash)
            } else {
                OTHER_SCRIPTS.get(&hash)
            };
            slot.set((hash, found.copied().unwrap_or_default()));
        }
        slot.get().1
    })
}

/// The key of a folded word.
pub(super) fn hash_of(word: &str) -> u64 {
    if !word.is_ascii() && word.contains('ß') {
        return hash_of(&word.replace('ß', "ss"));
    }
    FixedState::default().hash_one(word)
}

/// Whether a word that no list has is a form of a common one, or a slip in typing one.
pub(super) fn is_near_common(word: &str) -> bool {
    const ENDINGS: [&str; 6] = ["s", "es", "ed", "ing", "ly", "able"];
    const ARABIC_PREFIXES: [&str; 6] = ["و", "ب", "ل", "ف", "وال", "بال"];
    let is_common = |stem: &str| stem.len() >= 5 && look_up(stem).class == WordClass::Common;
    let stems = ENDINGS.iter().filter_map(|end| word.strip_suffix(end));
    let rests = ARABIC_PREFIXES
        .iter()
        .filter_map(|start| word.strip_prefix(start));
    let with_e = word.strip_suffix("ing").map(|stem| format!("{stem}e"));
    if stems.chain(rests).chain(with_e.as_deref()).any(is_common) {
        return true;
    }
    // A short word is one slip away from too many names.
    if !word.is_ascii() || !(7..=16).contains(&word.len()) {
        return false;
    }
    let mut letters = word.as_bytes().to_vec();
    (1..letters.len() - 1).any(|at| {
        letters.swap(at, at + 1);
        let found = str::from_utf8(&letters).is_ok_and(is_common);
        letters.swap(at, at + 1);
        found
    })
}

/// Whether a long word is two everyday ones run together, as German writes them.
pub(super) fn is_compound(word: &str) -> bool {
    let is_part = |part: &str| look_up(part).class == WordClass::Common;
    word.is_ascii()
        && (10..=40).contains(&word.len())
        && (4..=word.len() - 4).any(|cut| {
            let (first, second) = word.split_at(cut);
            is_part(second) && (is_part(first) || first.strip_suffix('s').is_some_and(is_part))
        })
}

/// The lines of a built-in list.
pub(super) fn unpack(packed: &[u8]) -> String {
    let mut text = String::new();
    flate2::read::GzDecoder::new(packed)
        .read_to_string(&mut text)
        .expect("a built-in word list is valid");
    text
}

/// Reads a list in which a line such as `#common` gives the class of the words below it.
fn read_list(packed: &[u8]) -> Lexicon {
    let text = unpack(packed);
    let mut lexicon = Lexicon::with_capacity_and_hasher(text.len() / 8, Default::default());
    let mut entry = Entry::default();
    for line in text.lines() {
        if line.starts_with('#') {
            entry.is_foreign = line == "#foreign";
        }
        match line {
            "#common" | "#foreign" => entry.class = WordClass::Common,
            "#either" => entry.class = WordClass::Either,
            "#given" => entry.class = WordClass::Given,
            "#name" => entry.class = WordClass::Name,
            "#surname" => entry.class = WordClass::Surname,
            "#health" => entry.class = WordClass::Health,
            word => drop(lexicon.insert(hash_of(word), entry)),
        }
    }
    for (role, words) in ROLES {
        for word in words.split_whitespace() {
            known_word(&mut lexicon, word).roles |= 1 << *role as u32;
        }
    }
    for (kind, words) in LABELS {
        for word in words.split_whitespace() {
            known_word(&mut lexicon, word).label = Some(*kind);
        }
    }
    lexicon
}

/// The entry of a word that has a role, and so is an everyday one.
fn known_word<'a>(lexicon: &'a mut Lexicon, word: &str) -> &'a mut Entry {
    let entry = lexicon.entry(hash_of(&Words::of(word).folded)).or_default();
    entry.is_foreign = false;
    match entry.class {
        WordClass::Unknown => entry.class = WordClass::Common,
        WordClass::Name => entry.class = WordClass::Either,
        _ => {}
    }
    entry
}
