//! The grammar of packets, bundles and messages.

use proc_macro2::Delimiter;

use super::names::named;
use super::{Cursor, HoleKind, Parsed, Parser, SyntaxError};
use crate::names::Kind;
use crate::tree::encoder::Encoder;
use crate::tree::{Arg, Body, Bundle, Bytes, Message, Packet, SizeWord, Tags, Text, Word};

const A_PACKET: &str = "a packet: `\"/address\"(…)` or `bundle { … }`";

impl Parser<'_> {
    /// All of `tokens`: one packet, or a stream of `sized` ones.
    pub fn stream(&mut self, mut tokens: Cursor) -> Parsed<Encoder> {
        let mut encoder = Encoder::default();
        let mut is_sized = false;
        loop {
            is_sized |= self.append_packet(&mut tokens, &mut encoder)?;
            let separated = tokens.eat(',');
            if tokens.is_empty() {
                return Ok(encoder);
            }
            if !is_sized || !matches!(tokens.peek_word(), Some("sized" | "size" | "raw")) {
                return Err(tokens
                    .error("expected the end of the packet; put several in `bundle { …, … }`, or for a stream put `sized` before each"));
            }
            if !separated {
                return Err(
                    tokens.error("expected `,` before this: packets are separated by commas")
                );
            }
        }
    }

    /// A packet with a size word, which is the true one unless the packet has `size(N)`.
    pub fn sized_packet(&mut self, tokens: &mut Cursor) -> Parsed<Packet> {
        self.packet(tokens).map(with_size_word)
    }

    /// Returns whether the packet has a size word.
    fn append_packet(&mut self, tokens: &mut Cursor, encoder: &mut Encoder) -> Parsed<bool> {
        let span = tokens.span();
        let packet = self.packet(tokens)?;
        encoder.append(&packet).map_err(|error| SyntaxError::new(span, error.message))?;
        Ok(matches!(packet.size, SizeWord::Computed | SizeWord::Forced(_)))
    }

    /// A packet outside a bundle, where `sized` has a meaning.
    pub fn packet(&mut self, tokens: &mut Cursor) -> Parsed<Packet> {
        let sized = tokens.eat_word("sized");
        let packet = self.element(tokens)?;
        Ok(if sized { with_size_word(packet) } else { packet })
    }

    fn element(&mut self, tokens: &mut Cursor) -> Parsed<Packet> {
        let size = self.forced_size(tokens)?;
        let span = tokens.span();
        let packet = if self.peek_name(tokens).is_some_and(Kind::is_packet) {
            named(tokens.word().unwrap_or_default())
        } else if tokens.eat_word("bundle") {
            self.nested(span, |parser| parser.bundle(tokens))?.into()
        } else if self.peek_name(tokens).is_some() {
            self.message(tokens)?.into()
        } else if tokens.eat_word("raw") {
            let bytes = tokens.operand("raw(b\"…\")", |tokens| self.bytes(tokens))?;
            Packet::verbatim(bytes)
        } else if tokens.eat_word("packet") {
            let constant = Bytes::Constant(self.hole(tokens, "packet", span, HoleKind::Bytes)?);
            Packet { size: SizeWord::AsUsual, body: Body::Verbatim(constant) }
        } else if tokens.peek_word() == Some("sized") {
            return Err(tokens.error("this already has a size word; remove `sized`"));
        } else {
            self.message(tokens)?.into()
        };
        Ok(match size {
            Some(size) => Packet { size: SizeWord::Forced(size), ..packet },
            None => packet,
        })
    }

    fn bundle(&mut self, tokens: &mut Cursor) -> Parsed<Bundle> {
        let time = match tokens.group(Delimiter::Parenthesis) {
            Some(operands) => self.time(&operands, "bundle")?,
            None => Arg::time(0, 0),
        };
        let elements = tokens
            .enter(Delimiter::Brace)
            .ok_or_else(|| tokens.error("expected `{`, as in `bundle { … }`"))?;
        let elements = elements.list("elements", |tokens| match self.peek_name(tokens) {
            Some(Kind::Elements) => Ok(named(tokens.word().unwrap_or_default())),
            _ => self.element(tokens),
        })?;
        Ok(Bundle::with(time).elements(elements))
    }

    fn message(&mut self, tokens: &mut Cursor) -> Parsed<Message> {
        let address = match tokens.at_number()
            && (tokens.has_operands_at(1) || tokens.word_at(1) == Some("tags"))
        {
            true => Text::integer(tokens.int_in(1..=255)? as u8),
            false => self.padded_text(tokens, A_PACKET)?,
        };
        let tags = self.tags(tokens)?;
        let arguments = tokens.enter(Delimiter::Parenthesis).ok_or_else(|| {
            tokens.error(
                "expected the address's arguments in parentheses; write `()` if there are none",
            )
        })?;
        let span = arguments.span();
        let arguments = arguments.list("arguments", |tokens| self.argument(tokens))?;
        if !matches!(tags, Tags::Computed) && arguments.iter().any(Arg::decides_its_tag) {
            return Err(SyntaxError::new(
                span,
                "`bool(…)` sets a type tag, so it cannot go with `tags(…)`",
            ));
        }
        Ok(Message::with(address, tags).args(arguments))
    }

    /// Whether a packet can start with the next token.
    pub fn at_packet(&self, tokens: &Cursor) -> bool {
        let words = ["bundle", "sized", "size", "raw", "packet", "string", "str"];
        let is_packet_word = |word| words.contains(&word) || (word == "concat" && self.has_names());
        tokens.at_literal()
            || tokens.peek_word().is_some_and(is_packet_word)
            || self.peek_name(tokens).is_some()
    }

    /// `size(N)`, if it is next. A size word is any 32 bits, signed or not.
    pub(super) fn forced_size(&mut self, tokens: &mut Cursor) -> Parsed<Option<Word>> {
        if self.peek_name(tokens).is_some() || !tokens.eat_word("size") {
            return Ok(None);
        }
        let word = tokens.operand("size(12)", |tokens| {
            match self.expression(tokens, "an int", |kind| kind == Kind::INT)? {
                Some((expression, _)) => Ok(Word::Computed(Box::new(expression))),
                None => tokens.word_value().map(Word::Literal),
            }
        });
        word.map(Some)
    }

    fn tags(&mut self, tokens: &mut Cursor) -> Parsed<Tags> {
        if !tokens.eat_word("tags") {
            return Ok(Tags::Computed);
        }
        let expected = "type tags, as in `tags(\",ii\")`, or `none`";
        let text = tokens.operand("tags(\",ii\")", |tokens| {
            (!tokens.eat_word("none")).then(|| self.text(tokens, expected)).transpose()
        })?;
        Ok(match text {
            Some(bytes) => {
                Tags::Forced(Box::new(Text { bytes, pad: self.pad(tokens)?.map(Box::new) }))
            }
            None => Tags::Absent,
        })
    }
}

fn with_size_word(packet: Packet) -> Packet {
    if matches!(packet.size, SizeWord::Forced(_)) { packet } else { packet.sized() }
}

impl Cursor {
    /// An integer that fits in 32 bits, signed or not.
    pub fn word_value(&mut self) -> Parsed<i32> {
        Ok(self.int_in(i32::MIN.into()..=u32::MAX.into())? as i32)
    }
}
