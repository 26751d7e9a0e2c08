//! What confined code tried to do to the world outside its process.

use std::fmt;
use std::ops::AddAssign;

use ose_validate::words::Count;
use serde::{Deserialize, Serialize};

/// Counts of system calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SideEffects {
    /// Those that failed for lack of permission.
    pub refused: Refusals,
    /// Those that were let through, because they changed only the scratch folder.
    pub in_scratch: usize,
}

/// The system calls that confinement has refused, by what they were for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusals {
    pub files: usize,
    pub sockets: usize,
    /// To start a program or a process.
    pub programs: usize,
    /// For anything else, such as a signal to another process.
    pub others: usize,
}

impl SideEffects {
    /// Whether the code would have done just the same with no confinement.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl Refusals {
    pub fn total(&self) -> usize {
        self.files + self.sockets + self.programs + self.others
    }
}

impl AddAssign for SideEffects {
    fn add_assign(&mut self, more: Self) {
        self.refused += more.refused;
        self.in_scratch += more.in_scratch;
    }
}

impl AddAssign for Refusals {
    fn add_assign(&mut self, more: Self) {
        self.files += more.files;
        self.sockets += more.sockets;
        self.programs += more.programs;
        self.others += more.others;
    }
}

/// `confinement refused 3 calls: 2 to change a file, 1 to use a socket`
impl fmt::Display for Refusals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds = [
            (self.files, "to change a file"),
            (self.sockets, "to use a socket"),
            (self.programs, "to start a program"),
            (self.others, "to reach outside the process in another way"),
        ];
        let used = kinds.iter().filter(|(count, _)| *count > 0);
        let parts = Vec::from_iter(used.map(|(count, purpose)| format!("{count} {purpose}")));
        write!(f, "confinement refused {}: {}", Count(self.total(), "call"), parts.join(", "))
    }
}
