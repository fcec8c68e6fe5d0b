//! Finds the world that a URL stands for.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use super::served_world::ServedWorld;
use crate::mutex::lock;

/// The open worlds, by the secret in their URL.
#[derive(Clone, Default)]
pub(super) struct Registry(Arc<Mutex<HashMap<String, Arc<ServedWorld>>>>);

impl Registry {
    pub fn lock(&self) -> MutexGuard<'_, HashMap<String, Arc<ServedWorld>>> {
        lock(&self.0)
    }

    pub fn get(&self, secret: &str) -> Option<Arc<ServedWorld>> {
        self.lock().get(secret).cloned()
    }
}
