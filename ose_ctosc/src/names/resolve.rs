use crate::Error;
use crate::limits::{MAX_PACKET_LEN, MAX_RESOLVED_LEN};
use crate::tree::encoder::Encoder;
use crate::tree::{
    Arg, Body, Bundle, Bytes, Expression, Irregular, Item, Message, Operator, Packet, SizeWord,
    Tags, Text, Value, Word,
};

/// About the memory that one packet or argument takes in a tree.
const NODE_LEN: usize = 64;

/// Makes copies of trees with every name replaced by its value.
///
/// The parser has checked each name's kind against its place.
pub struct Resolver<'v> {
    value_of: &'v dyn Fn(&str) -> Option<&'v Item>,
    /// How much names have added so far. Each `let` can double it.
    added: usize,
    is_in_name: bool,
}

type Resolved<T> = Result<T, Error>;

impl<'v> Resolver<'v> {
    /// `value_of` gives values that have no names in them. Names have `added` this much before.
    pub fn new(value_of: &'v dyn Fn(&str) -> Option<&'v Item>, added: usize) -> Self {
        Self { value_of, added, is_in_name: false }
    }

    /// How much names have added, towards their limit.
    pub fn added(&self) -> usize {
        self.added
    }

    /// Any item. The errors of all three are a limit, or a negative count of zeros.
    pub fn item(&mut self, item: &Item) -> Resolved<Item> {
        match item {
            Item::Argument(arg) => match arg.as_irregular() {
                Some(Irregular::Computed(expression)) => self.evaluate(expression),
                _ => self.argument(arg).map(Item::Argument),
            },
            Item::Packet(Packet { size: SizeWord::AsUsual, body: Body::Named(name) }) => {
                self.named(name)
            }
            Item::Packet(packet) => self.packet(packet).map(Item::Packet),
            Item::Arguments(args) => self.arguments(args).map(Item::Arguments),
            Item::Elements(elements) => self.elements(elements).map(Item::Elements),
        }
    }

    /// One packet.
    pub fn packet(&mut self, Packet { size, body }: &Packet) -> Resolved<Packet> {
        self.spend(NODE_LEN)?;
        let size = match size {
            SizeWord::Forced(word) => SizeWord::Forced(self.word(word)?),
            other => other.clone(),
        };
        let body = match body {
            Body::Message(message) => Body::Message(self.message(message)?),
            Body::Bundle(Bundle { time, elements, .. }) => {
                Body::Bundle(Bundle::with(time.clone()).elements(self.elements(elements)?))
            }
            Body::Verbatim(bytes) => Body::Verbatim(self.bytes(bytes)?),
            Body::Named(name) => match (self.named(name)?, &size) {
                (Item::Packet(packet), SizeWord::AsUsual) => return Ok(packet),
                (Item::Packet(packet), _) => packet.body,
                _ => return Err(misplaced()),
            },
        };
        Ok(Packet { size, body })
    }

    /// One argument.
    pub fn argument(&mut self, arg: &Arg) -> Resolved<Arg> {
        self.spend(NODE_LEN)?;
        Ok(match (&arg.value, arg.as_irregular()) {
            (Value::String(text), _) => Arg::flat(Value::String(self.text(text)?)),
            (Value::Symbol(text), _) => Arg::flat(Value::Symbol(self.text(text)?)),
            (Value::Array(items), _) => Arg::array(self.arguments(items)?),
            (Value::Blob(blob), _) => {
                let mut resolved = Arg::packet(self.packet(&blob.contents)?);
                if let Some(size) = &blob.size {
                    resolved = resolved.sized_as(self.word(size)?);
                }
                match &blob.pad {
                    Some(pad) => resolved.padded_with(self.bytes(pad)?),
                    None => resolved,
                }
            }
            (_, Some(Irregular::Raw(bytes))) => Arg::irregular(Irregular::Raw(self.bytes(bytes)?)),
            (_, Some(Irregular::Computed(expression))) => match self.evaluate(expression)? {
                Item::Argument(arg) => arg,
                _ => return Err(misplaced()),
            },
            _ => arg.clone(),
        })
    }

    fn message(&mut self, message: &Message) -> Resolved<Message> {
        let tags = match &message.tags {
            Tags::Forced(tags) => Tags::Forced(Box::new(self.text(tags)?)),
            other => other.clone(),
        };
        Ok(Message::with(self.text(&message.address)?, tags).args(self.arguments(&message.args)?))
    }

    fn arguments(&mut self, args: &[Arg]) -> Resolved<Vec<Arg>> {
        let mut resolved = Vec::with_capacity(args.len());
        for arg in args {
            match arg.as_irregular() {
                Some(Irregular::Computed(expression)) => match self.evaluate(expression)? {
                    Item::Argument(one) => resolved.push(one),
                    Item::Arguments(several) => resolved.extend(several),
                    _ => return Err(misplaced()),
                },
                _ => resolved.push(self.argument(arg)?),
            }
        }
        Ok(resolved)
    }

