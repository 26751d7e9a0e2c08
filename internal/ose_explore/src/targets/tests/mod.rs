//! Targets, with closures in place of a built library.

mod agenda;
mod case_rows;
