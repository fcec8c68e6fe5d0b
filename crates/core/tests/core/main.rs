mod checks;
mod desk;
mod grounding;
mod loading;
mod mentions;
mod phrases;
mod reply_shape;
mod world;
