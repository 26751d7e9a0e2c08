//! The walker's faults as findings.

use alloc::format;
use alloc::string::{String, ToString};

use crate::field_path::{FieldPath, join};
use crate::limits::{MAX_DEPTH, MAX_INPUT_LEN};
use crate::print::TimeTag;
use crate::walk::{AddressFault, Field, FieldKind, Flaw, FlawAt, Span, Visitor, Walker, is_known};
use crate::words::{Count, Hex, Quoted};
use crate::{Dialect, Finding, Report, Rule};

const FOUR_MORE_ZEROS: &str = "a string that fills its last word needs four more zeros";

/// Adds the findings on `packet`, to which `path` leads.
pub(crate) fn walk(
    report: &mut Report,
    packet: &[u8],
    dialect: Dialect,
    path: &dyn Fn() -> String,
) {
    // Its length is found wrong before its address is read.
    let address = packet.split(|&byte| byte == 0).next().unwrap_or_default();
    Walker::new(Reporter { address, ..Reporter::new(report, path) }, dialect)
        .whole(Span::new(packet));
}

/// The visitor that fills a report.
pub(crate) struct Reporter<'a, 'r> {
    pub report: &'r mut Report,
    field_path: FieldPath<'a>,
    /// For a fault that lies in no message.
    address: &'a [u8],
    /// The path to what is walked. Like every path, it is built only for a finding.
    outer_path: &'r dyn Fn() -> String,
}

impl<'r> Reporter<'_, 'r> {
    pub fn new(report: &'r mut Report, outer_path: &'r dyn Fn() -> String) -> Self {
        Self { report, field_path: FieldPath::default(), address: &[], outer_path }
    }
}

impl<'a> Visitor<'a> for Reporter<'a, '_> {
    #[inline]
    fn field(&mut self, field: Field<'a>) {
        self.field_path.follow(field);
    }

    fn fault(&mut self, fault: FlawAt<'a>) {
        let field_path = &self.field_path;
        let outer_path = self.outer_path;
        self.report.add_at(
            rule(fault.problem),
            field_path.address.unwrap_or(self.address),
            |finding| {
                explain(finding, fault, field_path)
                    .at(fault.span.offset, join(&outer_path(), &path(fault.problem, field_path)))
            },
        );
    }

    fn end_bundle(&mut self) {
        self.field_path.end_bundle();
    }
}

pub(crate) fn rule(problem: Flaw) -> Rule {
    match problem {
        Flaw::TooLong | Flaw::TooDeep => Rule::Limit,
        Flaw::PacketSize => Rule::PacketSize,
        Flaw::Marker | Flaw::NoTimeTag => Rule::BundleHeader,
        Flaw::TimeOrder { .. } => Rule::TimetagOrder,
        Flaw::ElementSize => Rule::ElementSize,
        Flaw::NoSlash => Rule::Address,
        Flaw::AddressCharacter(_) => Rule::AddressCharacter,
        Flaw::Unterminated => Rule::StringUnterminated,
        Flaw::Padding { .. } | Flaw::RunsIntoTags => Rule::Padding,
        Flaw::NonAscii => Rule::NonAscii,
        Flaw::NoTypeTags => Rule::TypetagsMissing,
        Flaw::NoComma => Rule::TypetagsComma,
        Flaw::UnknownTag => Rule::TypetagUnknown,
        Flaw::ArrayNotClosed | Flaw::ArrayNotOpen => Rule::ArrayUnbalanced,
        Flaw::Truncated { .. } => Rule::ArgumentTruncated,
        Flaw::BlobSize => Rule::BlobSize,
        Flaw::Trailing => Rule::TrailingBytes,
    }
}

