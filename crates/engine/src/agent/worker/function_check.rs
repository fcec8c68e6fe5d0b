//! Calls the functions of `custom` checks in workers.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use callsheet_core::check_code::{CheckCode, Function, INPUTS};
use callsheet_files::json::shortened;
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::channel::WorkerMessage;
use super::language::Language;
use super::pool::Pool;
use super::process::WorkerProgram;
use crate::agent::check_failure::CheckFailure;
use crate::mutex::lock;
use crate::process::Process;

/// A short timeout is meant for the function, and not for the SDKs that its file imports.
const LEAST_IMPORT_TIMEOUT: Duration = Duration::from_secs(30);
/// A suite may have a file for each case, and must not keep a process for each.
const MOST_POOLS: usize = 16;

/// The workers of a suite's functions. Those in one file share theirs.
#[derive(Default)]
pub(crate) struct FunctionChecks {
    /// By interpreter and file, with the last used at the end.
    pools: Mutex<IndexMap<(String, String), SharedPool>>,
}

type SharedPool = Arc<Pool<()>>;

/// What a worker replies.
#[derive(Deserialize)]
struct Called {
    outcome: Outcome,
    /// Set if the function left work running, which could end or hold up a later check.
    is_spent: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Returned(Value),
    Raised(String),
    /// It wants this input, which was not seen.
    Unseen(String),
}

impl FunctionChecks {
    /// Gives what the function returns for this evidence.
    pub async fn call(
        &self,
        language: &'static Language,
        code: &CheckCode,
        function: &Function,
        evidence: &Value,
    ) -> Result<Value, CheckFailure> {
        let interpreter = function.interpreter.as_deref();
        let interpreter = interpreter.unwrap_or(language.default_interpreter);
        let target = code.program.to_string();
        let pool = self.pool_of(interpreter, &function.source);
        let start = async {
            let program = WorkerProgram {
                language,
                role: "check",
                interpreter: interpreter.to_owned(),
                target: target.clone(),
                import_timeout: code.timeout.max(LEAST_IMPORT_TIMEOUT),
                settings: json!({"keys": INPUTS}),
            };
            let spawn = |program: &str, arguments: &[String]| {
                Process::spawn(program, arguments, &code.folder, &[])
            };
            let (worker, _) = program.launch(spawn, false).await?;
            Ok((worker, ()))
        };
        let (mut worker, ()) = pool.take(start).await.map_err(CheckFailure::Broke)?;

        let request = json!({"target": target, "evidence": evidence});
        let answered = timeout(code.timeout, worker.ask(&request, None)).await;
        CheckFailure::log(&target, &worker.take_log());
        let called: Option<Called> =
            match answered.map_err(|_| CheckFailure::Hung(code.timeout))?? {
                WorkerMessage::Reply(reply) => serde_json::from_value(reply).ok(),
                _ => None,
            };
        let out_of_step =
            || CheckFailure::Broke(format!("the {} worker is out of step", language.name));
        let called = called.ok_or_else(out_of_step)?;
        if !called.is_spent {
            pool.give_back(worker, ());
        }
        match called.outcome {
            Outcome::Returned(value) => Ok(value),
            Outcome::Raised(cause) => Err(CheckFailure::Broke(format!(
                "it raised {}",
                shortened(&cause, 2000)
            ))),
            Outcome::Unseen(input) => Err(CheckFailure::unseen(&input, evidence)),
        }
    }

    fn pool_of(&self, interpreter: &str, source: &str) -> SharedPool {
        let key = (interpreter.to_owned(), source.to_owned());
        let mut pools = lock(&self.pools);
        let pool = pools
            .shift_remove(&key)
            .unwrap_or_else(|| Arc::new(Pool::new()));
        pools.insert(key, Arc::clone(&pool));
        if pools.len() > MOST_POOLS {
            pools.shift_remove_index(0);
        }
        pool
    }
}
