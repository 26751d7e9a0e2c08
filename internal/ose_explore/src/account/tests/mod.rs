//! The account of a change, from made-up blocks and fake targets.

mod groups;
mod states;