fn path(problem: Flaw, field_path: &FieldPath<'_>) -> String {
    match problem {
        // A path 128 levels deep would say less than the offset does.
        Flaw::TooLong | Flaw::TooDeep | Flaw::PacketSize => String::new(),
        Flaw::Trailing => field_path.to(""),
        Flaw::Marker => field_path.to("bundle marker"),
        Flaw::NoTimeTag => field_path.to("time tag"),
        Flaw::NoSlash => field_path.to("address"),
        Flaw::NoTypeTags
        | Flaw::NoComma
        | Flaw::UnknownTag
        | Flaw::ArrayNotClosed
        | Flaw::ArrayNotOpen => field_path.to("type tags"),
        Flaw::Truncated { tag, .. } => field_path.to_next_argument(tag),
        _ => field_path.here(),
    }
}

fn explain(
    finding: Finding,
    FlawAt { span, problem }: FlawAt<'_>,
    field_path: &FieldPath<'_>,
) -> Finding {
    let len = Count(span.len(), "byte");
    match problem {
        Flaw::TooLong => {
            finding.says(format!("{len} pass the limit of {} MiB", MAX_INPUT_LEN >> 20))
        }
        Flaw::TooDeep => finding.says(format!("nesting passes the limit of {MAX_DEPTH} levels")),
        Flaw::PacketSize if span.is_empty() => {
            finding.says("the packet is empty").values("a multiple of 4, above 0", 0)
        }
        Flaw::PacketSize => finding
            .says(format!("the packet has {len}, which is not a multiple of 4"))
            .values("a multiple of 4", span.len()),
        Flaw::Marker => starts_otherwise(
            finding,
            "a bundle starts with \"#bundle\\0\", not",
            "#bundle\\0",
            span.first(8),
        ),
        Flaw::NoTimeTag => finding
            .says(format!("a bundle's time tag needs 8 bytes, and this one has {len}"))
            .values("8 bytes", len),
        Flaw::TimeOrder { outer } => time_order(finding, span, outer),
        Flaw::ElementSize => bad_size(finding, span, "element"),
        Flaw::BlobSize => bad_size(finding, span, "blob"),
        Flaw::NoSlash => starts_otherwise(
            finding,
            "an address starts with '/', and this starts",
            "/",
            span.first(4),
        ),
        Flaw::AddressCharacter(fault) => finding.says(address_fault(fault)),
        Flaw::Unterminated => unterminated(finding, span),
        Flaw::Padding { missing: 0 } => dirty_padding(finding, span, field_path),
        Flaw::Padding { missing } => finding
            .says(format!("the padding ends {} short of a whole word", Count(missing, "byte")))
            .values(Count(span.len() + missing, "byte"), len),
        Flaw::RunsIntoTags => finding
            .says(format!(
                "the address has no zero after it, so it runs on into the type tags {}",
                Quoted(span.after(1).bytes)
            ))
            .values("00", Hex(span.first(1).bytes)),
        Flaw::NonAscii => non_ascii(finding, span, field_path),
        Flaw::NoTypeTags => finding
            .says("the message has no type tags")
            .values("\",\"", "nothing")
            .help("only very old senders leave them out; with no arguments they are \",\""),
        Flaw::NoComma => {
            starts_otherwise(finding, "type tags start with a comma, and these are", ",", span)
        }
        Flaw::UnknownTag => unknown_tag(finding, span),
        Flaw::ArrayNotClosed => {
            finding.says("this '[' is never closed").values("']'", "the end of the tags")
        }
        Flaw::ArrayNotOpen => {
            finding.says("this ']' closes no array").values("a '[' before it", "']'")
        }
        Flaw::Truncated { tag: b's' | b'S', .. } => finding
            .says("the string is absent: the message ends where it should start")
            .values("4 bytes", len),
        Flaw::Truncated { needed, .. } => finding
            .says(format!("the argument needs {needed} bytes, and the message has {len} left"))
            .values(format!("{needed} bytes"), len),
        Flaw::Trailing => finding
            .says(format!("the last argument is followed by {len} with no type tag"))
            .values("the end of the message", Hex(span.bytes)),
    }
}

fn starts_otherwise(finding: Finding, sentence: &str, expected: &str, start: Span<'_>) -> Finding {
    let found = Quoted(start.bytes);
    finding.says(format!("{sentence} {found}")).values(format!("\"{expected}\""), found)
}

