//! Asking the system's C compiler, and the little of C's text that goes with it.

mod compiler;
mod constants;
mod object_file;
mod text;

pub use self::compiler::Compiler;
pub use self::constants::Wanted;
pub use self::object_file::ObjectFile;
pub use self::text::{StringLiteral, Token, Tokens, skip_blanks};
