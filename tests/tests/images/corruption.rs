//! Each byte of a valid image, changed in turn.

use ose_ctosc::ImageBuilder;
use ose_fixtures::Layout;
use ose_validate::validate_image;
use ose_verify_tests::invariants;

use crate::layout;

/// `free` are the offsets whose values the layout leaves to the library, worked out by hand.
fn corrupt_each_byte(image: &[u8], layout: &Layout, free: &[std::ops::Range<usize>]) {
    assert!(validate_image(image, layout).is_clean());
    let mut seed = 0x05c_u32;
    for offset in 0..image.len() {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        for flip in [1, 4, 0x80, ((seed >> 24) as u8).max(1)] {
            let mut corrupt = image.to_vec();
            corrupt[offset] ^= flip;
            let report = validate_image(&corrupt, layout);
            assert_eq!(
                report.is_clean(),
                free.iter().any(|range| range.contains(&offset)),
                "{flip:#x} at {offset} in {}: {report}",
                layout.name()
            );
        }
        let mut corrupt = image.to_vec();
        corrupt[offset] = (seed >> 16) as u8;
        if offset % 7 == 0 {
            invariants::image(&corrupt);
        }
    }
}

#[test]
fn every_corrupt_byte_is_reported_unless_the_layout_leaves_it_free() {
    // From the start of a context: the cache's contents, then changed, memory usage and status.
    for (year, overhead, scratch) in
        [(2021, 52, vec![]), (2022, 56, vec![(16, 24)]), (2023, 332, vec![(24, 280), (288, 300)])]
    {
        let layout = layout(year);
        let in_contexts = |starts: &[usize]| {
            starts
                .iter()
                .flat_map(|start| scratch.iter().map(move |(from, to)| start + from..start + to))
                .collect::<Vec<_>>()
        };
        let roots = [20, 20 + overhead + 16];
        corrupt_each_byte(
            &ImageBuilder::context(&layout).free_space(32).build().unwrap(),
            &layout,
            &in_contexts(&roots),
        );

        let registers = layout.registers().count();
        let table = roots[1] + overhead - 4;
        let (slots, first_register) = (table + overhead - 4 + 40, table + overhead + 160);
        let starts: Vec<_> = roots
            .into_iter()
            .chain([table])
            .chain((0..registers).map(|index| first_register + index * (overhead + 8)))
            .collect();
        let free =
            [in_contexts(&starts), vec![slots..slots + 8, slots + 8 + 4 * registers..slots + 120]]
                .concat();
        corrupt_each_byte(
            &ImageBuilder::vm(&layout).register_size(8).free_space(8).build().unwrap(),
            &layout,
            &free,
        );
    }
}
