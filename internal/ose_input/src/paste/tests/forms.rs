//! The forms in which programs print bytes.

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// It may be broken into lines anywhere between two bytes.
    List,
    OneLine,
    Dump,
}

pub struct Form {
    pub name: &'static str,
    pub shape: Shape,
    pub write: fn(&[u8]) -> String,
}

pub const FORMS: [Form; 25] = [
    list("hex", |bytes| each(bytes, " ", |byte| format!("{byte:02x}"))),
    list("capital hex", |bytes| each(bytes, " ", |byte| format!("{byte:02X}"))),
    list("hex with no gaps", |bytes| hex::encode(bytes)),
    list("hex with dashes", |bytes| each(bytes, "-", |byte| format!("{byte:02X}"))),
    list("hex with colons", |bytes| each(bytes, ":", |byte| format!("{byte:02x}"))),
    list("hex after 0x", |bytes| each(bytes, " ", |byte| format!("{byte:#04x},"))),
    list("short hex", |bytes| each(bytes, " ", |byte| format!("{byte:X}"))),
    list("decimal", |bytes| each(bytes, " ", |byte| byte.to_string())),
    list("binary", |bytes| each(bytes, " ", |byte| format!("{byte:08b}"))),
    line("signed decimal", |bytes| {
        format!("[{}]", each(bytes, ", ", |byte| byte.cast_signed().to_string()))
    }),
    line("Node's buffer", |bytes| {
        format!("<Buffer {}>", each(bytes, " ", |byte| format!("{byte:02x}")))
    }),
    line("Java", |bytes| format!("byte[] packet = {{{}}};", each(bytes, ", ", java))),
    line("C", |bytes| format!("char packet[] = {{{}}};", each(bytes, ", ", c))),
    line("Python", |bytes| format!("b'{}'", bytes.escape_ascii())),
    line("octal escapes", |bytes| {
        format!("\"{}\"", escaped(bytes, |byte| format!("\\{byte:03o}")))
    }),
    line("bare escapes", |bytes| escaped(bytes, |byte| format!("\\x{byte:02x}"))),
    line("pairs", |bytes| escaped(bytes, |byte| format!("\\{byte:02x}"))),
    line("dollars", |bytes| escaped(bytes, |byte| format!("${byte:02X}"))),
    list("glosses", |bytes| each(bytes, "  ", |byte| format!("{byte:x} ({})", gloss(byte)))),
    line("decimal escapes", |bytes| format!("'{}'", escaped(bytes, |byte| format!("\\{byte:03}")))),
    line("Lua", |bytes| format!("local p = '{}'", each(bytes, "", |byte| format!("\\{byte}")))),
    dump("xxd", |bytes| {
        rows(bytes, |at, row| {
            format!(
                "{at:08x}: {:39}  {}",
                Vec::from_iter(row.chunks(2).map(hex::encode)).join(" "),
                text(row)
            )
        })
    }),
    dump("hexdump -C", |bytes| {
        rows(bytes, |at, row| {
            let (left, right) = row.split_at(row.len().min(8));
            format!("{at:08x}  {:23}  {:23}  |{}|", pairs(left), pairs(right), text(row))
        }) + &format!("\n{:08x}", bytes.len())
    }),
    dump("od -t x1", |bytes| {
        rows(bytes, |at, row| format!("{at:07o} {}", pairs(row)))
            + &format!("\n{:07o}", bytes.len())
    }),
    dump("Wireshark", |bytes| {
        rows(bytes, |at, row| format!("{at:04x}   {:47}   {}", pairs(row), text(row)))
    }),
];

const fn list(name: &'static str, write: fn(&[u8]) -> String) -> Form {
    Form { name, shape: Shape::List, write }
}

const fn line(name: &'static str, write: fn(&[u8]) -> String) -> Form {
    Form { name, shape: Shape::OneLine, write }
}

const fn dump(name: &'static str, write: fn(&[u8]) -> String) -> Form {
    Form { name, shape: Shape::Dump, write }
}

fn each(bytes: &[u8], separator: &str, write: impl Fn(u8) -> String) -> String {
    Vec::from_iter(bytes.iter().copied().map(write)).join(separator)
}

fn pairs(bytes: &[u8]) -> String {
    each(bytes, " ", |byte| format!("{byte:02x}"))
}

fn text(bytes: &[u8]) -> String {
    each(bytes, "", |byte| {
        char::from(if (b' '..=b'~').contains(&byte) { byte } else { b'.' }).into()
    })
}

fn rows(bytes: &[u8], write: impl Fn(usize, &[u8]) -> String) -> String {
    Vec::from_iter(bytes.chunks(16).enumerate().map(|(index, row)| write(16 * index, row)))
        .join("\n")
}

fn escaped(bytes: &[u8], escape: impl Fn(u8) -> String) -> String {
    let is_plain = |byte: u8| byte.is_ascii_graphic() && !b"\\\"'$".contains(&byte);
    each(bytes, "", |byte| if is_plain(byte) { char::from(byte).into() } else { escape(byte) })
}

fn gloss(byte: u8) -> String {
    String::from_iter(Some(char::from(byte)).filter(|it| !it.is_control()))
}

fn java(byte: u8) -> String {
    format!("{}{byte:#04x}", if byte.is_ascii() { "" } else { "(byte) " })
}

fn c(byte: u8) -> String {
    match byte {
        b' '..=b'~' => format!("'{}'", byte.escape_ascii()),
        0..32 => byte.to_string(),
        _ => format!("{byte:#x}"),
    }
}
