//! The ways in which programs write one byte as an escape.

/// What stands around two hex digits, where a backslash does not. The digits `00` give it away.
pub(super) const MARKS: [(&str, &str); 6] =
    [("$", ""), ("%", ""), ("<", ">"), ("[", "]"), ("{", "}"), ("<0x", ">")];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum EscapeStyle {
    /// `\0`, `\012`, `\x0` and `\x0a`, as in C, Python and the shell.
    C,
    /// The same, where nothing rules out that they are `Decimal`.
    Octal,
    /// `\0`, `\10` and `\x0a`, as in Lua.
    Decimal,
    /// `\0` and `\x0` are a NUL whatever follows, as in Rust and as `\x%x` prints.
    Nul { is_hex_short: bool },
    /// `\0a`, as Packet Sender writes.
    Pairs,
    /// `\0x0a`.
    ZeroX,
    /// Two hex digits between these.
    Marked(&'static str, &'static str),
    /// Control characters by name, as in `<NUL>` and `␀`.
    Named,
    /// `~` is a NUL, as the manuals of mixing desks have it.
    Tilde,
}

impl EscapeStyle {
    pub fn name(self) -> &'static str {
        match self {
            Self::C => "text with the escapes of C and Python",
            Self::Octal => "text with C's octal escapes",
            Self::Decimal => "text with Lua's decimal escapes",
            Self::Nul { .. } => r"text with \0 and \xNN escapes",
            Self::Pairs => r"text with \NN hex escapes",
            Self::ZeroX => r"text with \0 and \0xNN escapes",
            Self::Marked("$", _) => "text with $NN escapes",
            Self::Marked(..) => "text with marked hex escapes",
            Self::Named => "text with named control characters",
            Self::Tilde => "text with ~ for a zero byte",
        }
    }

    pub fn has_backslashes(self) -> bool {
        !matches!(self, Self::Marked(..) | Self::Named)
    }
}

/// The byte for which the start of `text` stands, and the length of that escape.
pub(super) fn escape(text: &str, style: EscapeStyle) -> Option<(u8, usize)> {
    let hex = |open: &str, digits: usize, close: &str| {
        let (number, rest) = text.strip_prefix(open)?.split_at_checked(digits)?;
        let is_whole = rest.starts_with(close) && !number.starts_with('+');
        let byte = u8::from_str_radix(number, 16).ok().filter(|_| is_whole)?;
        Some((byte, open.len() + digits + close.len()))
    };
    let after = match style {
        EscapeStyle::Marked(open, close) => return hex(open, 2, close),
        EscapeStyle::Named => return named(text).or_else(|| hex("<", 2, ">")),
        EscapeStyle::Tilde if text.starts_with('~') => return Some((0, 1)),
        EscapeStyle::Tilde => return hex(r"\x", 2, ""),
        _ => text.strip_prefix('\\')?,
    };
    let digits = |radix| after.chars().take(3).take_while(|digit| digit.is_digit(radix)).count();
    let number =
        |radix| Some((u8::from_str_radix(&after[..digits(radix)], radix).ok()?, 1 + digits(radix)));
    let own = match style {
        // `\128` is surely not meant as `\12` and a digit.
        EscapeStyle::C => number(8).filter(|_| digits(8) == digits(10) || after.starts_with('0')),
        EscapeStyle::Octal => number(8),
        EscapeStyle::Decimal => number(10),
        EscapeStyle::Pairs => hex("\\", 2, ""),
        EscapeStyle::Nul { is_hex_short: true } if after.starts_with("x0") => Some((0, 3)),
        _ => hex(r"\0x", 2, "")
            .filter(|_| style == EscapeStyle::ZeroX)
            .or(after.starts_with('0').then_some((0, 2))),
    };
    // Above ASCII, a character could be one byte or two.
    let unicode = || {
        hex(r"\u", 4, "")
            .or_else(|| (1..=2).find_map(|digits| hex(r"\u{", digits, "}")))
            .filter(|(byte, _)| byte.is_ascii())
    };
    let letter = || {
        let index = "abtnvfre\\'\"/?`".find(after.chars().next()?)?;
        Some((b"\x07\x08\t\n\x0b\x0c\r\x1b\\'\"/?`"[index], 2))
    };
    own.or_else(|| hex(r"\x", 2, ""))
        .or_else(|| hex(r"\X", 2, ""))
        .or_else(|| hex(r"\x", 1, ""))
        .or_else(unicode)
        .or_else(letter)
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
