use std::fmt::{self, Display};
use std::io::IsTerminal;

/// Asserts that two OSC packets have the same bytes: `(actual, expected)`, each anything that is
/// `AsRef<[u8]>`. A format string may follow, as in `assert_eq!`.
///
/// A failure names the first difference, then shows it in the notation and in hex.
///
/// ```should_panic
/// # use ose_fixtures::{assert_osc_eq, osc};
/// assert_osc_eq!(b"/b\0\0,s\0\0twoX", osc! { "/b"("two") });
/// ```
///
/// ```text
/// bytes differ at 0x8: "/b", argument 0 (s), padding
///   expected  74 77 6f 00     "two"
///   found     74 77 6f 58
/// ```
#[macro_export]
macro_rules! assert_osc_eq {
    ($actual:expr, $expected:expr $(,)?) => {
        $crate::__assert_osc_eq(&$actual, &$expected, ::core::option::Option::None)
    };
    ($actual:expr, $expected:expr, $($message:tt)+) => {
        $crate::__assert_osc_eq(&$actual, &$expected, ::core::option::Option::Some(::core::format_args!($($message)+)))
    };
}

/// What [`assert_osc_eq!`] calls.
#[track_caller]
pub fn assert_eq(
    actual: &(impl AsRef<[u8]> + ?Sized),
    expected: &(impl AsRef<[u8]> + ?Sized),
    message: Option<fmt::Arguments<'_>>,
) {
    if let Some(difference) = ose_validate::diff(expected, actual) {
        let message = message.map(|message| format!("{message}\n")).unwrap_or_default();
        let help = if [expected.as_ref(), actual.as_ref()].into_iter().any(is_notation) {
            INCLUDE_IT
        } else {
            ""
        };
        panic!("{message}{}{help}", for_panic(&difference));
    }
}

const INCLUDE_IT: &str = "help: that is the text of notation; for its bytes write `osc! { … }` or `include_osc!(\"FILE\")`\n";

/// Every packet has a NUL.
fn is_notation(bytes: &[u8]) -> bool {
    !bytes.contains(&0) && str::from_utf8(bytes).is_ok_and(|text| text.contains(['"', '{']))
}

/// The text of a failure, in colour if a person is watching.
pub(crate) fn for_panic(failure: &dyn Display) -> String {
    let wants_colour = std::io::stderr().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    if wants_colour { format!("{failure:#}") } else { failure.to_string() }
}
