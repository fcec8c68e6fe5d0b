//! The options that `import` and `watch` share.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::anyhow;
use callsheet_core::suite::Suite;
use callsheet_production::sanitise::{PrivateKind, ReplacedValues, Rules, Sanitiser, StandInKey};
use callsheet_report::figures::count;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::output::Output;

#[derive(clap::Args)]
pub struct Sanitising {
    /// Your own patterns, fields and names to replace [default: sanitise.yaml here or in the suite's folder]
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// Leave private values as they are
    #[arg(long, alias = "no-sanitize", conflicts_with = "rules")]
    no_sanitise: bool,
}

impl Sanitising {
    pub fn sanitiser(&self, suite: Option<&Suite>, output: Output) -> anyhow::Result<Sanitiser> {
        if self.no_sanitise {
            output.note("Sanitising is off: private values are left as they are.");
            return Ok(Sanitiser::new(None, Rules::default()));
        }
        let mut rules = Rules::default();
        if let Some(file) = self.rules.clone().or_else(|| Rules::find_file(suite)) {
            rules = Rules::load(&file)?;
            output.note(&format!("Sanitising with the rules in {}", file.display()));
        }
        let key = StandInKey::from_environment().map_err(|cause| anyhow!(cause))?;
        Ok(Sanitiser::new(Some(key), rules))
    }
}

/// Parses the name of a kind of private value.
pub fn private_kinds() -> impl TypedValueParser<Value = PrivateKind> {
    PossibleValuesParser::new(PrivateKind::NAMES).try_map(|name| name.parse::<PrivateKind>())
}

/// Says how many values were replaced, and lists those that were asked for, the most frequent first.
pub fn replaced_text(counts: &BTreeMap<PrivateKind, u64>, listed: &ReplacedValues) -> String {
    if counts.is_empty() {
        return "Replaced: nothing\n".to_owned();
    }
    let entry = |(kind, number): (&PrivateKind, &u64)| format!("{kind} {number}");
    let mut text = format!(
        "Replaced {}: {}\n",
        count(counts.values().sum::<u64>() as usize, "value"),
        counts.iter().map(entry).collect::<Vec<_>>().join(", ")
    );
    if listed.is_empty() {
        text += "`--list-replaced KIND` lists them, and `keep` in sanitise.yaml spares one.\n";
    }
    for (kind, values) in &listed.0 {
        let mut values: Vec<_> = values.iter().collect();
        values.sort_by_key(|(_, places)| Reverse(**places));
        for (value, places) in values {
            text += &format!("{places:>6}  {kind}  {}\n", value.replace('\n', " "));
        }
    }
    text
}
