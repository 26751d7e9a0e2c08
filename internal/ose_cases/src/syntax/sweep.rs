//! The values of a `for`, row by row.

use std::ops::Range;

use ose_ctosc::generate::{distinct_bytes, distinct_text};
use ose_ctosc::names::Resolver;
use ose_ctosc::tree::Item;
use ose_ctosc::{Arg, Packet, Value, Variant};

use super::{Bounds, RowError, Sweep};
use crate::limits::{MAX_ROWS, MAX_SWEPT_LEN};

/// A sweep whose own names have been given their values.
pub enum Swept {
    Table(Vec<Vec<Item>>),
    Ints(Range<i64>),
    Strings(Range<i64>),
    Blobs(Range<i64>),
    Variants(Packet),
}

/// The values of one row of a `for`.
pub struct SweptRow {
    pub values: Vec<Item>,
    /// What was done to a variant.
    pub fault: Option<String>,
}

impl Sweep {
    pub fn resolve(&self, resolver: &mut Resolver<'_>) -> Result<Swept, RowError> {
        let lengths = |range: Range<i64>| match range.is_empty()
            || (range.start >= 0 && range.end <= i64::from(MAX_SWEPT_LEN) + 1)
        {
            true => Ok(range),
            false => Err(RowError::Length),
        };
        Ok(match self {
            Self::Table(rows) => {
                let mut row =
                    |row: &Vec<Item>| row.iter().map(|item| resolver.item(item)).collect();
                Swept::Table(rows.iter().map(&mut row).collect::<Result<_, _>>()?)
            }
            Self::Ints(bounds) => Swept::Ints(bounds.resolve(resolver)?),
            Self::Strings(bounds) => Swept::Strings(lengths(bounds.resolve(resolver)?)?),
            Self::Blobs(bounds) => Swept::Blobs(lengths(bounds.resolve(resolver)?)?),
            Self::Variants(packet) => {
                let packet = resolver.packet(packet)?;
                drop(packet.variants()?);
                Swept::Variants(packet)
            }
        })
    }
}

fn faulty_variants(packet: &Packet) -> impl Iterator<Item = Variant> {
    packet.variants().into_iter().flatten().filter(|variant| !variant.is_harmless())
}

impl Bounds {
    fn resolve(&self, resolver: &mut Resolver<'_>) -> Result<Range<i64>, RowError> {
        let mut int = |arg: &Arg| match resolver.argument(arg)?.value() {
            Value::Int(int) => Ok(i64::from(*int)),
            other => Err(RowError::Bound(other.clone())),
        };
        Ok(int(&self.start)?..int(&self.end)? + i64::from(self.includes_end))
    }
}

impl Swept {
    /// How many rows it has. Past the limit they are not counted on.
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Table(rows) => rows.len(),
            Self::Ints(range) | Self::Strings(range) | Self::Blobs(range) => {
                (range.end - range.start).clamp(0, MAX_ROWS as i64 + 1) as usize
            }
            Self::Variants(packet) => faulty_variants(packet).take(MAX_ROWS + 1).count(),
        }
    }

    /// Its rows from `first` on. `variety` makes the strings and blobs of one sweep differ from another's.
    pub fn rows(&self, first: usize, variety: usize) -> Box<dyn Iterator<Item = SweptRow> + '_> {
        let of = |range: &Range<i64>, value: fn(i64, usize) -> Arg| {
            let row = move |number| SweptRow {
                values: vec![Item::Argument(value(number, variety))],
                fault: None,
            };
            Box::new(range.clone().skip(first).map(row))
        };
        match self {
            Self::Table(rows) => Box::new(
                rows.iter()
                    .skip(first)
                    .map(|values| SweptRow { values: values.clone(), fault: None }),
            ),
            Self::Ints(range) => of(range, |int, _| (int as i32).into()),
            Self::Strings(range) => {
                of(range, |len, variety| Arg::string(distinct_text(len as usize, variety)))
            }
            Self::Blobs(range) => {
                of(range, |len, variety| Arg::blob(distinct_bytes(len as usize, variety)))
            }
            Self::Variants(packet) => {
                Box::new(faulty_variants(packet).skip(first).map(|variant| SweptRow {
                    values: vec![Item::Packet(variant.packet().clone())],
                    fault: Some(variant.to_string()),
                }))
            }
        }
    }
}
