//! How often a case gives a wrong result.

use std::cmp::Ordering;
use std::fmt;

/// How many of some inputs give a wrong result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Share {
    /// No more than `of`.
    pub wrong: usize,
    /// It is not 0.
    pub of: usize,
}

impl Share {
    /// By size, whatever each is a share of.
    pub fn compare(&self, other: &Self) -> Ordering {
        (self.wrong as u128 * other.of as u128).cmp(&(other.wrong as u128 * self.of as u128))
    }

    /// Whether it is larger than `known` by more than three standard errors. Another version of the
    /// tool may draw another sample.
    pub fn exceeds(self, known: Self) -> bool {
        let ratio = |wrong: usize, of: usize| wrong as f64 / of as f64;
        let pooled = ratio(self.wrong + known.wrong, self.of + known.of);
        let error = (pooled * (1.0 - pooled) * (ratio(1, self.of) + ratio(1, known.of))).sqrt();
        ratio(self.wrong, self.of) - ratio(known.wrong, known.of) > 3.0 * error
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} inputs", self.wrong, self.of)
    }
}

#[test]
fn a_share_may_waver_but_not_grow() {
    let exceeds =
        |wrong, known| Share { wrong, of: 1000 }.exceeds(Share { wrong: known, of: 1000 });
    assert!(exceeds(990, 1) && exceeds(500, 400) && exceeds(20, 0));
    assert!(exceeds(468, 400) && !exceeds(465, 400));
    assert!(!exceeds(420, 400) && !exceeds(100, 400) && !exceeds(0, 0) && !exceeds(1000, 1000));
}

#[test]
fn shares_are_compared_by_size() {
    let third = Share { wrong: 2, of: 6 };
    let others = [(1, 2), (1, 3), (3, 10)].map(|(wrong, of)| Share { wrong, of }.compare(&third));
    assert_eq!(others, [Ordering::Greater, Ordering::Equal, Ordering::Less]);
}
