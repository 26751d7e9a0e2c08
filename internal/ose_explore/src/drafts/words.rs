//! The words of a name, which often say what a type alone does not.

/// In lower case.
#[derive(Clone, Debug, Default)]
pub(super) struct Words(Vec<String>);

impl Words {
    /// `readOSCPacket` and `read_osc_packet` have the same.
    pub fn of(name: &str) -> Self {
        let characters = Vec::from_iter(name.chars());
        let mut spaced = String::new();
        for (index, &this) in characters.iter().enumerate() {
            let follows_lower = index > 0 && !characters[index - 1].is_ascii_uppercase();
            let precedes_lower = characters.get(index + 1).is_some_and(char::is_ascii_lowercase);
            if this.is_ascii_uppercase() && (follows_lower || precedes_lower) {
                spaced.push(' ');
            }
            spaced.push(if this.is_ascii_alphabetic() { this.to_ascii_lowercase() } else { ' ' });
        }
        Self(spaced.split_whitespace().map(String::from).collect())
    }

    /// Whether it has one of `patterns`, which stand apart by spaces. A `*` at either end is any text.
    pub fn has(&self, patterns: &str) -> bool {
        let matches = |word: &str, pattern: &str| match (
            pattern.starts_with('*'),
            pattern.ends_with('*'),
            pattern.trim_matches('*'),
        ) {
            (true, true, part) => word.contains(part),
            (true, false, end) => word.ends_with(end),
            (false, true, start) => word.starts_with(start),
            (false, false, whole) => word == whole,
        };
        self.0.iter().any(|word| patterns.split_whitespace().any(|pattern| matches(word, pattern)))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The last that is more than a letter, as in `osc_message_t`.
    pub fn noun(&self) -> Option<&str> {
        self.0.iter().map(String::as_str).rfind(|word| word.len() > 1)
    }
}

#[test]
fn each_way_to_write_a_name_gives_the_same_words() {
    for name in ["readOSCPacket", "read_osc_packet", "Read::OscPacket32", "READ_OSC_PACKET"] {
        assert_eq!(Words::of(name).0, ["read", "osc", "packet"], "{name}");
    }
    let words = Words::of("srclen_init_t");
    assert!(["*len", "*rcl*", "a ini*", "init"].iter().all(|patterns| words.has(patterns)));
    assert!(!words.has("len ini *src rc*"));
    assert_eq!(words.noun(), Some("init"));
}
