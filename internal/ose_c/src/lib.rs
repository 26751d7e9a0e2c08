//! Asks the system's C compiler, so that nothing else has to understand C.
//!
//! A value is read from an object file. Nothing is linked or run for it, so a cross compiler serves
//! too, and no code of the library under test has a say.
#![forbid(unsafe_code)]

#[cfg(all(feature = "build", unix))]
pub mod build;
#[cfg(feature = "compiler")]
mod byte_array;
#[cfg(feature = "build")]
mod compile_commands;
#[cfg(feature = "compiler")]
mod compiler;
#[cfg(feature = "build")]
mod compilers;
mod constant;
#[cfg(all(feature = "build", unix))]
pub mod debug;
#[cfg(feature = "compiler")]
mod diagnostics;
#[cfg(feature = "compiler")]
mod error;
mod identifier;
mod language;
#[cfg(feature = "compiler")]
mod object_file;
#[cfg(feature = "compiler")]
mod probe;
#[cfg(all(feature = "build", unix))]
pub mod source;
mod text;

pub use constant::{Basis, Constant, Constants, Value};
pub use identifier::{Identifier, NotAnIdentifier};
pub use language::Language;
pub use text::{StringLiteral, Token, Tokens, skip_blanks};
#[cfg(feature = "compiler")]
pub use {
    byte_array::ByteArray, compiler::Compiler, error::Error, object_file::ObjectFile, probe::Wanted,
};
#[cfg(feature = "build")]
pub use {compile_commands::CompileCommands, compilers::Compilers};
