//! Cuts a policy into rules, so that tasks can be aimed at each and can name those that decide them.

use callsheet_core::suite::Case;

/// A paragraph or an item of a list, with the items below it.
struct Block {
    text: String,
    /// Headings, tables and rulers are shown, but are not numbered.
    is_rule: bool,
}

/// A policy's rules, and its text with the number of each before it.
pub(super) struct Policy {
    pub rules: Vec<String>,
    pub numbered: String,
}

impl Policy {
    pub fn new(text: &str) -> Self {
        let mut rules = Vec::new();
        let mut lines = Vec::new();
        for block in blocks(text) {
            if block.is_rule {
                let rule = without_marker(&block.text).unwrap_or(&block.text);
                rules.push(rule.split_whitespace().collect::<Vec<_>>().join(" "));
                lines.push(format!("[{}] {}", rules.len(), block.text));
            } else {
                lines.push(block.text);
            }
        }
        Self {
            rules,
            numbered: lines.join("\n"),
        }
    }
}

/// Lists the rules that a frozen task names in its metadata.
pub(super) fn named_rules(case: &Case) -> impl Iterator<Item = &str> {
    let is_generated = case.metadata.get("prompt_version").is_some();
    let rules = case.metadata["rules"].as_array().filter(|_| is_generated);
    rules.into_iter().flatten().filter_map(|rule| rule.as_str())
}

fn blocks(text: &str) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    let mut follows_blank = true;
    for line in text.lines().map(str::trim_end) {
        if line.is_empty() {
            follows_blank = true;
            continue;
        }
        let is_rule = !line.starts_with(['#', '|']) && line.contains(char::is_alphabetic);
        let is_indented = line.starts_with(char::is_whitespace);
        let goes_on = is_indented || (!follows_blank && without_marker(line).is_none());
        match blocks.last_mut() {
            // In a policy with a sentence a line and no markers, each line is a rule.
            Some(last) if last.is_rule && is_rule && goes_on && !is_own_line(&last.text, line) => {
                last.text += &format!("\n{line}");
            }
            _ => blocks.push(Block {
                text: line.to_owned(),
                is_rule,
            }),
        }
        follows_blank = false;
    }
    blocks
}

/// Whether a line starts a sentence, right after one that ended its line.
fn is_own_line(before: &str, line: &str) -> bool {
    before.ends_with(['.', '。'])
        && !line.starts_with(|c: char| c.is_whitespace() || c.is_lowercase())
}

/// Gives what follows the bullet or the number of a list's item.
fn without_marker(line: &str) -> Option<&str> {
    let after_digits = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = if after_digits.len() < line.len() {
        after_digits.strip_prefix(['.', ')'])?
    } else {
        line.strip_prefix(['-', '*', '+', '•'])?
    };
    rest.strip_prefix(' ')
}

#[cfg(test)]
mod tests {
    use super::Policy;

    #[test]
    fn paragraphs_and_items_are_rules_and_headings_and_tables_are_not() {
        let policy = Policy::new(
            "# Desk\r\n\r\nBe brief, and\r\nkind.\nNever guess.\n\n| a | b |\n---\n- Refund when:\n  - it is paid\n2) Ask.\n",
        );
        let rules = [
            "Be brief, and kind.",
            "Never guess.",
            "Refund when: - it is paid",
            "Ask.",
        ];
        assert_eq!(policy.rules, rules);
        assert!(policy.numbered.contains("| a | b |\n---\n[3] - Refund"));
    }
}
