use std::fmt;

use ose_ctosc::Value;

use crate::limits::{MAX_ROWS, MAX_SWEPT_LEN};

/// Why the rows of a case cannot be made.
#[derive(Debug)]
pub enum RowError {
    Notation(ose_ctosc::Error),
    /// The end of a range is no int.
    Bound(Value),
    /// That of a sweep's strings or blobs.
    Length,
    /// With the values of the names before it.
    LongSweep(String),
    TooMany,
    /// No generated row with these values from the case's tables fits.
    NeverFits(String),
}

impl From<ose_ctosc::Error> for RowError {
    fn from(error: ose_ctosc::Error) -> Self {
        Self::Notation(error)
    }
}

impl fmt::Display for RowError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Notation(error) => error.fmt(f),
            Self::Bound(value) => write!(f, "{value} is not an int"),
            Self::Length => write!(f, "the lengths of a sweep lie from 0 to {MAX_SWEPT_LEN}"),
            Self::LongSweep(values) => {
                write!(f, "with {values}, a sweep passes the limit of {MAX_ROWS} rows")
            }
            Self::TooMany => write!(f, "the case passes the limit of {MAX_ROWS} rows"),
            Self::NeverFits(values) => {
                write!(f, "with {values}, no row fits in the image; give it more space")
            }
        }
    }
}
