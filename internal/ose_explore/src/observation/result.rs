//! What a call that returned has left, part by part.

use std::fmt::{self, Display, Formatter};

use ose_engine::isolation::Run;
use ose_engine::screening::compared_contexts;
use ose_engine::{Area, Place, Subject};
use ose_validate::image::Image;
use ose_validate::show;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ResultPart {
    /// Such as `value`, `status` or a register's name.
    pub name: String,
    pub content: PartContent,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PartContent {
    /// That of a context, or any other memory.
    Bytes(Vec<u8>),
    /// A value, in words.
    Text(String),
}

/// Reads a result from a run.
pub struct ResultReader<'a> {
    pub subject: &'a Subject,
    /// The addresses of the contexts that are left out.
    pub ignored: &'a [String],
    /// Puts in words what the call with this index returned.
    pub value: &'a dyn Fn(&Run, usize) -> String,
}

impl ResultReader<'_> {
    pub fn parts(&self, run: &Run) -> Vec<ResultPart> {
        let mut all = Vec::new();
        for (index, call) in run.calls.iter().enumerate() {
            let mut parts = vec![ResultPart::text("value", (self.value)(run, index))];
            parts.extend(call.after.areas().flat_map(|(area, bytes)| self.of_area(area, bytes)));
            if run.calls.len() > 1 {
                for part in &mut parts {
                    part.name += &format!(" after call {}", index + 1);
                }
            }
            all.extend(parts);
        }
        all
    }

    fn of_area(&self, area: Area, bytes: &[u8]) -> Vec<ResultPart> {
        match (area, self.subject.layout()) {
            (Area::Image, Some(layout)) => self.of_image(&Image::read(bytes, layout, None)),
            (Area::Variable(index), _) => {
                vec![ResultPart::bytes(&self.subject.variable_names[index], bytes)]
            }
            _ => vec![ResultPart::bytes(area, bytes)],
        }
    }

    fn of_image(&self, image: &Image<'_>) -> Vec<ResultPart> {
        let mut parts = Vec::new();
        for (context, bundle, status) in compared_contexts(image, self.ignored) {
            let place = Place::of(context);
            parts.push(ResultPart::bytes(&place, bundle));
            parts.push(match place {
                Place::WorkingBundle => ResultPart::text("status", status),
                _ => ResultPart::text(format!("{place} status"), status),
            });
        }
        parts
    }
}

impl ResultPart {
    fn bytes(name: impl ToString, bytes: &[u8]) -> Self {
        Self { name: name.to_string(), content: PartContent::Bytes(bytes.into()) }
    }

    fn text(name: impl ToString, text: impl ToString) -> Self {
        Self { name: name.to_string(), content: PartContent::Text(text.to_string()) }
    }
}

/// On one line.
impl Display for PartContent {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bytes(bytes) if bytes.starts_with(b"#bundle\0") => {
                let notation = show(bytes).to_string();
                let lines: Vec<_> = notation.lines().map(str::trim).collect();
                let is_last =
                    |index: usize| lines.get(index + 1).is_some_and(|next| next.starts_with('}'));
                let pieces = lines.iter().enumerate().map(|(index, line)| {
                    if is_last(index) { line.trim_end_matches(',') } else { line }
                });
                f.write_str(&Vec::from_iter(pieces).join(" "))
            }
            Self::Bytes(bytes) => {
                // Most of a buffer is often as it was given.
                let same =
                    bytes.iter().rev().take_while(|&byte| Some(byte) == bytes.last()).count();
                let (shown, rest) = bytes.split_at(bytes.len() - if same > 8 { same } else { 0 });
                write!(f, "b\"{}\"", shown.escape_ascii())?;
                rest.first()
                    .map_or(Ok(()), |byte| write!(f, " and {} times {byte:02x}", rest.len()))
            }
            Self::Text(text) => f.write_str(text),
        }
    }
}
