mod failures;
mod fake;
mod local;
mod providers;
mod replies;
mod settings;
