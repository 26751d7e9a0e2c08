//! Stretches of code, by their addresses in a library's file.

use std::ops::Range;

#[derive(Debug, Default)]
pub(crate) struct Stretches {
    /// In the order of their starts. Each has the furthest end of all that begin there or before.
    reaches: Vec<Range<u64>>,
}

impl Stretches {
    /// They may overlap.
    pub fn of(mut stretches: Vec<Range<u64>>) -> Self {
        stretches.sort_by_key(|it| it.start);
        let mut end = 0;
        for stretch in &mut stretches {
            end = end.max(stretch.end);
            stretch.end = end;
        }
        Self { reaches: stretches }
    }

    pub fn has(&self, address: u64) -> bool {
        let begun = &self.reaches[..self.reaches.partition_point(|it| it.start <= address)];
        begun.last().is_some_and(|it| address < it.end)
    }
}

#[test]
fn an_address_is_found_in_a_long_stretch_past_a_short_one() {
    let stretches = Stretches::of(vec![50..60, 10..20, 5..30]);
    let found = [4, 5, 25, 30, 59, 60].map(|address| stretches.has(address));
    assert_eq!(found, [false, true, true, false, true, false]);
}
