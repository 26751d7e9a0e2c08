//! The C compiler's word on a literal that someone has edited.
//!
//! Its tokens may be ours and it may still compile to other bytes, or not at all: a comment can
//! swallow a line, and joined lines undo a directive.

use std::path::Path;

use anyhow::Result;
use ose_c::Compiler;

use super::{Constant, Literal};

impl Literal<'_> {
    /// Why the C file at `path` does not give this literal, if it does not. `compiler` has the
    /// headers' flags.
    pub fn refuted_by(&self, compiler: &Compiler, path: &Path) -> Result<Option<String>> {
        let name = self.name;
        let test = |index, condition| {
            format!("typedef char ose_verify_test_{index}[{condition} ? 1 : -1];\n")
        };
        let constants = self
            .constants()
            .into_iter()
            .map(|Constant { name: constant, value }| format!("{name}_{constant} == {value}"));
        let tests: String = constants
            .chain([format!("sizeof {name} == {}", self.bytes.len())])
            .enumerate()
            .map(|(index, each)| test(index, each))
            .collect();
        let source =
            format!("{tests}__attribute__((used)) const char *const ose_verify_keep = {name};\n");

        // The literal is for C89 too, where `??/` ends a comment's line as a backslash does.
        let with_literal =
            compiler.with(["-trigraphs", "-include"]).with([std::path::absolute(path)?]);
        let object = match with_literal.compile(&source, "it") {
            Ok(object) => object,
            Err(error) => {
                // A compiler that compiles nothing is no fault of the literal's.
                compiler.compile("typedef int nothing;\n", "a literal")?;
                let error = error.to_string();
                let first = error
                    .lines()
                    .skip(1)
                    .find_map(|line| Some(line.split_once("error: ")?.1))
                    .unwrap_or("see what `cc` says of it");
                return Ok(Some(format!("it does not compile ({first})")));
            }
        };
        let data = object.data()?;
        let compiled = data.get(name.as_str()).and_then(|bytes| bytes.get(..self.bytes.len()));
        Ok((compiled != Some(self.bytes))
            .then(|| "the C compiler reads other bytes from it than its rows show".into()))
    }
}
