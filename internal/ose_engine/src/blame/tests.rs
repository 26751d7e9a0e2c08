use super::*;

const SOUND: &[u8] = b"\0\0\0\x08/a\0\0,\0\0\0";
const DIRTY: &[u8] = b"\0\0\0\x08/a\0!,\0\0\0";

/// Each write is a statement of its own, and one of more than a word is a call of the C library.
/// The damage is byte `at` of the element at `start`.
fn blame(
    area: Area,
    before: &[u8],
    writes: &[(usize, &[u8])],
    start: usize,
    at: usize,
) -> Option<(usize, Option<Uncertainty>)> {
    let write = |(line, &(start, bytes)): (u64, &(usize, &'_ [u8]))| (start, line, bytes.to_vec());
    let owned = Vec::from_iter((1..).zip(writes).map(write));
    let writes = Vec::from_iter(owned.iter().map(|(start, line, bytes)| Write {
        target: *start,
        start: *start,
        bytes,
        stack: if bytes.len() > 4 { vec![0, *line] } else { vec![*line] },
        steps: 0,
    }));
    let damage = DamagedBytes {
        element: Some((start, start + SOUND.len())),
        ..DamagedBytes::of(area, start + at, 1)
    };
    let mut memory = before.to_vec();
    memory.resize(48, if area == Area::Buffer { 0xa5 } else { 0 });
    culprit(Watchpoint::Write(damage), &memory, &writes, |address| address > 0)
        .map(|it| (it.write, it.uncertainty))
}

#[test]
fn a_byte_is_followed_back_through_each_move() {
    let there_and_back = [(7, &b"!"[..]), (0, &[0; 12]), (0, DIRTY)];
    assert_eq!(blame(Area::Image, SOUND, &there_and_back, 0, 7), Some((0, None)));
    let twice = [(7, &b"!"[..]), (24, DIRTY), (0, &[0; 12]), (12, DIRTY), (24, &[0; 12])];
    assert_eq!(blame(Area::Image, SOUND, &twice, 12, 7), Some((0, None)));
}

#[test]
fn a_write_of_what_is_there_already_is_not_to_blame() {
    assert_eq!(blame(Area::Image, SOUND, &[(7, b"!"), (4, b"/a\0!")], 0, 7), Some((0, None)));
}

#[test]
fn a_copy_of_too_much_is_to_blame_itself() {
    let before = [SOUND, b"/ab!"].concat();
    assert_eq!(blame(Area::Image, &before, &[(3, b"\x08"), (4, b"/ab!")], 0, 7), Some((1, None)));
}

#[test]
fn a_whole_element_from_elsewhere_leaves_a_doubt() {
    assert_eq!(blame(Area::Buffer, b"", &[(0, DIRTY)], 0, 7), Some((0, Some(Uncertainty::Moved))));
    assert_eq!(
        blame(Area::Image, DIRTY, &[(12, DIRTY)], 12, 7),
        Some((0, Some(Uncertainty::Moved)))
    );
}

#[test]
fn clearing_is_to_blame_only_if_it_prepared_for_nothing() {
    let no_comma = [(0, &[0; 48][..]), (3, b"\x08"), (4, b"/a")];
    assert_eq!(blame(Area::Buffer, b"", &no_comma, 0, 8), Some((2, Some(Uncertainty::Unwritten))));
    let zero_for_comma = [(0, &[0; 48][..]), (8, b"\0"), (4, b"/a")];
    assert_eq!(blame(Area::Buffer, b"", &zero_for_comma, 0, 8), Some((1, None)));
    let too_short = [(0, &[0; 12][..]), (0, &SOUND[..8])];
    assert_eq!(
        blame(Area::Image, SOUND, &too_short, 0, 8),
        Some((1, Some(Uncertainty::Unwritten)))
    );
    let too_much = [(8, &[0; 16][..]), (15, b"\x20")];
    assert_eq!(blame(Area::Image, &[SOUND, SOUND].concat(), &too_much, 0, 8), Some((0, None)));
}

#[test]
fn a_byte_that_nothing_wrote_has_no_culprit() {
    assert_eq!(blame(Area::Buffer, b"", &[(0, b"/a")], 0, 7), None);
}
