mod dedup;
mod grounding;
mod mentions;
mod phrases;
mod reply_shape;
mod splitting;
