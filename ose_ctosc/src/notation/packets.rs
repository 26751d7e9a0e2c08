//! The grammar of packets, bundles and messages.

use proc_macro2::Delimiter;

use super::{Cursor, HoleKind, Parsed, Parser, SyntaxError};
use crate::argument::Arg;
use crate::draft::Draft;
use crate::packet::{Body, Bundle, Bytes, Message, Packet, SizeWord, Tags};

const A_PACKET: &str = "a packet: `\"/address\"(…)` or `bundle { … }`";

impl Parser {
    /// All of `tokens`: one packet, or a stream of `sized` ones.
    pub fn stream(&mut self, mut tokens: Cursor) -> Parsed<Draft> {
        let mut draft = Draft::default();
        loop {
            let is_sized = self.append_packet(&mut tokens, &mut draft)?;
            let separated = tokens.eat(',');
            if tokens.is_empty() {
                return Ok(draft);
            }
            if !is_sized || !matches!(tokens.peek_word(), Some("sized" | "size" | "raw")) {
                return Err(tokens
                    .error("expected the end of the packet; put several in `bundle { …, … }`"));
            }
            if !separated {
                return Err(
                    tokens.error("expected `,` before this: packets are separated by commas")
                );
            }
        }
    }

    /// The bytes of the next packet.
    pub fn packet_bytes(&mut self, tokens: &mut Cursor) -> Parsed<Vec<u8>> {
        encoded(tokens.span(), &self.packet(tokens)?)
    }

    /// The same after a size word, which is the true one unless the packet has `size(N)`.
    pub fn sized_packet_bytes(&mut self, tokens: &mut Cursor) -> Parsed<Vec<u8>> {
        encoded(tokens.span(), &with_size_word(self.packet(tokens)?))
    }

    /// The next *bytes* or packet: what `blob(…)` takes.
    pub fn blob_bytes(&mut self, tokens: &mut Cursor) -> Parsed<Vec<u8>> {
        encoded(tokens.span(), &self.blob_contents(tokens)?)
    }

    /// Returns whether the packet has a size word.
    fn append_packet(&mut self, tokens: &mut Cursor, draft: &mut Draft) -> Parsed<bool> {
        let span = tokens.span();
        let packet = self.packet(tokens)?;
        draft.append(&packet).map_err(|error| SyntaxError::new(span, error.message))?;
        Ok(matches!(packet.size, SizeWord::Computed | SizeWord::Forced(_)))
    }

    /// A packet outside a bundle, where `sized` has a meaning.
    pub(super) fn packet(&mut self, tokens: &mut Cursor) -> Parsed<Packet> {
        let sized = tokens.eat_word("sized");
        let packet = self.element(tokens)?;
        Ok(if sized { with_size_word(packet) } else { packet })
    }

    fn element(&mut self, tokens: &mut Cursor) -> Parsed<Packet> {
        let size = tokens.forced_size()?;
        let span = tokens.span();
        let packet = if tokens.eat_word("bundle") {
            self.nested(span, |parser| parser.bundle(tokens))?.into()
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
            Some(size) => packet.size(size),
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
        Ok(Bundle::with(time).elements(elements.list("elements", |tokens| self.element(tokens))?))
    }

    fn message(&mut self, tokens: &mut Cursor) -> Parsed<Message> {
        let address = self.padded_text(tokens, A_PACKET)?;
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
                Tags::Forced(crate::packet::Text { bytes, pad: self.pad(tokens)?.map(Box::new) })
            }
            None => Tags::Absent,
        })
    }
}

fn with_size_word(packet: Packet) -> Packet {
    if matches!(packet.size, SizeWord::Forced(_)) { packet } else { packet.sized() }
}

fn encoded(span: proc_macro2::Span, packet: &Packet) -> Parsed<Vec<u8>> {
    packet.encode().map_err(|error| SyntaxError::new(span, error.message))
}

impl Cursor {
    /// Whether a packet can start with the next token.
    pub fn at_packet(&self) -> bool {
        let words = ["bundle", "sized", "size", "raw", "packet", "string", "str"];
        self.at_literal() || self.peek_word().is_some_and(|word| words.contains(&word))
    }

    /// `size(N)`, if it is next. A size word is any 32 bits, signed or not.
    pub(super) fn forced_size(&mut self) -> Parsed<Option<i32>> {
        self.eat_word("size").then(|| self.operand("size(12)", Self::word_value)).transpose()
    }

    /// An integer that fits in 32 bits, signed or not.
    pub fn word_value(&mut self) -> Parsed<i32> {
        Ok(self.int_in(i32::MIN.into()..=u32::MAX.into())? as i32)
    }
}
