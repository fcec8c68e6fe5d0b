mod dedup;
mod grounding;
mod leaks;
mod mentions;
mod phrases;
mod reply_shape;
mod splitting;
