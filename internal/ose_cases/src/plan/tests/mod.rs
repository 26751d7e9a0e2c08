//! Plans need no compiler, so each rule is tried here on many small cases.

mod clauses;
mod expressions;
mod known_failures;
mod questions;
mod rows;
mod soundness;
mod variables;

use super::*;
use crate::{Source, Vocabulary};

fn parse(text: &str) -> CaseFile {
    let vocabulary = Vocabulary {
        profiles: vec!["debug".into(), "release".into()],
        registers: Some(vec!["stack".into(), "env".into()]),
        fixtures: vec!["vm".into()],
    };
    CaseFile::parse(Source { path: "a.osetest".into(), text: text.into() }, &vocabulary)
        .unwrap_or_else(|mistake| panic!("{text}: {mistake}"))
}

fn case(body: &str) -> CaseFile {
    parse(&format!("case \"a\" {{ {body} }}"))
}

fn plan<'a>(file: &'a CaseFile, profile: &str) -> Plan<'a> {
    file.plan(&file.cases[0], profile, None)
}
