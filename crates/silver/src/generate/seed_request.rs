//! Asks for one seed's exchanges, round by round, until each sounds like its persona.

use callsheet_models::pool::{Answer, Request};
use serde_json::{Value, json};

use super::exchange;
use crate::Result;
use crate::batch::Batch;
use crate::candidate::{Origin, Reason};
use crate::records::generated::Generated;
use crate::records::plan::{Plan, Seed};

/// About how long one exchange is in a reply.
const TOKENS_AN_EXCHANGE: usize = 200;

/// What is still to be asked of one seed.
pub(super) struct SeedRequest<'a> {
    batch: Batch<'a>,
    plan: &'a Plan,
    seed: &'a Seed,
    /// The first round is 0.
    round: usize,
    /// The form of each exchange that is still wanted.
    forms: Vec<String>,
    /// The earlier exchanges that were too polished, which the prompt quotes as bad examples.
    polished: Vec<Value>,
}

impl<'a> SeedRequest<'a> {
    pub fn new(batch: Batch<'a>, plan: &'a Plan, seed: &'a Seed) -> Self {
        Self {
            batch,
            plan,
            seed,
            round: 0,
            forms: seed.forms.clone(),
            polished: Vec::new(),
        }
    }

    /// Counts the exchanges that it asks for.
    pub fn wanted(&self) -> usize {
        self.forms.len()
    }

    fn id(&self) -> String {
        format!("{}-{}", self.seed.id, self.round)
    }

    pub fn request(&self) -> Result<Request> {
        let Self {
            batch, plan, seed, ..
        } = *self;
        let model = batch.model(&seed.model)?;
        let prompt = plan.prompt.render(&json!({
            "product": plan.product,
            "feature": batch.feature.name,
            "persona": plan.persona(&seed.persona),
            "scenario": plan.scenario(&seed.scenario),
            "examples": seed.examples,
            "passages": seed.passages,
            "notes": plan.notes,
            "polished": self.polished,
            "forms": self.forms,
        }))?;
        let reply_tokens = self.forms.len() * TOKENS_AN_EXCHANGE;
        Ok(Request::new(
            self.id(),
            model,
            prompt,
            exchange::schema(),
            reply_tokens,
        ))
    }

    /// Adds the exchanges of a reply to `generated`, and returns the next round if any was too polished.
    pub fn take_answer(mut self, answer: &Answer, generated: &mut Generated) -> Option<Self> {
        let origin = Origin {
            batch: self.batch.number,
            persona: self.seed.persona.clone(),
            scenario: self.seed.scenario.clone(),
            model: answer.model.clone(),
            prompt_version: self.plan.prompt.version(),
            harder: false,
        };
        let register = &self.plan.persona(&self.seed.persona)?.register;
        let forms = std::mem::take(&mut self.forms);
        let feature = &self.batch.feature.name;
        let exchanges = exchange::read(answer, forms.len(), feature, &self.id(), &origin);
        for (position, (mut case, objection)) in exchanges.into_iter().enumerate() {
            let form = forms.get(position);
            case.origin.harder = form.is_some_and(|form| self.seed.harder_forms.contains(form));
            if let Some(objection) = objection {
                generated.rejected.push(case.rejected(objection));
                continue;
            }
            let mismatches = register.mismatches(&case.turns).join("; ");
            if mismatches.is_empty() {
                generated.cases.push(case);
                continue;
            }
            self.forms.extend(form.cloned());
            self.polished
                .push(json!({"text": case.said(), "reason": mismatches}));
            generated
                .rejected
                .push(case.rejected(Reason::TooPolished.because(mismatches)));
        }
        self.round += 1;
        (!self.forms.is_empty()).then_some(self)
    }
}
