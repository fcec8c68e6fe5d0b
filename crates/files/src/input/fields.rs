//! A map with known keys, read in any case and spacing. Any other key is a problem.

use super::item::Item;
use super::keys::{Key, Keys, same_name};
use super::problem::expected_one_of;
use super::typos::meant;
use crate::json::shortened;

/// What to say of keys that people bring from elsewhere: some keys, and the advice for them.
pub type Hints = &'static [(&'static [&'static str], &'static str)];

/// The entries of a map, each under the known key that it spells. The readers of a value note a
/// problem and return `None` if it has the wrong type.
pub struct Fields<'a> {
    /// The map itself.
    pub item: Item<'a>,
    found: Vec<(&'static str, Item<'a>)>,
    /// Whether it has an unknown key that was reported for an earlier map.
    repeats_unknown_key: bool,
}

impl<'a> Item<'a> {
    /// Reads a map whose keys are all in `groups`. An unknown key is reported once in a file, and not at all
    /// if its value is `null`.
    ///
    /// A known key `a.b` may be written flat, as a table's column is, or as `b` in the map `a`.
    pub fn fields(self, groups: &[Keys]) -> Option<Fields<'a>> {
        self.fields_with_hints(groups, &[])
    }

    /// As [`Self::fields`], with advice on some unknown keys.
    pub fn fields_with_hints(self, groups: &[Keys], hints: Hints) -> Option<Fields<'a>> {
        let kind = all_keys(groups).next().map_or("", |key| key.name);
        let mut repeats_unknown_key = false;
        let mut fields = self.sorted_fields(groups, &mut |entry, typed| {
            if entry.is_first_bad_key(kind, typed) {
                report_unknown(entry, typed, groups, hints);
            } else {
                repeats_unknown_key = true;
            }
        })?;
        fields.repeats_unknown_key = repeats_unknown_key;
        Some(fields)
    }

    /// Reads the keys in `groups`, and passes over all others.
    pub fn known_fields(self, groups: &[Keys]) -> Option<Fields<'a>> {
        self.sorted_fields(groups, &mut |_, _| {})
    }

    fn sorted_fields(
        self,
        groups: &[Keys],
        unknown: &mut dyn FnMut(Item, &str),
    ) -> Option<Fields<'a>> {
        let mut fields = Fields {
            item: self,
            found: Vec::new(),
            repeats_unknown_key: false,
        };
        for entry in self.entries()? {
            fields.add(entry, entry.key, groups, unknown);
        }
        Some(fields)
    }
}

impl<'a> Fields<'a> {
    /// Files an entry under the known key that `typed` spells, or else gives it to `unknown`.
    fn add(
        &mut self,
        entry: Item<'a>,
        typed: &str,
        groups: &[Keys],
        unknown: &mut dyn FnMut(Item, &str),
    ) {
        let keys = || all_keys(groups);
        let exact = keys().find(|key| key.name == typed);
        if let Some(key) = exact.or_else(|| keys().find(|key| key.is_spelled(typed))) {
            match self.found.iter_mut().find(|(name, _)| *name == key.name) {
                None => self.found.push((key.name, entry)),
                Some(_) if entry.is_written_null() => {}
                Some((_, first)) if first.is_written_null() => *first = entry,
                Some((_, first)) => {
                    if entry.is_first_bad_key(key.name, typed) {
                        entry.problem(format!("`{typed}` and `{}` are the same key", first.key));
                    }
                }
            }
        } else if let Some(parent) = keys()
            .filter_map(parent_of)
            .find(|parent| same_name(parent, typed))
        {
            for inner in entry.entries().unwrap_or_default() {
                self.add(inner, &format!("{parent}.{}", inner.key), groups, unknown);
            }
        } else if let Some(open) = keys().find(|key| is_under_open_key(typed, key)) {
            self.found.push((open.name, entry));
        } else if !entry.is_written_null() {
            unknown(entry, typed);
        }
    }

    /// Takes the keys of `defaults` that it does not set. Keys in one group are taken together or not at all.
    pub fn inherit(&mut self, defaults: &Self, group_of: impl Fn(&'static str) -> &'static str) {
        let set = self.found.iter().filter(|(_, item)| !item.is_null());
        let own_groups: Vec<&str> = set.map(|(key, _)| group_of(key)).collect();
        for &(key, item) in &defaults.found {
            if !own_groups.contains(&group_of(key)) {
                self.found
                    .retain(|(own, item)| *own != key || !item.is_null());
                self.found.push((key, item));
            }
        }
    }

    /// Takes a key out, and gives its value if it was written.
    pub fn remove(&mut self, name: &str) -> Option<Item<'a>> {
        let index = self.found.iter().position(|(key, _)| *key == name)?;
        Some(self.found.remove(index).1)
    }

    /// Whether what the map lacks is worth reporting. It is not in every row that has the same mistyped key.
    pub fn may_report_missing(&self) -> bool {
        !self.repeats_unknown_key
    }

