use std::{fmt, io};

use serde::{Deserialize, Serialize};

use crate::Failure;
use crate::place::NoSuchPlace;

/// Why a function could not be called. It passes between processes, so each cause is in words.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum CallError {
    /// No image could be made with the input in it.
    Input(String),
    /// No child could be started.
    Isolation(String),
    /// Whatever holds the function has failed.
    Target(String),
}

impl fmt::Display for CallError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Input(why) | Self::Target(why) => f.write_str(why),
            Self::Isolation(why) => write!(f, "cannot isolate it: {why}"),
        }
    }
}

impl std::error::Error for CallError {}

impl From<Failure> for CallError {
    fn from(failure: Failure) -> Self {
        Self::Input(failure.summary())
    }
}

impl From<NoSuchPlace> for CallError {
    fn from(error: NoSuchPlace) -> Self {
        Self::Input(error.to_string())
    }
}

impl From<ose_ctosc::Error> for CallError {
    fn from(error: ose_ctosc::Error) -> Self {
        Self::Input(error.to_string())
    }
}

impl From<io::Error> for CallError {
    fn from(error: io::Error) -> Self {
        Self::Isolation(error.to_string())
    }
}
