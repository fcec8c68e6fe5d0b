//! Tools written in JavaScript. Each call gets a fresh engine, so that nothing is kept between calls,
//! and the state stays in Rust, so that a call pays only for the records that it reads.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::OnceLock;

use callsheet_files::input::read_value;
use callsheet_files::json::normalised;
use rquickjs::context::intrinsic::{Date, Eval, Json, MapSet, Promise, RegExp, RegExpCompiler};
use rquickjs::module::{Evaluated, WriteOptions};
use rquickjs::{CatchResultExt, Context, Ctx, Exception, Function, Module, Runtime};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::call_failure::CallFailure;
use crate::matcher::{Arguments, Bindings, Matcher};
use crate::store::Store;
use crate::trace::Response;

/// The engine reports in once in 10,000 steps, so this is 50 million steps.
const MAX_TICKS: u32 = 5_000;
const MAX_MEMORY: usize = 256 << 20;
const MAX_STACK: usize = 512 << 10;
/// What one call may write, as JSON.
const MAX_WRITTEN: usize = 16 << 20;

#[derive(Debug)]
pub struct Script {
    source: String,
    bytecode: Vec<u8>,
    exports: Vec<String>,
}

impl Serialize for Script {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.source.trim_end())
    }
}

impl Script {
    pub fn compile(file: &str, source: String) -> Result<Self, String> {
        let bytecode = compile(file, &source)?;
        let exports = with_engine(|ctx| {
            load(ctx, prelude(ctx)?)?;
            let functions = load(ctx, &bytecode)?
                .namespace()?
                .props::<String, rquickjs::Value>()
                .flatten();
            Ok(functions
                .filter(|(_, value)| value.is_function())
                .map(|(name, _)| name)
                .collect())
        })?;
        Ok(Self {
            source,
            bytecode,
            exports,
        })
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn exports(&self) -> impl Iterator<Item = &str> {
        self.exports.iter().map(String::as_str)
    }

    pub(crate) fn call(
        &self,
        tool: &str,
        store: &mut Store,
        bindings: Bindings,
    ) -> Result<Value, CallFailure> {
        let input =
            json!({"args": bindings.args, "user": bindings.user, "now": bindings.now}).to_string();
        let db = Rc::new(RefCell::new(Database {
            store: std::mem::take(store),
            written: 0,
        }));
        let output: Result<String, String> = with_engine(|ctx| {
            let invoke: Function = load(ctx, prelude(ctx)?)?.get("invoke")?;
            let tool: Function = load(ctx, &self.bytecode)?.get(tool)?;
            let db = Rc::clone(&db);
            let ask =
                move |ctx: Ctx, verb: String, collection: String, id: String, value: String| {
                    let answer = db.borrow_mut().ask(&verb, &collection, &id, &value);
                    answer.map_err(|cause| {
                        Exception::throw_message(&ctx, &format!("db.{verb}: {cause}"))
                    })
                };
            invoke.call((tool, input, Function::new(ctx.clone(), ask)?))
        });
        *store = std::mem::take(&mut db.borrow_mut().store);
        match output.and_then(|output| {
            serde_json::from_str(&output).map_err(|_| "its result is not JSON".to_owned())
        }) {
            Ok(Response::Result(result)) => Ok(normalised(result)),
            Ok(Response::Error(error)) => Err(CallFailure::Tool(error)),
            Err(cause) => Err(CallFailure::Suite(format!(
                "the script of `{tool}` failed: {cause}"
            ))),
        }
    }
}

/// What `db` is in a script.
struct Database {
    store: Store,
    written: usize,
}

impl Database {
    /// Answers in JSON, or with nothing for `undefined`.
    fn ask(
        &mut self,
        verb: &str,
        collection: &str,
        id: &str,
        json: &str,
    ) -> Result<String, String> {
        let value = normalised(serde_json::from_str(json).map_err(|error| error.to_string())?);
        if verb == "find" {
            // What a script passes is data, often the agent's: only its keys may be operators.
            let read = |item: callsheet_files::input::Item| {
                Some(Matcher::read_map(Some(item), Arguments::None))
            };
            let matcher = read_value(&Matcher::escaped(value), "where", read)
                .map_err(|problems| problems.to_string())?;
            let nothing = Bindings {
                args: &Value::Null,
                user: &Value::Null,
                now: &Value::Null,
            };
            let found = self.store.find(collection, &matcher, nothing);
            let records: Vec<_> = found.into_iter().map(|(_, record)| record).collect();
            return serde_json::to_string(&records).map_err(|error| error.to_string());
        }
        let found = self
            .store
            .get(collection, id)
            .filter(|_| verb != "put")
            .map(|record| record.to_string());
        self.written += if verb == "put" {
            json.len() + id.len() + collection.len()
        } else {
            0
        };
        match verb {
            "put" if id.is_empty() || !value.is_object() => {
                return Err("it takes a collection, an id and an object".into());
            }
            "put" if self.written > MAX_WRITTEN => {
                return Err(format!("one call may write {} MB", MAX_WRITTEN >> 20));
            }
            "put" => self.store.write(collection, id, Some(value)),
            "delete" => self.store.write(collection, id, None),
            _ => {}
        }
        Ok(found.unwrap_or_default())
    }
}

fn with_engine<T>(
    work: impl for<'js> FnOnce(&Ctx<'js>) -> rquickjs::Result<T>,
) -> Result<T, String> {
    let runtime = Runtime::new().map_err(|error| error.to_string())?;
    runtime.set_memory_limit(MAX_MEMORY);
    runtime.set_max_stack_size(MAX_STACK);
    let mut ticks = 0;
    runtime.set_interrupt_handler(Some(Box::new(move || {
        ticks += 1;
        ticks > MAX_TICKS
    })));
    let context =
        Context::custom::<(Date, Eval, RegExpCompiler, RegExp, Json, MapSet, Promise)>(&runtime);
    context.map_err(|error| error.to_string())?.with(|ctx| {
        work(&ctx)
            .catch(&ctx)
            .map_err(|error| describe(&error.to_string()))
    })
}

