mod failures;
mod fake;
mod local;
mod native_items;
mod pool;
mod providers;
mod replies;
mod settings;
