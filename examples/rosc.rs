//! An adapter for rosc: `ose-verify grade --all -- target/debug/examples/rosc_adapter`.

use std::iter::Peekable;
use std::str::Split;

use rosc::address::{Matcher, OscAddress};
use rosc::decoder::{decode_tcp, decode_udp};
use rosc::encoder::{encode, encode_tcp};
use rosc::{
    OscArray, OscBundle, OscColor, OscError, OscMessage, OscMidiMessage, OscPacket, OscTime,
    OscType,
};

fn main() {
    // Rust flushes standard output at each line end, and a panic ends the process: a crash.
    for line in std::io::stdin().lines().map(Result::unwrap) {
        let words: Vec<_> = line.split(' ').collect();
        let answer = match words[..] {
            // As in rosc's own examples, the bytes that it leaves unread are ignored.
            ["decode", digits] => {
                Some(decode_udp(&bytes(digits)).map(|(_, packet)| packet_tokens(&packet)))
            }
            ["encode", ..] => take_packet(&mut line[7..].split(' ').peekable())
                .map(|packet| encode(&packet).map(word)),
            ["match", pattern, address] => Some(matches(pattern, address)),
            ["frame", "size", digits] => Some(
                decode_udp(&bytes(digits)).and_then(|(_, packet)| encode_tcp(&packet)).map(word),
            ),
            ["unframe", "size", ..] => Some(unframe(&words[2..])),
            _ => None,
        };
        match answer {
            Some(Ok(words)) => println!("ok{words}"),
            Some(Err(error)) => println!("reject {:?}", error.to_string()),
            None => println!("unsupported rosc has no symbols, and no SLIP"),
        }
    }
}

fn bytes(digits: &str) -> Vec<u8> {
    hex::decode(digits).unwrap()
}

fn word(bytes: Vec<u8>) -> String {
    format!(" {}", hex::encode(bytes))
}

fn matches(pattern: &str, address: &str) -> Result<String, OscError> {
    let (matcher, address) =
        (Matcher::new(&text(pattern).unwrap())?, OscAddress::new(text(address).unwrap())?);
    Ok(format!(" {}", u8::from(matcher.match_address(&address))))
}

/// rosc leaves it to its caller to keep what is unread, and to wait for a whole size word.
fn unframe(reads: &[&str]) -> Result<String, OscError> {
    let (mut unread, mut words) = (Vec::new(), String::new());
    for read in reads {
        unread.extend(bytes(read));
        while unread.len() >= 4 {
            let (rest, Some(packet)) = decode_tcp(&unread)? else { break };
            words += &word(encode(&packet)?);
            unread = rest.into();
        }
    }
    Ok(words)
}

fn packet_tokens(packet: &OscPacket) -> String {
    match packet {
        OscPacket::Message(OscMessage { addr, args }) => {
            format!(" a:{}{}", hex::encode(addr), String::from_iter(args.iter().map(value_tokens)))
        }
        OscPacket::Bundle(OscBundle { timetag: OscTime { seconds, fractional }, content }) => {
            let inside = String::from_iter(content.iter().map(packet_tokens));
            format!(" {{:{seconds:08x}{fractional:08x}{inside} }}")
        }
    }
}

fn value_tokens(value: &OscType) -> String {
    match value {
        OscType::Int(int) => format!(" i:{int}"),
        OscType::Long(int) => format!(" h:{int}"),
        OscType::Float(float) => format!(" f:{float:?}"),
        OscType::Double(float) => format!(" d:{float:?}"),
        OscType::Char(character) => format!(" c:{}", u32::from(*character)),
        OscType::String(text) => format!(" s:{}", hex::encode(text)),
        OscType::Blob(bytes) => format!(" b:{}", hex::encode(bytes)),
        OscType::Time(time) => format!(" t:{:08x}{:08x}", time.seconds, time.fractional),
        OscType::Color(c) => format!(" r:{}", hex::encode([c.red, c.green, c.blue, c.alpha])),
        OscType::Midi(m) => format!(" m:{}", hex::encode([m.port, m.status, m.data1, m.data2])),
        OscType::Bool(flag) => (if *flag { " T" } else { " F" }).into(),
        OscType::Nil => " N".into(),
        OscType::Inf => " I".into(),
        OscType::Array(array) => {
            format!(" [{} ]", String::from_iter(array.content.iter().map(value_tokens)))
        }
    }
}

type Tokens<'a> = Peekable<Split<'a, char>>;

fn take_packet(tokens: &mut Tokens) -> Option<OscPacket> {
    let (tag, value) = tokens.next()?.split_once(':')?;
    if tag == "a" {
        return Some(OscPacket::Message(OscMessage {
            addr: text(value)?,
            args: take_values(tokens)?,
        }));
    }
    let mut content = Vec::new();
    while tokens.next_if_eq(&"}").is_none() {
        content.push(take_packet(tokens)?);
    }
    Some(OscPacket::Bundle(OscBundle { timetag: time(value)?, content }))
}

fn take_values(tokens: &mut Tokens) -> Option<Vec<OscType>> {
    let mut values = Vec::new();
    while let Some(token) = tokens.next_if(|token| !token.starts_with(['a', '{', '}'])) {
        let (tag, value) = token.split_once(':').unwrap_or((token, ""));
        let four = || u32::from_str_radix(value, 16).ok().map(u32::to_be_bytes);
        values.push(match tag {
            "i" => OscType::Int(value.parse().ok()?),
            "h" => OscType::Long(value.parse().ok()?),
            "f" => OscType::Float(value.parse().ok()?),
            "d" => OscType::Double(value.parse().ok()?),
            "c" => OscType::Char(char::from_u32(value.parse().ok()?)?),
            "s" => OscType::String(text(value)?),
            "b" => OscType::Blob(hex::decode(value).ok()?),
            "t" => OscType::Time(time(value)?),
            "r" => {
                four().map(|[red, green, blue, alpha]| OscColor { red, green, blue, alpha })?.into()
            }
            "m" => four()
                .map(|[port, status, data1, data2]| OscMidiMessage { port, status, data1, data2 })?
                .into(),
            "T" | "F" => OscType::Bool(tag == "T"),
            "N" => OscType::Nil,
            "I" => OscType::Inf,
            "[" => OscType::Array(OscArray { content: take_values(tokens)? }),
            "]" => break,
            _ => return None,
        });
    }
    Some(values)
}

fn text(digits: &str) -> Option<String> {
    String::from_utf8(hex::decode(digits).ok()?).ok()
}

fn time(digits: &str) -> Option<OscTime> {
    u64::from_str_radix(digits, 16).ok().map(|time| ((time >> 32) as u32, time as u32).into())
}
