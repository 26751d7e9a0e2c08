//! Which lines hold no bytes. Leaving out one that does would be a silent misread.

use super::numbers::{is_number, words};

pub(super) fn is_remark(line: &str) -> bool {
    line.starts_with('#') || line.starts_with("//") || !line.contains(char::is_alphanumeric)
}

/// Whether `word` is plainly language, a time or a host, and not a number with a slip of the hand in it.
pub(super) fn is_language(word: &str) -> bool {
    let odd = word.bytes().filter(|byte| !byte.is_ascii_hexdigit()).count();
    let is_letters = word.bytes().all(|byte| byte.is_ascii_alphabetic());
    !is_number(word)
        && word.len() > 2
        && (is_letters || 4 * odd >= word.len().max(8) || word.contains([':', '.']))
}

/// Whether `text` has four numbers in a row, or one that is as long.
pub(super) fn has_list(text: &str) -> bool {
    let (mut end, mut run) = (0, 0);
    words(text).any(|word| {
        let is_listed = text[std::mem::replace(&mut end, word.end)..word.start]
            .trim_matches([' ', '\t', ',', ';', '|'])
            .is_empty();
        let word = &text[word];
        run =
            if is_number(word) { usize::from(is_listed) * run + word.len().div_ceil(5) } else { 0 };
        run >= 4
    })
}

/// Whether a line is a heading, a prompt or a ruler.
pub(super) fn is_heading(line: &str) -> bool {
    let mut all = words(line).map(|word| &line[word]);
    let is_letters = |word: &str| {
        !is_number(word) && !word.contains(|character: char| character.is_ascii_digit())
    };
    is_ruler(line) || ((all.clone().any(is_language) || all.all(is_letters)) && !has_list(line))
}

/// Whether a line has too many bytes to be part of a dissector's report, which is full of numbers.
pub(super) fn has_many_bytes(line: &str) -> bool {
    let is_group = |word: &str| matches!(word.len(), 2 | 4 | 8) && is_number(word);
    let groups = line.split_whitespace().skip(1).take_while(|word| is_group(word));
    !is_ruler(line) && groups.filter(|group| group.contains(|digit| digit > '1')).count() >= 3
}

/// `00 01 02 …` over the columns of a dump.
pub(super) fn is_ruler(line: &str) -> bool {
    let numbers = words(line).map(|word| &line[word]).skip_while(|word| !is_number(word));
    let is_column = |&(word, column): &(&str, u8)| {
        [16, 10].iter().any(|&radix| u8::from_str_radix(word, radix) == Ok(column))
    };
    numbers.zip(0..8).take_while(is_column).count() == 8
}
