//! Any bytes as notation that encodes to the same bytes: messages.

use alloc::string::String;
use core::fmt::{self, Write};

use super::Date;
use super::notation::{Level, Printer};
use super::value::{ByteString, NewLine, PrintedBytes, PrintedScalar, Text};
use crate::Dialect;
use crate::walk::{Field, FieldKind, Span, Visitor, Walker, integer_address};

/// The longest message that stays on one line, in characters.
const LINE_WIDTH: usize = 96;

impl Printer<'_> {
    pub(super) fn message(&mut self, message: Span<'_>, level: Level) -> fmt::Result {
        let mut survey = Walker::new(TagCheck::default(), Dialect::Ose);
        survey.message(message, level.depth);
        let tags_follow = survey.visitor.tags_follow();

        let mut line = ShortLine(String::new());
        let mut trial = Printer { out: &mut line, guesses: 0 };
        if message.len() <= 4 * LINE_WIDTH
            && trial.fields(message, level, tags_follow, false).is_ok()
        {
            return self.out.write_str(&line.0);
        }
        self.fields(message, level, tags_follow, true)
    }

    fn fields(
        &mut self,
        message: Span<'_>,
        level: Level,
        tags_follow: bool,
        is_tall: bool,
    ) -> fmt::Result {
        let inner = Level { indent: level.indent + usize::from(is_tall), ..level };
        let state = State::Address;
        let fields = Fields {
            printer: self,
            level: inner,
            tags_follow,
            is_tall,
            state,
            integer_address: integer_address(message.bytes),
            blob_size: None,
            result: Ok(()),
        };
        let mut walker = Walker::new(fields, Dialect::Ose);
        walker.message(message, level.depth);
        let Fields { state, result, .. } = walker.visitor;
        result?;
        match state {
            State::Address => self.out.write_str(" tags(none) ()"),
            State::Tags if tags_follow => self.out.write_str("()"),
            State::Tags => self.out.write_str(" ()"),
            State::Arguments { .. } if is_tall => write!(self.out, ",{})", NewLine(level.indent)),
            State::Arguments { .. } => self.out.write_char(')'),
        }
    }
}

/// A sink that fails when it is given more than one short line.
struct ShortLine(String);

impl Write for ShortLine {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > LINE_WIDTH || text.contains('\n') { Err(fmt::Error) } else { Ok(()) }
    }
}

/// Finds out whether the printed arguments would give back the type tags.
#[derive(Default)]
struct TagCheck<'a> {
    tags: &'a [u8],
    last: Option<FieldKind>,
    arguments: usize,
    open_arrays: isize,
    needs_modifier: bool,
}

impl TagCheck<'_> {
    fn tags_follow(&self) -> bool {
        self.tags.starts_with(b",")
            && self.arguments + 1 == self.tags.len()
            && self.open_arrays == 0
            && !self.needs_modifier
    }
}

impl<'a> Visitor<'a> for TagCheck<'a> {
    fn field(&mut self, Field { span, kind }: Field<'a>) {
        match kind {
            FieldKind::TypeTags => self.tags = span.bytes,
            FieldKind::Padding { is_clean: false } => {
                self.needs_modifier |= self.last == Some(FieldKind::TypeTags)
            }
            FieldKind::Argument(tag) => {
                self.arguments += 1;
                self.open_arrays += isize::from(tag == b'[') - isize::from(tag == b']');
                self.needs_modifier |= self.open_arrays < 0;
                self.needs_modifier |= tag == b'C' && span.size() > Some(0xff);
            }
            _ => {}
        }
        self.last = Some(kind);
    }
}

/// What was printed last.
#[derive(Clone, Copy)]
enum State {
    Address,
    Tags,
    Arguments { opened_array: bool },
}

struct Fields<'p, 'w> {
    printer: &'p mut Printer<'w>,
    level: Level,
    tags_follow: bool,
    is_tall: bool,
    state: State,
    integer_address: Option<u8>,
    blob_size: Option<i32>,
    result: fmt::Result,
}

