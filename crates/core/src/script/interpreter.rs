//! A JavaScript interpreter with limits on its steps, memory and stack.

use std::sync::OnceLock;

use rquickjs::allocator::RustAllocator;
use rquickjs::context::intrinsic::{Date, Eval, Json, MapSet, Promise, RegExp, RegExpCompiler};
use rquickjs::module::{Evaluated, WriteOptions};
use rquickjs::{CatchResultExt, Context, Ctx, Exception, Module, Runtime};

use super::time_limit::Abandoned;

/// The interpreter checks for an interrupt once in 10,000 steps, so this is 50 million steps.
const MAX_TICKS: u32 = 5_000;
const MAX_MEMORY: usize = 256 << 20;
/// An interpreter lives for one call, so its garbage seldom needs collecting.
const FIRST_COLLECTION_BYTES: usize = 64 << 20;
const MAX_STACK: usize = 512 << 10;

/// Runs `work` in a fresh interpreter. An error is worded for the author of the script.
pub(super) fn with_interpreter<T>(
    abandoned: Abandoned,
    work: impl for<'js> FnOnce(&Ctx<'js>) -> rquickjs::Result<T>,
) -> Result<T, String> {
    // The C library's allocator would give the memory back after each call, and take it again for the next.
    // The interpreter counts what it takes from either, so the limit holds.
    let runtime = Runtime::new_with_alloc(RustAllocator).map_err(|error| error.to_string())?;
    runtime.set_memory_limit(MAX_MEMORY);
    runtime.set_gc_threshold(FIRST_COLLECTION_BYTES);
    runtime.set_max_stack_size(MAX_STACK);
    let mut ticks = 0;
    runtime.set_interrupt_handler(Some(Box::new(move || {
        ticks += 1;
        ticks > MAX_TICKS || abandoned.is_set()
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

/// Turns a module into bytecode. None of it is run.
pub(super) fn compile(file: &str, source: &str, abandoned: Abandoned) -> Result<Vec<u8>, String> {
    with_interpreter(abandoned, |ctx| {
        Module::declare(ctx.clone(), file, source)?.write(WriteOptions::default())
    })
}

/// The bytecode of `prelude.js`, which is loaded before any script.
pub(super) fn prelude(ctx: &Ctx) -> rquickjs::Result<&'static [u8]> {
    static PRELUDE: OnceLock<Result<Vec<u8>, String>> = OnceLock::new();
    let compiled = PRELUDE
        .get_or_init(|| compile("prelude", include_str!("prelude.js"), Abandoned::default()));
    compiled
        .as_deref()
        .map_err(|cause| Exception::throw_message(ctx, cause))
}

/// Runs the top level of a module that `compile` made.
#[allow(unsafe_code)]
pub(super) fn load<'js>(
    ctx: &Ctx<'js>,
    bytecode: &[u8],
) -> rquickjs::Result<Module<'js, Evaluated>> {
    // SAFETY: `compile` made this bytecode in this process, and it outlives the engine that loads it.
    let (module, evaluated) = unsafe { Module::load(ctx.clone(), bytecode) }?.eval()?;
    evaluated.finish::<()>()?;
    Ok(module)
}
