//! How much free space a generated bundle gets, under `any` and under `explore` alike.

use ose_ctosc::image::DEFAULT_FREE_SPACE;

/// The marker and the time tag, which an empty context holds already.
const EMPTY_BUNDLE_LEN: usize = 16;

/// The free space that a bundle of `len` bytes takes up.
pub fn space_taken(len: usize) -> usize {
    len.saturating_sub(EMPTY_BUNDLE_LEN)
}

/// Room for `taken` bytes and three more copies. `None` if the usual space has that.
pub fn plenty_of_space(taken: usize) -> Option<usize> {
    Some((4 * taken).next_power_of_two()).filter(|&space| space > DEFAULT_FREE_SPACE)
}