    /// The key's value, even an empty one.
    pub fn written(&self, name: &str) -> Option<Item<'a>> {
        self.found
            .iter()
            .find(|(key, _)| *key == name)
            .map(|(_, item)| *item)
    }

    /// The key's value, unless it is empty.
    pub fn get(&self, name: &str) -> Option<Item<'a>> {
        self.written(name).filter(|item| !item.is_null())
    }

    /// The key's value. It is a problem if the key is missing or empty.
    pub fn require(&self, name: &str) -> Option<Item<'a>> {
        let item = self.get(name);
        if item.is_none() && self.may_report_missing() {
            self.item.problem(format!("`{name}` is missing"));
        }
        item
    }

    /// The key's text as it was typed. An empty text counts as unset.
    pub fn text(&self, name: &str) -> Option<String> {
        self.get(name)
            .filter(|item| item.scalar() != Some(""))?
            .text()
    }

    /// The key's text without the spaces around it.
    pub fn name(&self, name: &str) -> Option<String> {
        self.text(name).map(|text| text.trim().to_owned())
    }

    /// Free text, which people also write as a list.
    pub fn prose(&self, name: &str) -> String {
        let is_blank = |item: Item| item.scalar().is_some_and(|text| text.trim().is_empty());
        self.each(name, |item| if is_blank(item) { None } else { item.name() })
            .join("; ")
    }

    /// The key's list of names. See [`Item::terms`].
    pub fn names(&self, name: &str) -> Vec<String> {
        self.get(name).map(Item::names).unwrap_or_default()
    }

    /// Whether the key is set to true.
    pub fn flag(&self, name: &str) -> bool {
        self.get(name).and_then(Item::flag).unwrap_or(false)
    }

    pub fn count(&self, name: &str, least: u32, most: u32) -> Option<u32> {
        self.get(name)?.count(least, most)
    }

    pub fn number(&self, name: &str, least: f64, most: f64) -> Option<f64> {
        self.get(name)?.number(least, most)
    }

    /// What `read` makes of each item of the key's list.
    pub fn each<T>(&self, name: &str, read: impl FnMut(Item<'a>) -> Option<T>) -> Vec<T> {
        self.get(name)
            .map(|list| list.each(read))
            .unwrap_or_default()
    }

    /// The entries of a map with the user's own keys, written under `name` or flat as `name.*`.
    pub fn open_map(&self, name: &str) -> Vec<(&'a str, Item<'a>)> {
        let nested = self.get(name).and_then(Item::entries).unwrap_or_default();
        let mut entries: Vec<_> = nested.into_iter().map(|item| (item.key, item)).collect();
        for (key, item) in &self.found {
            if key.strip_suffix(".*") == Some(name)
                && let Some((_, own_key)) = item.key.split_once('.')
            {
                entries.push((own_key, *item));
            }
        }
        entries
    }

    /// The one of `names` that is written.
    pub fn one_of(&self, names: &[&'static str]) -> Option<(&'static str, Item<'a>)> {
        let mut written = names
            .iter()
            .filter_map(|name| Some((*name, self.written(name)?)));
        match (written.next(), written.next()) {
            (Some(only), None) => return Some(only),
            (Some((first, _)), Some((second, item))) => {
                item.problem(format!("give `{first}` or `{second}`, not both"))
            }
            _ if self.may_report_missing() => self
                .item
                .problem(format!("one of these keys is needed: {}", names.join(", "))),
            _ => {}
        }
        None
    }
}

fn all_keys(groups: &[Keys]) -> impl Iterator<Item = &'static Key> {
    groups.iter().copied().flatten()
}

fn report_unknown(entry: Item, typed: &str, groups: &[Keys], hints: Hints) {
    let name = shortened(typed, 80);
    let hint = hints
        .iter()
        .find(|(names, _)| names.iter().any(|name| same_name(name, typed)));
    let advice = match hint {
        Some((_, advice)) => Some((*advice).to_owned()),
        None => guess(typed, groups),
    };
    let has_metadata = all_keys(groups).any(|key| key.name == "metadata.*");
    let help = match advice {
        Some(advice) => advice,
        None if has_metadata && entry.is_cell() => format!(
            "if it is only a note, which nothing checks, name it `metadata.{name}`; otherwise name it as a key, \
             such as `id`, `input` or `expected_answer`"
        ),
        None => expected_one_of(&keys_beside(typed, groups)),
    };
    let what = if entry.is_cell() { "column" } else { "key" };
    entry.problem_with_help(format!("unknown {what} `{name}`"), help);
}

/// Suggests the key that `typed` is a slip for, or that it is the last part of.
fn guess(typed: &str, groups: &[Keys]) -> Option<String> {
    let mut spellings = Vec::new();
    for key in all_keys(groups).filter(|key| !key.name.ends_with('*')) {
        spellings.push((key.name, key.name));
        spellings.extend(key.aliases.iter().map(|alias| (*alias, key.name)));
        if let Some((parent, inner)) = key.name.split_once('.') {
            spellings.extend([(parent, parent), (inner, key.name)]);
        }
    }
    let name = meant(typed, spellings)?;
    let key = all_keys(groups).find(|key| key.name == name);
    Some(match key.and_then(|key| key.caution) {
        Some(caution) => format!("did you mean `{name}`? {caution}"),
        None => format!("did you mean `{name}`?"),
    })
}

/// The keys that could stand where `typed` does: those of its parent if it has one, or else the outermost.
fn keys_beside(typed: &str, groups: &[Keys]) -> Vec<&'static str> {
    let typed_parent = typed.split_once('.').map_or("", |(parent, _)| parent);
    let mut inner = Vec::new();
    let mut outer = Vec::new();
    for key in all_keys(groups) {
        let parent = parent_of(key);
        if parent.is_some_and(|parent| same_name(parent, typed_parent)) {
            inner.push(key.name);
        }
        let name = parent.unwrap_or(key.name);
        if !outer.contains(&name) {
            outer.push(name);
        }
    }
    if inner.is_empty() { outer } else { inner }
}

/// The `a` of a key `a.b`.
fn parent_of(key: &Key) -> Option<&'static str> {
    key.name.split_once('.').map(|(parent, _)| parent)
}

/// Whether `key` is some `a.*`, and `typed` is `a.` and a name of the user's.
fn is_under_open_key(typed: &str, key: &Key) -> bool {
    let Some((typed_parent, _)) = typed.split_once('.') else {
        return false;
    };
    key.name.ends_with(".*") && parent_of(key).is_some_and(|parent| same_name(typed_parent, parent))
}
