//! The one generator and the one shrinker, for Rust tests, case files and exploring.

mod descent;
mod domain;
mod hints;
mod mutate;
mod random;
mod raw;
mod seeds;
mod shrink;
mod words;

pub use self::descent::Descent;
pub use self::domain::Domain;
pub use self::hints::Hint;
pub use self::random::Generator;
pub use self::seeds::Seeds;
pub use self::shrink::smaller;

/// Text in which no two bytes are alike, up to 90 of them. Each `variety` starts elsewhere, so two
/// strings that change places are told apart.
pub fn distinct_text(len: usize, variety: usize) -> Vec<u8> {
    const CHARACTERS: &[u8; 90] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789!$%&()*+-.:;<=>?@[]^_`{|}~,/";
    CHARACTERS.iter().cycle().skip(26 * variety % CHARACTERS.len()).take(len).copied().collect()
}

/// The same for a blob, up to 255 bytes. None is zero, so none can pass for padding.
pub fn distinct_bytes(len: usize, variety: usize) -> Vec<u8> {
    (1..=255).cycle().skip(128 * variety % 255).take(len).collect()
}