impl Visitor<'_> for Fields<'_, '_> {
    fn field(&mut self, field: Field<'_>) {
        self.result = self.result.and_then(|()| self.print(field));
    }
}

impl Fields<'_, '_> {
    fn print(&mut self, Field { span, kind }: Field<'_>) -> fmt::Result {
        match kind {
            FieldKind::Address => match self.integer_address {
                Some(integer) => write!(self.printer.out, "{integer}"),
                None => write!(self.printer.out, "{}", Text(span.bytes)),
            },
            FieldKind::Padding { .. } if self.integer_address.take().is_some() => Ok(()),
            FieldKind::TypeTags => {
                self.state = State::Tags;
                if self.tags_follow {
                    Ok(())
                } else {
                    write!(self.printer.out, " tags({})", Text(span.bytes))
                }
            }
            FieldKind::Padding { is_clean: false } => {
                write!(self.printer.out, " pad({})", ByteString(span.bytes))
            }
            FieldKind::BlobSize => {
                self.blob_size = span.int();
                Ok(())
            }
            // Under `tags(…)` the brackets are already written, and may not pair up.
            FieldKind::Argument(b'[' | b']') if !self.tags_follow => Ok(()),
            FieldKind::Argument(tag) => self.argument(tag, span),
            FieldKind::Unread => self.separate().and_then(|()| self.printer.raw(span, self.level)),
            FieldKind::Padding { is_clean: true }
            | FieldKind::Marker
            | FieldKind::TimeTag
            | FieldKind::ElementSize => Ok(()),
        }
    }

    fn argument(&mut self, tag: u8, data: Span<'_>) -> fmt::Result {
        if tag == b']' {
            self.level.depth -= 1;
        } else {
            self.separate()?;
        }
        self.state = State::Arguments { opened_array: tag == b'[' };
        self.level.depth += usize::from(tag == b'[');
        match tag {
            b's' => write!(self.printer.out, "{}", Text(data.bytes)),
            b'S' => write!(self.printer.out, "symbol({})", Text(data.bytes)),
            b'b' => self.blob(data),
            b't' => {
                let time = data.bytes.first_chunk().copied().map_or(0, u64::from_be_bytes);
                write!(self.printer.out, "{}", PrintedScalar(tag, data.bytes))?;
                Date::of_time_tag(time)
                    .map_or(Ok(()), |date| write!(self.printer.out, " /* {date} */"))
            }
            _ => write!(self.printer.out, "{}", PrintedScalar(tag, data.bytes)),
        }
    }

    fn blob(&mut self, data: Span<'_>) -> fmt::Result {
        if let Some(size) = self.blob_size.filter(|&size| usize::try_from(size) != Ok(data.len())) {
            write!(self.printer.out, "size({size}) ")?;
        }
        let bytes = PrintedBytes { bytes: data.bytes, indent: self.level.indent };
        if self.level.takes_bundle(data.bytes) {
            self.printer.out.write_str("blob(")?;
            self.printer.bundle(data, self.level)?;
            self.printer.out.write_char(')')
        } else if bytes.is_byte_string() {
            write!(self.printer.out, "{bytes}")
        } else {
            write!(self.printer.out, "blob({bytes})")
        }
    }

    /// Writes what goes before an argument.
    fn separate(&mut self) -> fmt::Result {
        let before =
            match core::mem::replace(&mut self.state, State::Arguments { opened_array: false }) {
                State::Arguments { opened_array: true } => return Ok(()),
                State::Arguments { .. } if self.is_tall => ",",
                State::Arguments { .. } => ", ",
                _ if self.tags_follow => "(",
                _ => " (",
            };
        self.printer.out.write_str(before)?;
        if self.is_tall {
            write!(self.printer.out, "{}", NewLine(self.level.indent))
        } else {
            Ok(())
        }
    }
}
