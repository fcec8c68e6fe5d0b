//! Checks a matcher as it is read, so that interpreting it cannot fail.

use callsheet_files::input::Item;
use callsheet_files::json::{as_text, instant};
use regex::{Regex, RegexBuilder};

use super::template::{Arguments, check_names, is_operator};

const OPERATORS: [&str; 12] = [
    "$in",
    "$not",
    "$gt",
    "$gte",
    "$lt",
    "$lte",
    "$regex",
    "$text",
    "$contains",
    "$unordered",
    "$exists",
    "$any",
];

pub fn read_regex(item: Item, ignore_case: bool) -> Option<Regex> {
    let built = RegexBuilder::new(&item.text()?)
        .case_insensitive(ignore_case)
        .build();
    let cause = |error: regex::Error| {
        error
            .to_string()
            .lines()
            .last()
            .unwrap_or_default()
            .replace("error: ", "")
    };
    built
        .map_err(|error| {
            item.problem(format!(
                "this is not a valid regular expression: {}",
                cause(error)
            ))
        })
        .ok()
}

/// Notes each problem in a matcher, and adds its regular expressions to `regexes`.
pub(super) fn check(item: Item, arguments: Arguments, regexes: &mut Vec<Regex>) {
    if item.is_list() {
        for inner in item.list() {
            check(inner, arguments, regexes);
        }
        return;
    }
    if !item.is_map() {
        return check_names(item, arguments);
    }
    for entry in item.entries().unwrap_or_default() {
        let operand = entry.value();
        let is_name = operand.as_str().is_some_and(|text| {
            ["$args", "$user", "$now"]
                .iter()
                .any(|name| text.starts_with(name))
        });
        // This is what the operand should have been, if it is not that.
        let needed = match entry.key {
            "$regex" if is_name => {
                Some("a pattern of its own, since an argument is always a literal")
            }
            "$regex" => {
                if let Some(regex) = read_regex(entry, false) {
                    regexes.push(regex);
                }
                continue;
            }
            _ if is_name && OPERATORS.contains(&entry.key) => None,
            "$in" | "$unordered" => (!operand.is_array()).then_some("a list"),
            "$gt" | "$gte" | "$lt" | "$lte" => (!operand.is_number()
                && operand.as_str().and_then(instant).is_none())
            .then_some("a number or an ISO date"),
            "$text" => as_text(&operand).is_none().then_some("text"),
            "$exists" => (!operand.is_boolean()).then_some("true or false"),
            "$any" => (operand == false).then_some("true"),
            "$not" | "$contains" => None,
            key if is_operator(key) => {
                entry.unknown_word("operator", key, &OPERATORS);
                continue;
            }
            _ => None,
        };
        match needed {
            Some(needed) => {
                entry.expected::<()>(needed);
            }
            None => check(entry, arguments, regexes),
        }
    }
}
