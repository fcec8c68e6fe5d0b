mod audit;
mod derive;
// These tests use only a part of the small suite that scoring is tested on.
#[allow(dead_code)]
#[path = "../../../core/tests/core/desk.rs"]
mod desk;
