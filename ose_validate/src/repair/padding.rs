//! Mistakes in the zeros after a string or a blob.

use alloc::{format, vec};
use core::cmp::Ordering;

use super::edit::{Edit, Edits};
use super::numbers::oddness;
use super::survey::Survey;
use crate::Dialect;
use crate::report::Mistake;
use crate::walk::{Field, FieldKind, Flaw, FlawAt, is_known};
use crate::words::{Count, Hex};

/// How many words back from its end a string may really have ended.
const WORDS_SWALLOWED: usize = 8;

pub(super) fn edits(survey: &Survey<'_>, edits: &mut Edits) {
    for &field in &survey.padded {
        wrong_count(survey, field, edits);
    }
    for &field in survey.padded.iter().filter(|field| field.kind != FieldKind::Argument(b'b')) {
        no_terminator(survey, field, edits);
    }
}

/// How many zeros must follow `field`.
fn needed(Field { span, kind }: Field<'_>) -> usize {
    if kind == FieldKind::Argument(b'b') {
        span.len().wrapping_neg() % 4
    } else {
        4 - span.len() % 4
    }
}

fn zeros_after(survey: &Survey<'_>, field: Field<'_>) -> usize {
    survey.from(field.span.end()).first(8).bytes.iter().take_while(|&&byte| byte == 0).count()
}

fn wrong_count(survey: &Survey<'_>, field: Field<'_>, edits: &mut Edits) {
    let after = survey.from(field.span.end());
    let name = survey.name(field);
    let needed = needed(field);
    let zeros = zeros_after(survey, field);
    let terminator = usize::from(field.kind != FieldKind::Argument(b'b'));
    if (terminator..needed).contains(&zeros) && after.len() >= needed {
        let padding = after.first(needed);
        let message = format!(
            "the padding of {name} is {}, and must be zero",
            Hex(padding.after(terminator).bytes)
        );
        edits.add(Edit::new(Mistake::Dirty, padding, vec![0; needed], message));
    }

    let is_at_end = |fault: FlawAt<'_>| {
        matches!(
            fault.problem,
            Flaw::Truncated { .. } | Flaw::BlobSize | Flaw::Trailing | Flaw::Unterminated
        )
    };
    let is_off_by_words =
        survey.message.len().is_multiple_of(4) && survey.fault.is_some_and(is_at_end);
    let data = after.after(needed).bytes;
    let is_cut_in_a_number =
        survey.fault.is_some_and(|fault| matches!(fault.problem, Flaw::Truncated { .. }));

    // The next field may start with zeros of its own, so any of those that are there may be padding.
    for had in (terminator..needed).chain(0..terminator).filter(|&had| had <= zeros) {
        // Then whole words are missing, and nothing says that they are missing here.
        if zeros >= needed && (needed - had == 4 || is_off_by_words) {
            continue;
        }
        let mut edit = too_few(survey, field, had);
        if zeros >= needed && is_cut_in_a_number {
            match oddness(data, needed - had).cmp(&oddness(data, 0)) {
                Ordering::Greater => continue,
                Ordering::Less if data.len() > 4 => {}
                _ => edit.message += ", or else the message is cut short",
            }
        }
        edits.add(edit);
    }
    let fits_exactly = needed == terminator;
    // A few stray bytes at the end say nothing of the padding before them.
    let has_strays = survey.fault.is_some_and(|fault| fault.problem == Flaw::Trailing)
        && field.kind == FieldKind::TypeTags;
    for extra in (1..=3)
        .filter(|_| !is_off_by_words && !has_strays)
        .chain(fits_exactly.then_some(4))
        .filter(|extra| needed + extra <= zeros)
        .filter(|&extra| {
            !is_cut_in_a_number || oddness(after.after(needed + extra).bytes, 0) <= oddness(data, 0)
        })
    {
        let message =
            format!("{name} has {} after it, and needs {needed}", Count(needed + extra, "zero"));
        edits.add(Edit::new(Mistake::Padding, after.first(extra), [], message));
    }
}

fn too_few(survey: &Survey<'_>, field: Field<'_>, had: usize) -> Edit {
    let after = survey.from(field.span.end());
    let name = survey.name(field);
    let needed = needed(field);
    let is_blob = field.kind == FieldKind::Argument(b'b');
    let (mistake, mut message) = match had {
        0 if is_blob => {
            (Mistake::Padding, format!("{name} lacks its {} of padding", Count(needed, "byte")))
        }
        0 if after.is_empty() => (
            Mistake::Unterminated,
            format!("{name} has no NUL, or the message is cut short within it"),
        ),
        0 if needed == 4 => (
            Mistake::Padding,
            format!("{name} fills its last word but lacks its four closing zeros"),
        ),
        _ if is_blob => (
            Mistake::Padding,
            format!("{name} has {} of padding, and needs {needed}", Count(had, "byte")),
        ),
        _ => {
            let len = Count(field.span.len(), "character");
            let had = Count(had, "zero");
            (Mistake::Padding, format!("{name} has {len} and {had}, and needs {needed}"))
        }
    };
    if after.len() > had {
        message += &format!(", so all that follows is {} early", Count(needed - had, "byte"));
    }
    Edit::new(mistake, after.first(had), vec![0; needed], message)
}

/// With no NUL, a string has run on into the next field.
fn no_terminator(survey: &Survey<'_>, field: Field<'_>, edits: &mut Edits) {
    let text = field.span.bytes;
    let is_clean = zeros_after(survey, field) >= needed(field);
    let words = (1..text.len().div_ceil(4)).rev().take(WORDS_SWALLOWED).map(|words| 4 * words);
    let mut end_at =
        |len| edits.add(too_few(survey, Field { span: field.span.first(len), ..field }, 0));
    match field.kind {
        FieldKind::Address => {
            text.iter().rposition(|&byte| byte == b',').into_iter().for_each(end_at)
        }
        FieldKind::TypeTags => {
            let unknown = text.iter().skip(1).position(|&tag| !is_known(tag, Dialect::Ose));
            words.filter(|&len| unknown.is_some_and(|index| len <= index + 1)).for_each(end_at);
        }
        // Sound text is more likely whole than a string and a number.
        _ => {
            let is_text = |rest: &[u8]| {
                str::from_utf8(rest).is_ok_and(|rest| !rest.contains(char::is_control))
            };
            for len in words.filter(|_| {
                !is_text(text) || (!is_clean && !survey.from(field.span.end()).is_empty())
            }) {
                end_at(len);
            }
        }
    }
}
