use super::{Fault, Problem, Span, Visitor, Walker};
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
    fn fault(&mut self, Fault { problem, .. }: Fault<'_>) {
        self.has_error |= !problem.is_warning();
        self.untagged = self.untagged.wrapping_add((problem == Problem::NoTypeTags).into());
        self.warnings = self.warnings.wrapping_add(problem.is_warning().into());
    }
}
