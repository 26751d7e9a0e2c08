//! The drafts of a library, and what is left for a person to write.

use std::fmt::{self, Display, Formatter};

use ose_cases::{Case, CaseFile};

use super::draft::{Draft, PublicFunction};

#[derive(Debug)]
pub struct Drafts {
    pub(crate) all: Vec<Draft>,
    /// It has the case of each.
    pub(crate) file: CaseFile,
    pub(crate) undrafted: Vec<Undrafted>,
    /// Every public function that was wanted, whether or not it needs a draft.
    pub(crate) public: Vec<PublicFunction>,
}

/// A public function that has no draft.
#[derive(Clone, Debug)]
pub(crate) struct Undrafted {
    pub function: String,
    pub why: String,
    /// It is skipped, and has the function's signature.
    pub case: Case,
}

impl Default for Drafts {
    fn default() -> Self {
        let file = CaseFile::of(Vec::new());
        Self { all: Vec::new(), file, undrafted: Vec::new(), public: Vec::new() }
    }
}

/// As a case file.
impl Display for Drafts {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let skipped = self.undrafted.iter().map(|it| &it.case);
        let cases = Vec::from_iter(self.file.cases.iter().chain(skipped).map(Case::to_string));
        f.write_str(&cases.join("\n"))
    }
}
