//! The C side of ose-verify: case files, building a library and running cases.
//!
//! It takes plain settings and knows no manifest. Only the command and `ose_explore` use it, and any
//! release may change its API: from Rust, use `ose_fixtures`.
//!
//! A [`CaseFile`] is parsed once. For each profile its cases become plans, which are built into one
//! shared library with the sources. A worker process loads that, and forks for each row.

#![cfg_attr(not(unix), allow(dead_code, unused_imports, reason = "building and running need Unix"))]

#[cfg(unix)]
pub mod build;
mod limits;
pub mod parallel;
pub mod plan;
#[cfg(unix)]
pub mod run;
#[cfg(unix)]
mod seed;
pub mod syntax;
#[cfg(unix)]
pub mod worker;

pub use syntax::{Case, CaseFile, CaseFileError, Code, Source, Vocabulary};
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub use worker::Unsanitized;
#[cfg(unix)]
pub use {
    build::{Activity, Library, LibrarySettings, Profile, UnlistedHeader},
    run::{
        Capture, Captured, CaseFailure, CaseStatus, CaseVerdict, FixtureImage, RowCounts,
        RunSettings, Runner, capture,
    },
    seed::seed_of,
    worker::{exit, serve},
};
