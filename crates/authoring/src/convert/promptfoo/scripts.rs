//! Makes a `custom` check of an assertion that is JavaScript or Python, written in the config.

use std::sync::LazyLock;

use callsheet_files::digest::{Digest, short};
use regex::Regex;
use serde_json::json;

use crate::convert::draft::{Draft, Function};

const JAVASCRIPT_PREAMBLE: &str = include_str!("../../../assets/promptfoo/checks.mjs");
const PYTHON_PREAMBLE: &str = include_str!("../../../assets/promptfoo/checks.py");

/// The uses of promptfoo's `context` that a check can serve, and the mentions of a variable with that name.
static KNOWN_CONTEXT: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#"context(?:\??\.vars|\[["']vars|\.get\(["']vars)|[."']context"#).ok()
});

pub(super) struct Script<'a> {
    /// `javascript` or `python`.
    pub language: &'a str,
    pub code: &'a str,
    /// The score that a number must reach.
    pub threshold: Option<f64>,
    pub is_negated: bool,
}

impl Script<'_> {
    pub fn add_to(&self, draft: &mut Draft) -> Result<(), String> {
        let without_known = KNOWN_CONTEXT
            .as_ref()
            .map(|known| known.replace_all(self.code, ""));
        if without_known.is_none_or(|rest| rest.contains("context")) {
            return Err("of promptfoo's `context`, a converted check has only `vars`".into());
        }
        let identity = json!([self.code, self.threshold, self.is_negated]);
        let name = format!("check_{}", short(&Digest::of(&identity)));
        let (runner, function) = if self.language == "python" {
            ("python", self.python(&name))
        } else {
            ("node", self.javascript(&name)?)
        };
        draft.add(
            "custom",
            json!({runner: format!("{}:{name}", function.file)}),
        );
        draft.changed(
            self.language,
            &format!(
                "it is now a function in {}. Its `output` is always text, and an exception leaves the case undecided",
                function.file
            ),
        );
        draft.functions.push(function);
        Ok(())
    }

    fn javascript(&self, name: &str) -> Result<Function, String> {
        let body = javascript_body(self.code.trim_end())?;
        let (threshold, is_negated) = (json!(self.threshold), self.is_negated);
        let code = format!(
            "
export async function {name}({{ reply, case: testCase }}) {{
  const assertion = (output, context) => {{
{body}
  }};
  const result = await assertion(reply, {{ vars: testCase.metadata?.vars ?? {{}} }});
  return verdict(result, {threshold}, {is_negated});
}}
"
        );
        Ok(Function {
            file: "checks.mjs",
            preamble: JAVASCRIPT_PREAMBLE,
            code,
        })
    }

    fn python(&self, name: &str) -> Function {
        let body = if self.code.trim_end().contains('\n') || self.code.starts_with("return ") {
            self.code.trim_end().replace('\n', "\n        ")
        } else {
            format!("return {}", self.code.trim())
        };
        let threshold = self.threshold.map_or("None".into(), |n| n.to_string());
        let is_negated = if self.is_negated { "True" } else { "False" };
        let code = format!(
            r#"

def {name}(reply, case):
    def assertion(output, context):
        {body}

    result = assertion(reply, {{"vars": case.get("metadata", {{}}).get("vars", {{}})}})
    return verdict(result, {threshold}, {is_negated})
"#
        );
        Function {
            file: "checks.py",
            preamble: PYTHON_PREAMBLE,
            code,
        }
    }
}

/// Code of several lines is a function's body. One line is an expression, perhaps after some declarations.
fn javascript_body(code: &str) -> Result<String, String> {
    // An indent would change a string that spans lines.
    if code.contains('\n') {
        return Ok(code.to_owned());
    }
    let code = code.trim().trim_end_matches(';');
    let declares = ["const ", "let ", "var "]
        .iter()
        .any(|word| code.starts_with(word));
    let (statements, last) = match code.rfind(';') {
        Some(end) if declares => code.split_at(end + 1),
        _ => ("", code),
    };
    let is_in_string = ['"', '\'', '`']
        .iter()
        .any(|quote| statements.matches(*quote).count() % 2 == 1);
    if is_in_string || declares && statements.is_empty() {
        return Err("it is not clear what this line returns".into());
    }
    let last = last.trim().trim_start_matches("return ");
    Ok(format!(
        "    {}",
        format!("{statements} return {last}").trim()
    ))
}
