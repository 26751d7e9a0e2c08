//! The ways in which programs write one byte as an escape.

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Dialect {
    /// `\0`, `\12`, `\012`, as in C and Python.
    Octal,
    /// `\0`, `\128`, as in Lua and OCaml.
    Decimal,
    /// `\0` is a NUL whatever follows, as in Rust.
    Nul,
    /// `\0a`, as Packet Sender writes.
    Pairs,
    /// `\0x0a`.
    ZeroX,
    /// Two hex digits between these, and no backslashes.
    Marked(&'static str, &'static str),
    /// Control characters by name, as in `<NUL>`, `␀` and `^@`.
    Named,
}

impl Dialect {
    pub fn name(self) -> &'static str {
        match self {
            Self::Octal => "text with the escapes of C and Python",
            Self::Decimal => "text with decimal escapes",
            Self::Nul => r"text with \0 and \xNN escapes",
            Self::Pairs => r"text with \NN hex escapes",
            Self::ZeroX => r"text with \0 and \0xNN escapes",
            Self::Marked("$", _) => "text with $NN escapes",
            Self::Marked(..) => "text with marked hex escapes",
            Self::Named => "text with named control characters",
        }
    }
}

/// The byte for which the start of `text` stands, and the length of that escape.
pub(super) fn escape(text: &str, dialect: Dialect) -> Option<(u8, usize)> {
    let hex = |open: &str, digits: usize, close: &str| {
        let (number, rest) = text.strip_prefix(open)?.split_at_checked(digits)?;
        let byte = u8::from_str_radix(number, 16)
            .ok()
            .filter(|_| rest.starts_with(close) && !number.starts_with('+'))?;
        Some((byte, open.len() + digits + close.len()))
    };
    let after = match dialect {
        Dialect::Marked(open, close) => return hex(open, 2, close),
        Dialect::Named if text.starts_with("M-") && !text[2..].starts_with("M-") => {
            let (low, len) = escape(&text[2..], dialect).or(text
                .as_bytes()
                .get(2)
                .filter(|byte| byte.is_ascii())
                .map(|&byte| (byte, 1)))?;
            return Some((low | 0x80, 2 + len));
        }
        // As `cat -v` and `less` write control characters.
        Dialect::Named if matches!(text.as_bytes(), [b'^', b'@'..=b'_' | b'?', ..]) => {
            return Some((text.as_bytes()[1] ^ 0x40, 2));
        }
        Dialect::Named => return named(text),
        _ => text.strip_prefix('\\')?,
    };
    let own = match dialect {
        Dialect::Octal | Dialect::Decimal => {
            let radix = if dialect == Dialect::Octal { 8 } else { 10 };
            let number = digits(after, radix);
            u8::from_str_radix(number, radix).ok().map(|byte| (byte, 1 + number.len()))
        }
        Dialect::Pairs => hex("\\", 2, ""),
        _ => hex(r"\0x", 2, "")
            .filter(|_| dialect == Dialect::ZeroX)
            .or(after.starts_with('0').then_some((0, 2))),
    };
    // Above ASCII, a character could be one byte or two.
    let unicode = || {
        hex(r"\u", 4, "")
            .or_else(|| (1..=2).find_map(|digits| hex(r"\u{", digits, "}")))
            .filter(|(byte, _)| byte.is_ascii())
    };
    let letter = || {
        let index = b"abtnvfre\\'\"/?`"
            .iter()
            .position(|&letter| after.as_bytes().first() == Some(&letter))?;
        Some((b"\x07\x08\t\n\x0b\x0c\r\x1b\\'\"/?`"[index], 2))
    };
    own.or_else(|| hex(r"\x", 2, "")).or_else(|| hex(r"\X", 2, "")).or_else(unicode).or_else(letter)
}

/// The control character whose name or picture starts `text`, and the length of that.
fn named(text: &str) -> Option<(u8, usize)> {
    const NAMES: &str = "NUL SOH STX ETX EOT ENQ ACK BEL BS HT LF VT FF CR SO SI DLE DC1 DC2 DC3 \
                         DC4 NAK SYN ETB CAN EM SUB ESC FS GS RS US";
    let close = match text.chars().next()? {
        picture @ '␀'..='␠' => return Some((picture as u8, picture.len_utf8())),
        '␡' => return Some((0x7f, '␡'.len_utf8())),
        '<' => '>',
        '[' => ']',
        '{' => '}',
        _ => return None,
    };
    let is_here =
        |name: &str| text[1..].strip_prefix(name).is_some_and(|rest| rest.starts_with(close));
    let mut names =
        (0..).zip(NAMES.split(' ')).chain([(b'\t', "TAB"), (b' ', "SP"), (0x7f, "DEL")]);
    names.find(|(_, name)| is_here(name)).map(|(byte, name)| (byte, name.len() + 2))
}

/// The digits after each backslash, up to three.
pub(super) fn numbers(text: &str) -> impl Iterator<Item = &str> {
    text.split(r"\\").flat_map(|piece| piece.split('\\').skip(1)).map(|after| digits(after, 10))
}

fn digits(text: &str, radix: u32) -> &str {
    &text[..text.chars().take(3).take_while(|digit| digit.is_digit(radix)).count()]
}
