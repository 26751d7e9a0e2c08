use ose_c::build::Hunk;
use ose_c::debug::Block;

use crate::account::changes::ChangedCode;
use crate::account::{Age, OldAndNew};
use crate::fakes::*;
use crate::observation::NEAR_CHANGE;
use crate::observation::lines::LineCoverage;

/// `f` has code in the lines 10, 12 and 14, `g` in 20 and 22, and `h` has line 12 inlined.
fn blocks() -> Vec<Block> {
    vec![
        block(1, "f", &[10]),
        block(2, "f", &[12, 14]),
        block(3, "g", &[20]),
        block(4, "g", &[22]),
        block(5, "h", &[12]),
    ]
}

fn changed_by(hunks: impl IntoIterator<Item = Hunk>, new: &[Block]) -> ChangedCode {
    let mut changed = ChangedCode::default();
    changed.add(&hunks.into_iter().collect(), OldAndNew { old: &blocks(), new });
    changed
}

fn written(lines: &[u32]) -> Hunk {
    Hunk::Written(lines.iter().map(|&number| line(number)).collect())
}

/// Each changed line with its function's bit and whether it ran, given the blocks that have run.
fn states(changed: &ChangedCode, old: &[u64], new: &[u64]) -> Vec<(u32, u64, bool)> {
    let blocks = blocks();
    let coverage = OldAndNew { old, new }
        .map(|ran| vec![LineCoverage { blocks: &blocks, ran: ran.iter().copied().collect() }]);
    changed.line_states(&coverage).iter().map(|it| (it.line.line, it.bit, it.has_run)).collect()
}

#[test]
fn each_changed_function_has_a_mark_and_its_other_blocks_are_near() {
    let changed = changed_by([written(&[12]), written(&[22])], &blocks());
    assert_eq!(changed.marks(Age::New, &blocks()), [(1, 63), (2, 1), (3, 63), (4, 2), (5, 1)]);
    assert_eq!(changed.marks(Age::Old, &blocks())[3..], [(4, 63), (5, 0)]);
    assert_eq!((changed.all_bits(), changed.is_widespread), (0b110, false));
    assert_eq!(states(&changed, &[4], &[5]), [(12, 0b010, true), (22, 0b100, false)]);
}

#[test]
fn a_changed_line_leads_to_each_function_that_it_is_inlined_in() {
    let blocks = blocks();
    let changed = changed_by([written(&[12])], &blocks);
    assert_eq!(changed.functions_in(OldAndNew { old: &blocks, new: &blocks }), ["f", "h"].into());
}

#[test]
fn a_line_with_no_code_counts_in_the_next_of_its_function() {
    assert_eq!(states(&changed_by([written(&[13])], &blocks()), &[], &[]), [(14, 0b10, false)]);
}

#[test]
fn a_change_outside_any_function_is_widespread() {
    for number in [5, 17, 30] {
        let changed = changed_by([written(&[number])], &blocks());
        assert!(changed.is_widespread && changed.all_bits() == 0, "{number}");
    }
    assert!(!changed_by([written(&[20])], &blocks()).is_widespread);
}

#[test]
fn a_removed_line_runs_in_the_old_build_and_is_shown_at_the_gap() {
    let removed = || Hunk::Removed { lines: vec![line(22)], next: Some(line(21)) };
    let changed = changed_by([removed()], &blocks());
    assert_eq!(states(&changed, &[4], &[]), [(21, 0b10, true)]);
    assert_eq!(states(&changed, &[], &[4]), [(21, 0b10, false)]);
    assert_eq!(changed_by([removed()], &blocks()[..2]).all_bits(), 0);
}

#[test]
fn with_too_many_functions_the_marks_are_shared() {
    let blocks = Vec::from_iter(
        (0..70).map(|number| block(number.into(), &format!("f{number:02}"), &[number])),
    );
    let changed = changed_by([written(&Vec::from_iter(0..70))], &blocks);
    assert_eq!(changed.all_bits(), !(1 | NEAR_CHANGE));
    assert_eq!(changed.marks(Age::New, &blocks)[61..63], [(61, 62), (62, 1)]);
}
