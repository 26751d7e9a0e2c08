//! Step 7: what an exploration or a comparison comes to.

pub(crate) mod comparison;
pub(crate) mod doubts;
pub(crate) mod drafted;
pub(crate) mod exploration;
pub(crate) mod report;
pub(crate) mod states;
#[cfg(test)]
mod tests;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Conclusion {
    Pass,
    Fail,
    /// Nothing has failed, but too little was checked to pass, for this reason.
    Undecided(String),
}

impl Conclusion {
    pub fn why_undecided(self) -> Option<String> {
        if let Self::Undecided(why) = self { Some(why) } else { None }
    }
}
