//! Holds what a case's C observed against what the case expects.

use std::collections::HashMap;

use ose_ctosc::{Arg, Error, Value};
use ose_engine::isolation::Run;
use ose_engine::screening::ResultPart;
use ose_engine::{Area, Expectation, Problem, Watchpoint};
use ose_validate::{Dialect, diff_in};

use crate::syntax::{Code, Expect, Integer, OfResult, Return, StatusWord};
use crate::worker::{Observed, Returned};

/// What is known of one call of one run.
pub(super) struct CallResults<'a> {
    /// `None` if the call did not get as far as its report.
    pub observed: Option<Observed>,
    /// The buffer as the call left it.
    pub buffer: &'a [u8],
    pub constants: &'a HashMap<String, i128>,
    /// What is wrong with a bundle that the call has returned, at this offset.
    pub stray_bundle: &'a dyn Fn(i128) -> Option<Problem>,
}

impl<'a> CallResults<'a> {
    pub fn of(
        run: &'a Run,
        call: usize,
        constants: &'a HashMap<String, i128>,
        stray_bundle: &'a dyn Fn(i128) -> Option<Problem>,
    ) -> Self {
        let observed = run.results.get(call).and_then(|result| postcard::from_bytes(result).ok());
        let buffer =
            run.calls.get(call).and_then(|call| call.after.get(Area::Buffer)).unwrap_or_default();
        Self { observed, buffer, constants, stray_bundle }
    }

    /// `expectations`, which have no names left, as the judge takes them.
    pub fn expectations(&self, expectations: &[Expect]) -> anyhow::Result<Vec<Expectation>> {
        let mut conditions = self.observed.iter().flat_map(|observed| &observed.conditions);
        let status = |StatusWord { value, is_swapped }: &StatusWord| {
            let int = self.integer(value);
            let word = i32::try_from(int).or(u32::try_from(int).map(u32::cast_signed));
            let word = word.map_err(|_| anyhow::anyhow!("{int} does not fit in a status word"))?;
            Ok(if *is_swapped { word.swap_bytes() } else { word })
        };
        let convert = |expect: &Expect| {
            expect.convert(
                |packet| Ok(packet.encode()?),
                status,
                |result| match (result, &self.observed) {
                    (_, None) => Ok(Some(Problem::new(RETURNED_EARLY))),
                    (OfResult::That(Code { text, file, line, .. }), _) => Ok((conditions.next()
                        != Some(&true))
                    .then(|| Problem::new(format!("`{}` is false ({file}:{line})", text.trim())))),
                    (OfResult::Returns(expected), Some(observed)) => {
                        Ok(self.wrong_return(expected, &observed.returned)?)
                    }
                    (OfResult::Throws(text), Some(observed)) => {
                        Ok(wrong_exception(text, &observed.returned))
                    }
                    (OfResult::Written(packet), Some(observed)) => {
                        Ok(self.wrongly_written(&packet.encode()?, &observed.returned))
                    }
                },
            )
        };
        expectations.iter().map(convert).collect()
    }

    fn integer(&self, expected: &Integer) -> i128 {
        match expected {
            Integer::Literal(int) => *int,
            Integer::Constant(name) => self.constants[&name.text],
            Integer::Value(arg) => integer(arg).unwrap_or_default(),
        }
    }

    fn wrong_return(&self, expected: &Return, found: &Returned) -> Result<Option<Problem>, Error> {
        let is_right = match (expected, found) {
            (Return::Int(expected), Returned::Int(found)) => self.integer(expected) == *found,
            // C may change a NaN's bits on the way.
            (Return::Float(expected), Returned::Float(found)) => {
                real(expected).is_some_and(|expected| {
                    expected.to_bits() == found.to_bits() || (expected.is_nan() && found.is_nan())
                })
            }
            (Return::Text(expected), Returned::Bytes(found)) => bytes(expected)? == **found,
            (Return::Bytes { blob, .. }, Returned::Bytes(found)) => {
                let difference = diff_in(Dialect::Ose, &bytes(blob)?, found);
                return Ok(difference.map(|difference| {
                    Problem::differing("the bytes returned are not as expected:", difference)
                }));
            }
            (Return::ValidBundle, &Returned::Int(offset)) => {
                return Ok((self.stray_bundle)(offset));
            }
            (Return::Null | Return::ValidBundle, Returned::Null) => true,
            _ => false,
        };
        let expected = match expected {
            _ if is_right => return Ok(None),
            Return::Int(constant @ Integer::Constant(_)) => {
                format!("; expected {constant} ({})", self.integer(constant))
            }
            Return::Int(int) => format!("; expected {}", self.integer(int)),
            Return::Float(float) => {
                format!("; expected {}", float_text(real(float).unwrap_or_default()))
            }
            Return::Text(_) | Return::Bytes { .. } if !matches!(found, Returned::Bytes(_)) => {
                String::new()
            }
            Return::ValidBundle => "; expected a bundle".into(),
            Return::Null => {
                return Ok(Some(Problem::new("the call returned a pointer; expected null")));
            }
            Return::Text(text) | Return::Bytes { blob: text, .. } => {
                format!("; expected \"{}\"", bytes(text)?.escape_ascii())
            }
        };
        Ok(Some(Problem::new(format!("the call returned {}{expected}", describe(found)))))
    }

