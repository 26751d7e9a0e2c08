//! The parts of a run, each against a fake target.

mod campaign;
mod executor;
mod function;
mod schedule;
