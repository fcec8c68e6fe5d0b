//! A suite's script, compiled once, and the calls of its functions.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use callsheet_files::json::normalised;
use rquickjs::{Ctx, Function};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::database::Database;
use super::interpreter::{compile, load, prelude, with_interpreter};
use super::originals::Originals;
use super::time_limit::{Abandoned, Unfinished, within};
use crate::call_failure::CallFailure;
use crate::matcher::Bindings;
use crate::store::Store;
use crate::trace::Response;

/// The budget of steps is the same on every machine. This limit is for what that budget does not count.
const TIME_LIMIT: Duration = Duration::from_secs(20);
/// After a tool has run out of time this often it is not run again, as each time may leave a busy thread.
const MAX_TIMEOUTS: u32 = 3;

/// A JavaScript module whose exported functions are tools.
#[derive(Debug)]
pub struct Script {
    source: String,
    bytecode: Arc<[u8]>,
    exports: Vec<String>,
    /// How often each tool has run out of time.
    timeouts: Mutex<HashMap<String, u32>>,
}

impl Serialize for Script {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.source.trim_end())
    }
}

impl Script {
    /// Compiles a module, and runs its top level once to find its functions.
    pub fn compile(file: &str, source: String) -> Result<Self, String> {
        let file = file.to_owned();
        let compiled = within(TIME_LIMIT, move |abandoned| {
            let bytecode = compile(&file, &source, abandoned.clone())?;
            Ok(Self {
                exports: exported_functions(&bytecode, abandoned)?,
                bytecode: bytecode.into(),
                source,
                timeouts: Mutex::default(),
            })
        });
        compiled.map_err(|unfinished| unfinished.to_string())?
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn exports(&self) -> impl Iterator<Item = &str> {
        self.exports.iter().map(String::as_str)
    }

    /// Calls the function of a tool. After a failure of the suite, `store` may be left empty.
    pub(crate) fn call(
        &self,
        tool: &str,
        store: &mut Store,
        bindings: Bindings,
    ) -> Result<Value, CallFailure> {
        let failed =
            |cause: &str| CallFailure::Suite(format!("the script of `{tool}` failed: {cause}"));
        let input = json!({"args": bindings.args, "user": bindings.user, "now": bindings.now});
        let mut originals = Originals::default();
        originals.note(&input);
        let output = self
            .call_in_time(tool, store, &mut originals, input.to_string())
            .map_err(|cause| failed(&cause))?;
        match serde_json::from_str(&output) {
            Ok(Response::Result(mut result)) => {
                originals.restore(&mut result);
                Ok(normalised(result))
            }
            Ok(Response::Error(error)) => Err(CallFailure::Tool(error)),
            Err(_) => Err(failed("its result is not JSON")),
        }
    }

    fn call_in_time(
        &self,
        tool: &str,
        store: &mut Store,
        originals: &mut Originals,
        input: String,
    ) -> Result<String, String> {
        if self.timeouts().get(tool) >= Some(&MAX_TIMEOUTS) {
            let cause = Unfinished::OutOfTime(TIME_LIMIT);
            return Err(format!(
                "{cause} in {MAX_TIMEOUTS} other calls, so it is not run again"
            ));
        }
        let bytecode = Arc::clone(&self.bytecode);
        let function = tool.to_owned();
        let lent = Database::new(std::mem::take(store), std::mem::take(originals));
        let ended = within(TIME_LIMIT, move |abandoned| {
            let database = Rc::new(RefCell::new(lent));
            let output = invoke(&bytecode, &function, input, Rc::clone(&database), abandoned);
            (database.take(), output)
        });
        match ended {
            Ok((returned, output)) => {
                *store = returned.store;
                *originals = returned.originals;
                output
            }
            Err(unfinished) => {
                if let Unfinished::OutOfTime(_) = unfinished {
                    *self.timeouts().entry(tool.to_owned()).or_default() += 1;
                }
                Err(unfinished.to_string())
            }
        }
    }

    fn timeouts(&self) -> MutexGuard<'_, HashMap<String, u32>> {
        self.timeouts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn exported_functions(bytecode: &[u8], abandoned: Abandoned) -> Result<Vec<String>, String> {
    with_interpreter(abandoned, |ctx| {
        load(ctx, prelude(ctx)?)?;
        let exports = load(ctx, bytecode)?.namespace()?;
        let mut names = Vec::new();
        for (name, value) in exports.props::<String, rquickjs::Value>().flatten() {
            if value.is_function() {
                names.push(name);
            }
        }
        Ok(names)
    })
}

/// Calls one function through the prelude's `invoke`, and gives its response as JSON.
fn invoke(
    bytecode: &[u8],
    function: &str,
    input: String,
    database: Rc<RefCell<Database>>,
    abandoned: Abandoned,
) -> Result<String, String> {
    with_interpreter(abandoned, |ctx| {
        let invoke: Function = load(ctx, prelude(ctx)?)?.get("invoke")?;
        let tool: Function = load(ctx, bytecode)?.get(function)?;
        invoke.call((tool, input, database_function(ctx, database)?))
    })
}

/// The function behind the methods of `db`.
fn database_function<'js>(
    ctx: &Ctx<'js>,
    database: Rc<RefCell<Database>>,
) -> rquickjs::Result<Function<'js>> {
    let ask = move |ctx: Ctx<'js>, method: String, collection: String, id: String, json: String| {
        database
            .borrow_mut()
            .answer(&ctx, &method, &collection, &id, &json)
    };
    Function::new(ctx.clone(), ask)
}
