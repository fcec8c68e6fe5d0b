//! Looks in an agent's code for what it does with a variable.

use std::path::PathBuf;

use regex::Regex;

/// A larger file is a bundle, whose SDKs name every variable.
const MAX_FILE_BYTES: u64 = 256 << 10;

/// The text of an agent's files.
pub(super) struct Code(String);

impl Code {
    pub fn read(files: &[PathBuf]) -> Self {
        let mut text = String::new();
        for file in files {
            if file
                .metadata()
                .is_ok_and(|about| about.len() <= MAX_FILE_BYTES)
            {
                text += &std::fs::read_to_string(file).unwrap_or_default();
                text.push('\n');
            }
        }
        Self(text)
    }

    pub fn names(&self, variable: &str) -> bool {
        self.0.contains(variable)
    }

    /// The address that the code takes when a variable is unset, as in `getenv("NAME", "https://…")`.
    /// Setting the variable would otherwise send a gateway's key to the provider's public host.
    pub fn default_for(&self, variable: &str) -> Option<String> {
        if !self.names(variable) {
            return None;
        }
        let pattern = format!(
            r#"(?-u)\b{variable}(?:["']?[\])]?\s*(?:,|or\b|\|\|=?|\?\?=?)\s*["']|:[-=])(https?://[!#%&(-z~]+)["'}}]"#
        );
        let pattern = Regex::new(&pattern).ok()?;
        for found in pattern.captures_iter(&self.0) {
            let before = &self.0[..found.get(0)?.start()];
            let line = before.rsplit('\n').next().unwrap_or_default().trim_start();
            if !line.starts_with('#') && !line.starts_with("//") {
                return Some(found[1].to_owned());
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_default_is_found_in_each_language_but_not_in_a_comment() {
        let default_in = |line: &str| Code(line.to_owned()).default_for("LLM_URL");
        for line in [
            r#"url = os.getenv("LLM_URL", "https://gateway.test/v1")"#,
            "os.environ.setdefault(\n    'LLM_URL',\n    'https://gateway.test/v1',\n)",
            r#"url = os.environ.get("LLM_URL") or "https://gateway.test/v1""#,
            r#"const url = process.env.LLM_URL ?? "https://gateway.test/v1";"#,
            r#"process.env["LLM_URL"] ||= 'https://gateway.test/v1';"#,
            r#"curl "${LLM_URL:-https://gateway.test/v1}/responses""#,
        ] {
            let found = default_in(line);
            assert_eq!(found.as_deref(), Some("https://gateway.test/v1"), "{line}");
        }
        for line in [
            r#"  # os.getenv("LLM_URL", "https://gateway.test/v1")"#,
            r#"os.getenv("OTHER_LLM_URL", "https://gateway.test/v1")"#,
            r#"os.getenv("LLM_URL", f"https://{host}/v1")"#,
            "Run it with LLM_URL=https://gateway.test/v1",
        ] {
            assert_eq!(default_in(line), None, "{line}");
        }
    }
}
