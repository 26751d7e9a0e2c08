//! The C side of ose-verify: case files, building a library, running cases and exploring.
//!
//! It takes plain settings and knows no manifest. Only the `ose-verify` command uses it, and any
//! release may change its API: from Rust, use `ose_fixtures`.
//!
//! A [`CaseFile`] is parsed once. For each profile its cases become plans, which are built into one
//! shared library with the sources. A worker process loads that, and forks for each row.

#![cfg_attr(not(unix), allow(dead_code, unused_imports, reason = "building and running need Unix"))]

#[cfg(unix)]
mod build;
#[cfg(unix)]
mod explore;
mod limits;
pub mod parallel;
mod plan;
#[cfg(unix)]
mod run;
#[cfg(unix)]
mod seed;
mod syntax;
#[cfg(unix)]
mod worker;

pub use syntax::{Case, CaseFile, CaseFileError, Code, Source, Vocabulary};
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub use worker::Unsanitized;
#[cfg(unix)]
pub use {
    build::{Library, LibrarySettings, Profile, UnlistedHeader},
    explore::{
        Agenda, Budget, Catalogue, ChangeOfBehaviour, ChangedLine, Comparison, DiscoveredCase,
        Doubt, Exploration, Function, Outdated, Revision, Takes, TargetReport, Terms, Thoroughness,
        Update, catalogue, compare, explore,
    },
    run::{
        Capture, Captured, CaseFailure, CaseStatus, CaseVerdict, FixtureImage, RowCounts,
        RunSettings, Runner, capture,
    },
    worker::{exit, serve},
};
