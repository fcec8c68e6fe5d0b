//! A trial's world, shared between the trial and the tool server.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use callsheet_core::world::World;

/// A handle on one trial's world. Its clones stand for the same world.
#[derive(Clone)]
pub struct SharedWorld(Arc<Mutex<World>>);

impl SharedWorld {
    pub fn new(world: World) -> Self {
        Self(Arc::new(Mutex::new(world)))
    }

    pub fn lock(&self) -> MutexGuard<'_, World> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
