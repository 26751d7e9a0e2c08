//! Reads values by their types, and all that they point to. Padding and addresses do not count.

use std::collections::{HashMap, VecDeque};

use ose_c::debug::{Member, SequenceEnd, Shape, TypeId, Types};
use ose_engine::isolation::{Pointee, read_memory};
use ose_engine::screening::{PartContent, ResultPart};

use super::places::{Object, Places};
use super::words::{number, quoted, set_part, text_with_slack, unsigned};

const WORD_LEN: usize = size_of::<usize>();

/// What a part costs of the budget, besides its bytes.
const COST_OF_A_PART: usize = 64;

/// The names along a linked list would grow with it.
const MAX_NAME_LEN: usize = 120;

/// How much of a string is read at a time, where nothing says how long it is.
const STRING_STEP: usize = 256;

pub(super) struct ValueReader<'a> {
    places: &'a Places,
    types: &'a Types,
    /// How many more bytes may be read.
    budget: &'a mut usize,
    parts: Vec<ResultPart>,
    waiting: VecDeque<Waiting>,
    /// The first pointer that led to each address.
    followed: HashMap<usize, String>,
}

/// The elements that a pointer leads to. The object has the pointer's name, and the elements' type.
struct Waiting {
    object: Object,
    /// Its length is that of its memory, of which the end may never have been set.
    has_slack: bool,
}

impl<'a> ValueReader<'a> {
    pub fn new(places: &'a Places, budget: &'a mut usize) -> Self {
        let types = &places.data.map.types;
        Self {
            places,
            types,
            budget,
            parts: Vec::new(),
            waiting: VecDeque::new(),
            followed: HashMap::new(),
        }
    }

    pub fn read(&mut self, object: Object) {
        if let Some(bytes) = self.bytes_of(&object) {
            self.value(object.name, &bytes, object.of_type);
        }
    }

    pub fn finish(mut self) -> Vec<ResultPart> {
        while let Some(Waiting { object, has_slack }) = self.waiting.pop_front() {
            if let Some(bytes) = self.bytes_of(&object) {
                self.pointee(object, &bytes, has_slack);
            }
        }
        self.parts
    }

    fn bytes_of(&mut self, Object { name, address, len, .. }: &Object) -> Option<Vec<u8>> {
        let Some(left) = self.budget.checked_sub(len.saturating_add(COST_OF_A_PART)) else {
            self.unread(name.clone());
            return None;
        };
        *self.budget = left;
        Some(read_memory(*address, *len))
    }

    fn say(&mut self, name: String, text: impl ToString) {
        *self.budget = self.budget.saturating_sub(COST_OF_A_PART);
        self.parts.push(ResultPart { name, content: PartContent::Text(text.to_string()) });
    }

    fn unread(&mut self, name: String) {
        self.parts.push(ResultPart { name, content: PartContent::Unread });
    }

    fn value(&mut self, name: String, bytes: &[u8], of_type: TypeId) {
        let types = self.types;
        if let Some(number) = number(&types[of_type].shape, bytes) {
            return self.say(name, number);
        }
        match types[of_type].shape {
            Shape::Pointer(pointee) => self.follow(name, word_at(bytes, 0), pointee),
            Shape::Array(element) => self.elements(name, bytes, element, true),
            Shape::Struct { ref members, .. } => self.members(&format!("{name}."), bytes, members),
            Shape::Sequence { element, start, end } => {
                self.sequence(name, bytes, element, start, end)
            }
            Shape::Optional { value, flag } if bytes.get(flag) == Some(&1) => {
                self.value(name, &bytes[..types[value].len.min(bytes.len())], value);
            }
            Shape::Optional { .. } => self.say(name, "nothing"),
            _ => self.untyped(name, bytes),
        }
    }