    fn wrongly_written(&self, expected: &[u8], returned: &Returned) -> Option<Problem> {
        let written = match returned {
            &Returned::Int(len) => usize::try_from(len).ok().and_then(|len| self.buffer.get(..len)),
            _ => None,
        };
        let Some(written) = written else {
            let returned = describe(returned);
            let len = expected.len();
            let room = self.buffer.len();
            return Some(Problem::new(format!(
                "the call returned {returned}; expected it to write {len} bytes, in a buffer of {room}"
            )));
        };
        let title = match written.len() == expected.len() {
            true => "the bytes written are not as expected:".into(),
            false => format!(
                "the call says that it wrote {} bytes; expected {}:",
                written.len(),
                expected.len()
            ),
        };
        let watchpoint = Watchpoint::of_difference(Area::Buffer, 0, expected, written);
        ose_validate::diff(expected, written)
            .map(|difference| Problem::differing(title, difference).watchpoint(watchpoint))
    }
}

fn wrong_exception(text: &str, returned: &Returned) -> Option<Problem> {
    match returned {
        Returned::Thrown(thrown) if thrown.what().contains(text) => None,
        Returned::Thrown(thrown) => Some(Problem::new(format!(
            "the call threw {thrown}; expected `what()` to have {text:?}"
        ))),
        _ => Some(Problem::new("the call returned; expected an exception")),
    }
}

pub(super) const RETURNED_EARLY: &str = "the case's C returned before its end";

pub(super) fn integer(arg: &Arg) -> Option<i128> {
    Some(match *arg.value() {
        Value::Int(int) => int.into(),
        Value::Long(int) => int.into(),
        Value::U8(int) => int.into(),
        Value::U32(int) | Value::Char(int) => int.into(),
        Value::U64(int) => int.into(),
        Value::Bool(flag) => flag.into(),
        _ => return None,
    })
}

pub(super) fn real(arg: &Arg) -> Option<f64> {
    match *arg.value() {
        Value::Float(float) => Some(float.into()),
        Value::Double(float) => Some(float),
        _ => None,
    }
}

/// The contents of a string or a blob.
pub(super) fn bytes(arg: &Arg) -> Result<Vec<u8>, Error> {
    match arg.value() {
        Value::Blob(blob) => blob.to_bytes(),
        Value::String(text) => Ok(text.as_bytes().into()),
        _ => Ok(Vec::new()),
    }
}

/// What a call of `run` has returned and left outside its areas, and how its conditions came out.
pub fn seen_by_the_case(run: &Run, call: usize) -> Vec<ResultPart> {
    let observed = run.results.get(call).and_then(|result| postcard::from_bytes(result).ok());
    let Observed { returned, conditions, parts } = observed.unwrap_or_default();
    let value = match returned {
        Returned::Nothing | Returned::Thrown(_) => None,
        _ => Some(ResultPart::text("value", describe(&returned))),
    };
    let conditions = (1..)
        .zip(conditions)
        .map(|(number, holds)| ResultPart::text(format!("`expect that` {number}"), holds));
    value.into_iter().chain(parts).chain(conditions).collect()
}

fn describe(returned: &Returned) -> String {
    match returned {
        Returned::Nothing => "nothing".into(),
        Returned::Int(int) => int.to_string(),
        Returned::WideInt(roughly) => format!("about {roughly:e}"),
        Returned::Float(float) => float_text(*float),
        Returned::Null => "null".into(),
        Returned::Thrown(thrown) => format!("the exception {thrown}"),
        Returned::Bytes(bytes) => format!("\"{}\"", bytes.escape_ascii()),
        Returned::BadLength(len) => format!("a pointer with the length {len}"),
    }
}

/// As the notation would write it.
fn float_text(float: f64) -> String {
    if f64::from(float as f32) == float { Arg::from(float as f32) } else { Arg::from(float) }
        .to_string()
}
