use std::fmt;

/// Why the compiler gave no answer.
#[derive(Debug)]
pub enum Error {
    /// It refused the C.
    Refused {
        /// What was compiled, by which program, and how that ended.
        what: String,
        /// What it said, or the first of that and where the rest is.
        diagnostics: String,
    },
    /// It could not be run, or what it wrote is of no use.
    Unusable(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused { what, diagnostics } => {
                f.write_str(format!("cannot compile {what}:\n{diagnostics}").trim_end())
            }
            Self::Unusable(why) => f.write_str(why),
        }
    }
}

impl std::error::Error for Error {}
