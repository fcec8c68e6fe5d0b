//! A map with known keys, read in any case and spacing. Any other key is a problem.

use super::item::Item;
use super::keys::{Key, Keys, same_name};
use super::problem::nearest;

/// The entries of a map, each under the known key that it spells. The readers of a value note a
/// problem and return `None` if it has the wrong type.
pub struct Fields<'a> {
    /// The map itself.
    pub item: Item<'a>,
    found: Vec<(&'static str, Item<'a>)>,
}

impl<'a> Item<'a> {
    /// Reads a map whose keys are all in `groups`.
    ///
    /// A known key `a.b` may be written flat, as a table's column is, or as `b` in the map `a`.
    pub fn fields(self, groups: &[Keys]) -> Option<Fields<'a>> {
        let mut fields = Fields {
            item: self,
            found: Vec::new(),
        };
        for entry in self.entries()? {
            fields.add(entry, entry.key, groups);
        }
        Some(fields)
    }
}

impl<'a> Fields<'a> {
    /// Files an entry under the known key that `typed` spells, or notes that there is none.
    fn add(&mut self, entry: Item<'a>, typed: &str, groups: &[Keys]) {
        let keys = || groups.iter().copied().flatten();
        let exact = keys().find(|key| key.name == typed);
        if let Some(key) = exact.or_else(|| keys().find(|key| key.is_spelled(typed))) {
            match self.written(key.name) {
                Some(first) => {
                    entry.problem(format!("`{typed}` and `{}` are the same key", first.key))
                }
                None => self.found.push((key.name, entry)),
            }
        } else if let Some(parent) = keys()
            .filter_map(parent_of)
            .find(|parent| same_name(parent, typed))
        {
            for inner in entry.entries().unwrap_or_default() {
                self.add(inner, &format!("{parent}.{}", inner.key), groups);
            }
        } else if let Some(open) = keys().find(|key| is_under_open_key(typed, key)) {
            self.found.push((open.name, entry));
        } else {
            let mut known: Vec<&str> = keys().map(|key| key.name).collect();
            known.retain(|name| !name.ends_with('*'));
            if !typed.contains('.') {
                known.extend(keys().filter_map(parent_of));
            }
            known.dedup();
            let has_metadata = keys().any(|key| key.name == "metadata.*");
            let guessed = nearest(typed, &known);
            let caution = keys()
                .find(|key| Some(key.name) == guessed)
                .and_then(|key| key.caution);
            entry.unknown_key(typed, known, caution, has_metadata);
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
        if item.is_none() {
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
            _ => self
                .item
                .problem(format!("one of these keys is needed: {}", names.join(", "))),
        }
        None
    }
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
