//! What ADK checks, which stands in a `test_config.json` beside the eval set.

use std::path::Path;

use callsheet_files::input::{Problems, read_export};
use serde_json::{Value, json};

use crate::convert::draft::{Draft, NO_EQUIVALENT};
use crate::convert::format::HEADER;
use crate::convert::notes::{Note, NoteKind};
use crate::convert::record::Record;

pub(super) const TRAJECTORY: &str = "tool_trajectory_avg_score";
const CONFIG_FILE: &str = "test_config.json";

/// How a turn's calls must agree with those that are expected.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MatchType {
    Exact,
    InOrder,
    AnyOrder,
}

pub(super) struct Trajectory {
    pub match_type: MatchType,
    pub ignores_args: bool,
    /// The share of a case's turns that must match.
    threshold: f64,
}

#[derive(Default)]
pub(super) struct Criteria {
    pub trajectory: Option<Trajectory>,
    pub compares_responses: bool,
    /// The criteria that are about a case as a whole, each with its settings.
    others: Vec<(String, Value)>,
}

impl Criteria {
    pub fn beside(eval_set: &Path, notes: &mut Vec<Note>) -> Result<Self, Problems> {
        let path = eval_set.with_file_name(CONFIG_FILE);
        let mut written = json!({TRAJECTORY: 1, "response_match_score": 0.8});
        if path.exists() {
            for (_, config) in read_export(&path, &path.display().to_string(), HEADER)? {
                let mut config = Record::of(config);
                written = config.take("criteria");
                notes.extend(config.rest().map(|(name, _)| Note::unread(&name)));
            }
        } else {
            let reason = "there is none beside the eval set, so ADK's default criteria are used";
            notes.push(Note::new(NoteKind::Unused, CONFIG_FILE, reason));
        }
        let mut criteria = Self::default();
        for (name, settings) in Record::of(written).into_map() {
            let threshold = settings.as_f64().or(settings["threshold"].as_f64());
            match (name.as_str(), threshold) {
                (_, Some(0.0)) => {
                    let reason = "its threshold is 0, so it could never fail";
                    notes.push(Note::new(NoteKind::Unused, &name, reason));
                }
                (TRAJECTORY, Some(threshold)) => match Trajectory::read(&settings, threshold) {
                    Some(trajectory) => criteria.trajectory = Some(trajectory),
                    None => criteria.others.push((name, settings)),
                },
                ("response_match_score" | "final_response_match_v2", _) => {
                    criteria.compares_responses = true;
                }
                _ => criteria.others.push((name, settings)),
            }
        }
        Ok(criteria)
    }

    /// ADK averages over a case's turns, so a good turn may make up for a bad one.
    pub fn note_average(&self, turns: usize, case: &mut Draft) {
        const REASON: &str =
            "ADK's average over the turns let one of them miss, and now each must pass";
        let all_but_one = (turns - 1) as f64 / turns as f64;
        if let Some(trajectory) = &self.trajectory
            && trajectory.threshold <= all_but_one
        {
            case.changed(TRAJECTORY, REASON);
        }
        if self.compares_responses && turns > 1 {
            case.changed("final_response", REASON);
        }
    }

    pub fn check_case(&self, case: &mut Draft) {
        for (name, settings) in &self.others {
            if name.starts_with("rubric_based_") {
                add_rubrics(
                    name,
                    Record::of(settings.clone()).take_list("rubrics"),
                    case,
                );
            } else if name == "hallucinations_v1" && case.try_check("grounded", true) {
                case.changed(
                    name,
                    "it is now `grounded: true`, which one claim without a source fails",
                );
            } else {
                let threshold = settings.get("threshold").unwrap_or(settings);
                case.todo(name, threshold, NO_EQUIVALENT);
            }
        }
    }
}

impl Trajectory {
    fn read(settings: &Value, threshold: f64) -> Option<Self> {
        let settings = Record::of(settings.clone());
        // ADK writes the type by its name or by its number.
        let written = settings.get("match_type").to_string().to_uppercase();
        let match_type = match written.replace(['"', '_', '-', ' '], "").as_str() {
            "NULL" | "EXACT" | "0" => MatchType::Exact,
            "INORDER" | "1" => MatchType::InOrder,
            "ANYORDER" | "2" => MatchType::AnyOrder,
            _ => return None,
        };
        Some(Self {
            match_type,
            ignores_args: *settings.get("ignore_args") == true,
            threshold,
        })
    }
}

/// Adds rubrics, which the source has under `name`.
pub(super) fn add_rubrics(name: &str, rubrics: Vec<Value>, draft: &mut Draft) {
    for rubric in rubrics {
        let mut content = Record::of(rubric.clone()).take_record("rubric_content");
        match content.take_text("text_property") {
            Some(criterion) => draft.add_rubric(name, criterion),
            None => draft.todo(name, &rubric, "it has no `text_property`"),
        }
    }
}
