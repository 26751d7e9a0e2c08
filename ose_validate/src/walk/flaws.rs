use super::{Flaw, FlawAt, Span, Visitor, Walker};
use crate::Dialect;

/// What is wrong with a packet, in sum.
#[derive(Clone, Copy, Default)]
pub(crate) struct Flaws {
    pub has_error: bool,
    /// Messages with no type tags.
    pub untagged: usize,
    pub warnings: usize,
}

impl Flaws {
    pub fn of(packet: &[u8], dialect: Dialect) -> Self {
        let mut walker = Walker::new(Self::default(), dialect);
        walker.whole(Span::new(packet));
        walker.visitor
    }
}

impl Visitor<'_> for Flaws {
    fn fault(&mut self, FlawAt { problem, .. }: FlawAt<'_>) {
        self.has_error |= !problem.is_warning();
        self.untagged = self.untagged.wrapping_add((problem == Flaw::NoTypeTags).into());
        self.warnings = self.warnings.wrapping_add(problem.is_warning().into());
    }
}
