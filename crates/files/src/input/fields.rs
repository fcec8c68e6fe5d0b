//! A map with known keys, read in any case and spacing. Any other key is a problem.

use super::{Item, Keys, same_name};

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
    fn add(&mut self, entry: Item<'a>, typed: &str, groups: &[Keys]) {
        let keys = || groups.iter().flat_map(|keys| keys.iter());
        let known = keys()
            .find(|key| key.name == typed)
            .or_else(|| keys().find(|key| key.is_spelled(typed)));
        let parents = || keys().filter_map(|key| Some(key.name.split_once('.')?.0));
        if let Some(key) = known {
            match self.written(key.name) {
                Some(first) => {
                    entry.problem(format!("`{typed}` and `{}` are the same key", first.key))
                }
                None => self.found.push((key.name, entry)),
            }
        } else if let Some(parent) = parents().find(|parent| same_name(parent, typed)) {
            for inner in entry.entries().unwrap_or_default() {
                self.add(inner, &format!("{parent}.{}", inner.key), groups);
            }
        } else if let Some(open) =
            keys().find(|key| key.name.ends_with(".*") && starts_with_parent(typed, key.name))
        {
            self.found.push((open.name, entry));
        } else {
            let names = keys()
                .map(|key| key.name)
                .filter(|name| !name.ends_with('*'));
            let mut names: Vec<&str> = names
                .chain(parents().filter(|_| !typed.contains('.')))
                .collect();
            names.dedup();
            entry.unknown_key(typed, names, keys().any(|key| key.name == "metadata.*"));
        }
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

    pub fn require(&self, name: &str) -> Option<Item<'a>> {
        let item = self.get(name);
        if item.is_none() {
            self.item.problem(format!("`{name}` is missing"));
        }
        item
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.get(name)
            .filter(|item| item.scalar() != Some(""))?
            .text()
    }

    pub fn name(&self, name: &str) -> Option<String> {
        self.text(name).map(|text| text.trim().to_owned())
    }

    /// Free text, which people also write as a list.
    pub fn prose(&self, name: &str) -> String {
        let is_blank = |item: Item| item.scalar().is_some_and(|text| text.trim().is_empty());
        self.each(name, |item| if is_blank(item) { None } else { item.name() })
            .join("; ")
    }

    pub fn names(&self, name: &str) -> Vec<String> {
        self.get(name).map(Item::names).unwrap_or_default()
    }

    pub fn flag(&self, name: &str) -> bool {
        self.get(name).and_then(Item::flag).unwrap_or(false)
    }

    pub fn count(&self, name: &str, least: u32, most: u32) -> Option<u32> {
        self.get(name)?.count(least, most)
    }

    pub fn number(&self, name: &str, least: f64, most: f64) -> Option<f64> {
        self.get(name)?.number(least, most)
    }

    pub fn each<T>(&self, name: &str, read: impl FnMut(Item<'a>) -> Option<T>) -> Vec<T> {
        self.get(name)
            .map(|list| list.each(read))
            .unwrap_or_default()
    }

    /// The entries of a map with the user's own keys, written under `name` or flat as `name.*`.
    pub fn open_map(&self, name: &str) -> Vec<(&'a str, Item<'a>)> {
        let nested = self.get(name).and_then(Item::entries).unwrap_or_default();
        let flat = self
            .found
            .iter()
            .filter(|(key, _)| key.strip_suffix(".*") == Some(name));
        let flat = flat.filter_map(|(_, item)| Some((item.key.split_once('.')?.1, *item)));
        nested
            .into_iter()
            .map(|item| (item.key, item))
            .chain(flat)
            .collect()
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

fn starts_with_parent(typed: &str, key: &str) -> bool {
    typed
        .split_once('.')
        .zip(key.split_once('.'))
        .is_some_and(|((typed, _), (parent, _))| same_name(typed, parent))
}
