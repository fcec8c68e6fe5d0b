//! The regression gate and its statistics, on made-up runs.

mod cases;
mod planner;
mod ranking;
mod runs;
mod scipy;
mod simulation;
mod undecided;
mod verdicts;
