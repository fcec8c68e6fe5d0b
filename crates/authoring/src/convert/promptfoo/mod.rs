//! promptfoo's configs, and its files of tests.
//!
//! promptfoo sends each test through each prompt, so there is a case for each pair. Its `input` is the prompt
//! as the provider got it, and the agent takes the provider's place.

mod assertions;
mod csv_row;
mod files;
mod patterns;
mod prompts;
mod scripts;
mod template;
mod test;
mod test_list;
mod variables;

use std::path::Path;

use callsheet_files::input::{Problem, Problems};
use serde_json::Value;

use super::draft::{Draft, LeftOut, left_out};
use super::notes::{Note, NoteKind};
use super::record::{Record, is_empty};
use files::Folder;
use prompts::Prompt;
use template::Templates;
use test::Test;
use variables::Variables;

pub(super) fn read(
    path: &Path,
    mut records: Vec<(usize, Value)>,
    notes: &mut Vec<Note>,
) -> Result<Vec<Draft>, Problems> {
    let name = path.display().to_string();
    let folder = Folder::of(path);
    let is_config = |(_, record): &(usize, Value)| {
        let keys = ["tests", "scenarios", "defaultTest", "targets"];
        let has = |key: &str| record.get(key).is_some();
        keys.into_iter().any(has) || has("providers") && !has("vars") && !has("assert")
    };
    let mut config = Record::default();
    let mut tests = Vec::new();
    if !records.iter().any(is_config) {
        test_list::add_records(path, records, &mut tests);
        let reason = "this file has only tests, so their variables are sent with no prompt, and `defaultTest` is \
                      unknown. Convert the config to keep those";
        notes.push(Note::new(NoteKind::Changed, "prompts", reason));
    } else if records.len() == 1 {
        config = Record::of(files::with_references_resolved(records.remove(0).1));
        let has_tests = ["tests", "scenarios", "redteam"]
            .iter()
            .any(|key| !config.get(key).is_null());
        tests = test_list::of_config(&mut config, &name, &folder)?;
        // With only `defaultTest`, promptfoo runs that once.
        if !has_tests && !config.get("defaultTest").is_null() {
            tests.push((name.clone(), Ok((Value::Null, folder.clone()))));
        }
    } else {
        return Err(Problem::in_file(&name, "a config must be one map").into());
    }
    let defaults = Test::of(folder.loaded(config.take("defaultTest"))?, "", &folder)?;
    let prompts = prompts::read(config.take("prompts"), &name, &folder)?;
    note_rest(config, notes);

    let mut templates = Templates::default();
    let mut kept = Vec::new();
    let mut drafts = Vec::new();
    for (place, written) in tests {
        match written {
            Ok((value, own_folder)) => {
                let test = defaults.overlaid(Test::of(value, &place, &own_folder)?);
                templates.forbid(test.options.get("storeOutputAs"));
                kept.push(test);
            }
            Err(note) => drafts.push(Draft::read(place, |_| Err(note))),
        }
    }
    let reader = Reader {
        folder: &folder,
        templates: &templates,
        has_several_prompts: prompts.len() > 1,
    };
    for test in kept {
        drafts.extend(reader.drafts(&test, &prompts));
    }
    Ok(drafts)
}

fn note_rest(mut config: Record, notes: &mut Vec<Note>) {
    // These are only there for `$ref` to point at.
    config.take("assertionTemplates");
    for (name, _) in config.rest() {
        notes.push(match name.as_str() {
            "providers" | "targets" => Note::new(
                NoteKind::Unused,
                &name,
                "a suite does not name its agent: write the provider, with its settings and tools, in agent.yaml",
            ),
            "extensions" => Note::new(
                NoteKind::Changed,
                &name,
                "these hooks are not run, so whatever they did to the tests is missing",
            ),
            _ => Note::unread(&name),
        });
    }
}

struct Reader<'a> {
    folder: &'a Folder,
    templates: &'a Templates,
    has_several_prompts: bool,
}

impl Reader<'_> {
    /// A draft for each prompt, and for each combination of the test's variables.
    fn drafts(&self, test: &Test, prompts: &[Prompt]) -> Vec<Draft> {
        let leave_out = |note| vec![Draft::read(test.place.clone(), |_| Err(note))];
        let combinations = match variables::combinations(test, self.folder, self.templates) {
            Ok(combinations) => combinations,
            Err(note) => return leave_out(note),
        };
        let mut drafts = Vec::new();
        for (index, prompt) in prompts.iter().enumerate() {
            if !prompt.is_among(test.rest.get("prompts")) {
                continue;
            }
            for vars in &combinations {
                drafts.push(Draft::read(test.place.clone(), |draft| {
                    self.fill(test.clone(), prompt, index + 1, vars, draft)
                }));
            }
        }
        if drafts.is_empty() {
            return leave_out(left_out("prompts", "it names none of the config's prompts"));
        }
        drafts
    }

    fn fill(
        &self,
        mut test: Test,
        prompt: &Prompt,
        prompt_number: usize,
        vars: &Variables,
        draft: &mut Draft,
    ) -> Result<(), LeftOut> {
        if !is_empty(&test.rest.take("providerOutput")) {
            let reason = "the test checks a fixed text, and never asks the provider";
            return Err(left_out("providerOutput", reason));
        }
        draft.name = test.rest.take_text("description");
        if self.has_several_prompts {
            let tag = format!("prompt-{prompt_number}");
            draft.name = draft.name.take().map(|name| format!("{tag} {name}"));
            draft.set("tags", vec![tag]);
        }
        prompt.set_input(&mut test.options, vars, self.templates, draft)?;
        let context = assertions::Context {
            vars,
            folder: self.folder,
            templates: self.templates,
        };
        context.check_test(&mut test, draft);

        draft.metadata.extend(test.metadata);
        if !vars.is_empty() {
            draft.keep("vars", vars.clone().into());
        }
        for used in ["disableDefaultAsserts", "disableVarExpansion"] {
            test.options.take(used);
        }
        test.rest.take("prompts");
        for name in ["provider", "providers"] {
            if !is_empty(&test.rest.take(name)) {
                let reason =
                    "the test chose its own providers, and now runs on whichever agent is tested";
                draft.changed(name, reason);
            }
        }
        draft.name_rest("options.", test.options);
        draft.name_rest("", test.rest);
        Ok(())
    }
}