    /// `prefix` ends in the operator that reaches them.
    fn members(&mut self, prefix: &str, bytes: &[u8], members: &[Member]) {
        for Member { name, of_type, bit_offset, bit_len } in members {
            let own = &self.types[*of_type];
            let rest = bytes.get(bit_offset / 8..).unwrap_or_default();
            let is_flexible = own.len == 0 && matches!(own.shape, Shape::Array(_));
            let field = if is_flexible { rest } else { &rest[..own.len.min(rest.len())] };
            match (bit_len, &own.shape) {
                (Some(len), _) => {
                    let bits = (unsigned(rest) >> (bit_offset % 8)) & ((1 << len.min(&64)) - 1);
                    self.say(format!("{prefix}{name}"), bits);
                }
                (_, Shape::Struct { members, .. }) if name.is_empty() => {
                    self.members(prefix, field, members)
                }
                _ if name.is_empty() => {
                    self.value(format!("{prefix}(at {})", bit_offset / 8), field, *of_type)
                }
                _ => self.value(format!("{prefix}{name}"), field, *of_type),
            }
        }
    }

    fn elements(&mut self, name: String, bytes: &[u8], element: TypeId, has_slack: bool) {
        let own = &self.types[element];
        if let Shape::Byte { .. } = own.shape {
            let text = if has_slack { text_with_slack(bytes) } else { quoted(bytes) };
            return self.say(name, text);
        }
        let len = if has_slack { set_part(bytes).len() } else { bytes.len() };
        let each = bytes.chunks_exact(own.len.max(1)).take(len.div_ceil(own.len.max(1)));
        if number(&own.shape, &[]).is_some() {
            let numbers = Vec::from_iter(each.filter_map(|bytes| number(&own.shape, bytes)));
            return self.say(name, format!("{{{}}}", numbers.join(", ")));
        }
        each.enumerate()
            .for_each(|(index, bytes)| self.value(format!("{name}[{index}]"), bytes, element));
    }

    fn sequence(
        &mut self,
        name: String,
        bytes: &[u8],
        of_type: TypeId,
        start: usize,
        end: SequenceEnd,
    ) {
        let address = word_at(bytes, start);
        let element_len = self.types[of_type].len.max(1);
        if let SequenceEnd::CountUnlessShort(_) = end
            && let Some(elements) = short_string(bytes, start, element_len)
        {
            self.say(format!("{name}.size()"), elements.len() / element_len);
            return self.elements(name, elements, of_type, false);
        }
        let len = match end {
            SequenceEnd::Pointer(offset) => word_at(bytes, offset).wrapping_sub(address),
            SequenceEnd::Count(offset) | SequenceEnd::CountUnlessShort(offset) => {
                word_at(bytes, offset).saturating_mul(element_len)
            }
        };
        self.say(format!("{name}.size()"), len / element_len);
        self.waiting.push_back(Waiting {
            object: Object { name, address, len, of_type },
            has_slack: false,
        });
    }

    /// Of the pointer `name`.
    pub fn follow(&mut self, name: String, address: usize, of_type: TypeId) {
        if address == 0 {
            return self.say(name, "null");
        }
        if let Some(place) = self.places.name_of(address) {
            return self.say(name, place);
        }
        let own = &self.types[of_type];
        let is_text = matches!(own.shape, Shape::Byte { .. });
        let len = match Pointee::at(address) {
            None => return self.say(name, "a pointer to nothing"),
            Some(Pointee::Object(range)) if range.end == address => {
                return self.say(name, "a pointer to an end");
            }
            Some(Pointee::Object(range)) => range.end - address,
            Some(Pointee::Unfenced) if is_text => string_len(address, *self.budget),
            Some(Pointee::Unfenced) => match self.places.symbol_at(address) {
                Some(symbol) => return self.say(name, symbol),
                None if own.len > 0 => own.len,
                None if Pointee::has_fences() => return self.say(name, "a pointer"),
                None => return self.unread(name),
            },
        };
        if let Some(first) = self.followed.get(&address).filter(|_| !is_text) {
            return self.say(name, format!("the same as {first}"));
        }
        let name = if name.len() > MAX_NAME_LEN {
            format!("(object {})", self.followed.len())
        } else {
            name
        };
        self.followed.insert(address, name.clone());
        self.waiting
            .push_back(Waiting { object: Object { name, address, len, of_type }, has_slack: true });
    }