/// The message, and the first place in the user's own file.
fn describe(error: &str) -> String {
    let mut lines = error.lines().map(str::trim);
    let message = match lines
        .next()
        .unwrap_or_default()
        .trim_start_matches("Error: ")
    {
        "interrupted" => "it went over its budget of 50 million steps",
        "out of memory" => "it went over its budget of 256 MB",
        message => message,
    };
    let place = lines.find(|line| line.contains(".js") && !line.contains("(prelude"));
    callsheet_files::json::shortened(
        &place.map_or(message.to_owned(), |place| format!("{message}, {place}")),
        500,
    )
}

fn compile(file: &str, source: &str) -> Result<Vec<u8>, String> {
    with_engine(|ctx| Module::declare(ctx.clone(), file, source)?.write(WriteOptions::default()))
}

fn prelude(ctx: &Ctx) -> rquickjs::Result<&'static [u8]> {
    static PRELUDE: OnceLock<Result<Vec<u8>, String>> = OnceLock::new();
    let compiled = PRELUDE.get_or_init(|| compile("prelude", include_str!("prelude.js")));
    compiled
        .as_deref()
        .map_err(|cause| Exception::throw_message(ctx, cause))
}

#[allow(unsafe_code)]
fn load<'js>(ctx: &Ctx<'js>, bytecode: &[u8]) -> rquickjs::Result<Module<'js, Evaluated>> {
    // SAFETY: `compile` made this bytecode in this process, and it outlives the engine that loads it.
    let (module, evaluated) = unsafe { Module::load(ctx.clone(), bytecode) }?.eval()?;
    evaluated.finish::<()>()?;
    Ok(module)
}