fn time_order(finding: Finding, span: Span<'_>, outer: u64) -> Finding {
    let inner = TimeTag(span.bytes.first_chunk().copied().map_or(0, u64::from_be_bytes));
    let outer = TimeTag(outer);
    finding
        .says(format!(
            "this bundle's time ({inner}) is before that of the bundle around it ({outer})"
        ))
        .values(format!("{outer} or later"), inner)
}

fn address_fault(fault: AddressFault) -> String {
    match fault {
        AddressFault::Forbidden(byte) => {
            format!("an address cannot hold '{}' here", byte.escape_ascii())
        }
        AddressFault::NotClosed(bracket) => {
            format!("the address never closes its '{}'", char::from(bracket))
        }
        AddressFault::NotOpen(bracket) => {
            format!("the address has a '{}' that closes nothing", char::from(bracket))
        }
    }
}

fn unterminated(finding: Finding, span: Span<'_>) -> Finding {
    let found = Quoted(span.bytes);
    let finding = finding
        .says(format!("the string {found} reaches the end of its message with no NUL"))
        .values("a terminating NUL", found);
    if span.len().is_multiple_of(4) { finding.help(FOUR_MORE_ZEROS) } else { finding }
}

fn dirty_padding(finding: Finding, span: Span<'_>, field_path: &FieldPath<'_>) -> Finding {
    let (expected, found) = (Hex([0; 3].get(..span.len()).unwrap_or_default()), Hex(span.bytes));
    let finding =
        finding.says(format!("padding must be zero, and this is {found}")).values(expected, found);
    if field_path.owner.is_some_and(|owner| owner.span.len() % 4 == 0) {
        finding.help(format!("if this word is the next field: {FOUR_MORE_ZEROS}"))
    } else {
        finding
    }
}

fn non_ascii(finding: Finding, span: Span<'_>, field_path: &FieldPath<'_>) -> Finding {
    if field_path.owner.is_some_and(|owner| owner.kind == FieldKind::Argument(b'c')) {
        return finding
            .says(format!("the character {} is not ASCII", Hex(span.bytes)))
            .values("00 00 00 00 to 00 00 00 7f", Hex(span.bytes));
    }
    finding
        .says(format!("{} is not ASCII, which is all that OSC 1.0 allows", Quoted(span.bytes)))
        .values("ASCII", Quoted(span.bytes))
}

fn unknown_tag(finding: Finding, span: Span<'_>) -> Finding {
    let first = span.bytes.first().copied().unwrap_or_default();
    let found = format!("'{}'", first.escape_ascii());
    if is_known(first, Dialect::Osc) {
        return finding
            .says(format!("the type tag {found} is optional, so a receiver may not know it"))
            .values("one of ifsb", found);
    }
    let finding = finding
        .says(format!("{found} is not a type tag"))
        .values("one of ifsbhtdScrmTFNI[]", found);
    if b"CkH".contains(&first) {
        finding.help("it is one of libose's; use the dialect `ose`")
    } else {
        finding
    }
}

/// `span` is a size word and all that follows it in its bundle, message or stream.
pub(crate) fn bad_size(finding: Finding, span: Span<'_>, of: &str) -> Finding {
    let Some(size) = span.int() else {
        return finding
            .says(format!("the {of}'s size word is cut short"))
            .values("4 bytes", Count(span.len(), "byte"));
    };
    let room = span.after(4).len();
    let why = match usize::try_from(size) {
        Err(_) => "is negative".to_string(),
        Ok(size) if size > MAX_INPUT_LEN => "is more than any packet can have".to_string(),
        Ok(size) if size > room => format!("is more than the {} left", Count(room, "byte")),
        Ok(0) => "leaves no room for an address".to_string(),
        Ok(_) => "is not a multiple of 4".to_string(),
    };
    let finding = finding
        .says(format!("the {of}'s size, {size}, {why}"))
        .values(format!("at most {room}"), size);
    match usize::try_from(size.swap_bytes()) {
        Ok(swapped @ 1..) if swapped <= room => finding
            .help(format!("read as little-endian it is {swapped}, which fits; OSC is big-endian")),
        _ => finding,
    }
}
