use std::fmt;
use std::str::FromStr;

use anyhow::{Result, bail};
use ose_c::Identifier;
use serde::Deserialize;

/// The keywords of C23 and C++20. Rust gets the name in upper case, where it has none.
const KEYWORDS: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char16_t \
    char32_t char8_t class co_await co_return co_yield compl concept const const_cast consteval constexpr \
    constinit continue decltype default delete do double dynamic_cast else enum explicit export extern false \
    float for friend goto if inline int long main mutable namespace new noexcept not not_eq nullptr operator or \
    or_eq private protected public register reinterpret_cast requires restrict return short signed sizeof static \
    static_assert static_cast struct switch template this thread_local throw true try typedef typeid typename \
    typeof typeof_unqual union unsigned using virtual void volatile wchar_t while xor xor_eq";

/// The macros and types of the headers that any program includes, and GCC's own macros.
const STANDARD: &str = "NULL EOF BUFSIZ FILE EXIT_FAILURE EXIT_SUCCESS SEEK_CUR SEEK_END SEEK_SET CHAR_BIT INFINITY NAN \
    EDOM EILSEQ ERANGE NDEBUG errno stdin stdout stderr va_list linux unix";
/// How the names in `limits.h` and `stdint.h` start, that end in `_MIN` or `_MAX`.
const LIMITED: [&str; 14] = [
    "CHAR", "SCHAR", "UCHAR", "SHRT", "USHRT", "INT", "UINT", "LONG", "ULONG", "LLONG", "ULLONG",
    "SIZE", "PTRDIFF", "RAND",
];

/// The name of an array, usable in C, C++ and Rust.
#[derive(Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Name(Identifier);

impl Name {
    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    /// Whether it would clash with a standard header. POSIX keeps all that ends in `_t` for its types.
    pub fn is_standard_in_c(&self) -> bool {
        let name = self.as_str();
        let is_a_limit = (name.ends_with("_MIN") || name.ends_with("_MAX"))
            && LIMITED.iter().any(|start| name.starts_with(start));
        is_a_limit
            || name.ends_with("_t")
            || STANDARD.split_whitespace().any(|standard| standard == name)
    }
}

impl TryFrom<String> for Name {
    type Error = anyhow::Error;

    fn try_from(name: String) -> Result<Self> {
        // C keeps all that starts with `_` for itself, `_Bool` and the like among them.
        if name.starts_with('_') || KEYWORDS.split_whitespace().any(|keyword| keyword == name) {
            bail!("{name:?} is reserved in C or C++, so it is not an identifier for an array");
        }
        Ok(Self(name.try_into()?))
    }
}

impl FromStr for Name {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        name.to_owned().try_into()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