    fn elements(&mut self, elements: &[Packet]) -> Resolved<Vec<Packet>> {
        let mut resolved = Vec::with_capacity(elements.len());
        for element in elements {
            match element {
                Packet { size: SizeWord::AsUsual, body: Body::Named(name) } => {
                    match self.named(name)? {
                        Item::Packet(one) => resolved.push(one),
                        Item::Elements(several) => resolved.extend(several),
                        _ => return Err(misplaced()),
                    }
                }
                _ => resolved.push(self.packet(element)?),
            }
        }
        Ok(resolved)
    }

    fn text(&mut self, Text { bytes, pad }: &Text) -> Resolved<Text> {
        let pad = pad.as_ref().map(|pad| self.bytes(pad).map(Box::new)).transpose()?;
        Ok(Text { bytes: self.bytes(bytes)?, pad })
    }

    fn bytes(&mut self, bytes: &Bytes) -> Resolved<Bytes> {
        match bytes {
            Bytes::Computed(expression) => match self.evaluate(expression)? {
                Item::Argument(arg) => contents(&arg).map(Bytes::Literal),
                _ => Err(misplaced()),
            },
            Bytes::Literal(literal) => self.spend(literal.len()).map(|()| bytes.clone()),
            Bytes::Zeros(_) | Bytes::Constant(_) => Ok(bytes.clone()),
        }
    }

    fn word(&mut self, word: &Word) -> Resolved<Word> {
        match word {
            Word::Literal(_) => Ok(word.clone()),
            Word::Computed(expression) => match self.evaluate(expression)? {
                Item::Argument(Arg { value: Value::Int(int), .. }) => Ok(Word::Literal(int)),
                _ => Err(misplaced()),
            },
        }
    }

    fn named(&mut self, name: &str) -> Resolved<Item> {
        let value =
            (self.value_of)(name).ok_or_else(|| Error::new(format!("{name} has no value")))?;
        self.is_in_name = true;
        let copy = self.item(value);
        self.is_in_name = false;
        copy
    }

    fn evaluate(&mut self, expression: &Expression) -> Resolved<Item> {
        Ok(Item::Argument(match expression {
            Expression::Name(name) => return self.named(name),
            Expression::Concat(parts) => {
                let (parts, mut joined) = (self.arguments(parts)?, Vec::new());
                for part in &parts {
                    let bytes = contents(part)?;
                    self.add(bytes.len())?;
                    joined.extend(bytes);
                }
                match parts.first().map(Arg::value) {
                    Some(Value::Blob(_)) => Arg::blob(joined),
                    _ => Arg::string(joined),
                }
            }
            Expression::Arithmetic(left, operator, right) => {
                match (self.argument(left)?.value, operator, self.argument(right)?.value) {
                    (Value::Int(left), Operator::Plus, Value::Int(right)) => {
                        left.wrapping_add(right).into()
                    }
                    (Value::Int(left), Operator::Minus, Value::Int(right)) => {
                        left.wrapping_sub(right).into()
                    }
                    (Value::Int(left), Operator::Times, Value::Int(right)) => {
                        left.wrapping_mul(right).into()
                    }
                    (Value::Float(left), Operator::Plus, Value::Float(right)) => {
                        (left + right).into()
                    }
                    (Value::Float(left), Operator::Minus, Value::Float(right)) => {
                        (left - right).into()
                    }
                    (Value::Float(left), Operator::Times, Value::Float(right)) => {
                        (left * right).into()
                    }
                    _ => return Err(misplaced()),
                }
            }
            Expression::Len(item) => (len(&self.item(item)?)? as i32).into(),
            Expression::Zeros(count) => match self.argument(count)?.value {
                Value::Int(count @ 0..) if count as usize <= MAX_PACKET_LEN => {
                    Arg::packet(Packet::verbatim(Bytes::Zeros(count as usize)))
                }
                other => return Err(Error::new(format!("there cannot be {other} zeros"))),
            },
        }))
    }

    /// Counts `len` if it is part of a name's value.
    fn spend(&mut self, len: usize) -> Resolved<()> {
        if self.is_in_name { self.add(len) } else { Ok(()) }
    }

    fn add(&mut self, len: usize) -> Resolved<()> {
        self.added += len;
        if self.added > MAX_RESOLVED_LEN {
            let limit = MAX_RESOLVED_LEN >> 20;
            return Err(Error::new(format!("the values of names pass the limit of {limit} MiB")));
        }
        Ok(())
    }
}

impl std::fmt::Debug for Resolver<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Resolver").field("added", &self.added).finish_non_exhaustive()
    }
}

/// The bytes of a string or a blob.
fn contents(arg: &Arg) -> Resolved<Vec<u8>> {
    match &arg.value {
        Value::String(text) => Ok(text.as_bytes().into()),
        Value::Blob(blob) => blob.to_bytes(),
        _ => Err(misplaced()),
    }
}

/// The bytes in a string or a blob, those of a packet, or those that elements take in a bundle.
fn len(item: &Item) -> Resolved<usize> {
    match item {
        Item::Argument(arg) => Ok(contents(arg)?.len()),
        Item::Packet(packet) => Ok(packet.encode()?.len()),
        Item::Elements(elements) => {
            let mut encoder = Encoder::default();
            encoder.elements(elements).map(|()| encoder.bytes.len())
        }
        Item::Arguments(_) => Err(misplaced()),
    }
}

fn misplaced() -> Error {
    Error::new("a name's value is of the wrong kind for its place")
}