    fn pointee(&mut self, Object { name, of_type, .. }: Object, bytes: &[u8], has_slack: bool) {
        let own = &self.types[of_type];
        let is_one = bytes.len() < 2 * own.len;
        match &own.shape {
            _ if !has_slack => self.elements(name, bytes, of_type, false),
            Shape::Unknown | Shape::Function | Shape::Byte { .. } => self.untyped(name, bytes),
            Shape::Struct { has_more: true, .. } if bytes.len() > own.len => {
                self.untyped(name, bytes)
            }
            Shape::Struct { members, .. } if is_one || self.is_flexible(members) => {
                self.members(&format!("{name}->"), bytes, members);
            }
            _ if is_one => {
                self.value(format!("*{name}"), &bytes[..own.len.min(bytes.len())], of_type)
            }
            _ => self.elements(name, bytes, of_type, true),
        }
    }

    fn is_flexible(&self, members: &[Member]) -> bool {
        let last = members.last().map(|member| &self.types[member.of_type]);
        last.is_some_and(|it| it.len == 0 && matches!(it.shape, Shape::Array(_)))
    }

    /// Any word of `bytes` that leads somewhere is taken for a pointer.
    fn untyped(&mut self, name: String, bytes: &[u8]) {
        let mut plain = bytes.to_vec();
        for (index, word) in plain.chunks_exact_mut(WORD_LEN).enumerate() {
            let address = word_at(word, 0);
            // A small number is no address, and asking about each would be slow.
            if address > u32::MAX as usize
                && (Pointee::at(address).is_some() || self.places.is_given(address))
            {
                word.fill(b'*');
                self.follow(format!("{name}@{}", index * WORD_LEN), address, TypeId::UNKNOWN);
            }
        }
        self.say(name, text_with_slack(&plain));
    }
}

fn word_at(bytes: &[u8], offset: usize) -> usize {
    let word = bytes.get(offset..).and_then(<[u8]>::first_chunk);
    word.map_or(0, |word| usize::from_ne_bytes(*word))
}

/// The elements of a string of libc++, if they lie in its own `bytes`. One byte has their count, and
/// a bit that says otherwise. It is the last where a long string's pointer comes first, as on
/// Apple's arm64, and the first elsewhere.
fn short_string(bytes: &[u8], pointer_offset: usize, element_len: usize) -> Option<&[u8]> {
    let (count, start) = match pointer_offset {
        0 => (*bytes.last().filter(|&&byte| byte < 0x80)?, 0),
        _ => (bytes.first().filter(|&&byte| byte % 2 == 0)? / 2, element_len),
    };
    bytes.get(start..start + usize::from(count) * element_len)
}

/// With its NUL, as far as it can be read.
fn string_len(address: usize, most: usize) -> usize {
    let mut len = 0;
    while len <= most {
        let more = read_memory(address + len, STRING_STEP);
        if let Some(end) = more.iter().position(|&byte| byte == 0) {
            return len + end + 1;
        }
        len += more.len();
        if more.len() < STRING_STEP {
            break;
        }
    }
    len
}

#[test]
fn a_short_string_is_read_in_both_layouts() {
    let with = |first: &[u8], last| [first, &[b'?'; 23][first.len()..], &[last]].concat();
    assert_eq!(short_string(&with(b"\x04/a", 0), 16, 1), Some(&b"/a"[..]));
    assert_eq!(short_string(&with(b"/a", 2), 0, 1), Some(&b"/a"[..]));
    assert_eq!(short_string(&with(b"\x05", 0), 16, 1), None);
    assert_eq!(short_string(&with(b"", 0x80), 0, 1), None);
}
