//! What the cases' C can see: the library's headers and every prelude.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use ose_c::{Basis, Compiler, Constant, Identifier, Value, Wanted};

use crate::plan::Plan;
use crate::syntax::{CName, CaseFile, CaseFileError, Code};

/// Stands between the headers and the code that is expanded after them.
const BORDER: &str = "ose_verify_border";

pub struct CaseHeaders<'a> {
    compiler: &'a Compiler,
    /// The start of the cases' translation unit.
    text: String,
}

impl<'a> CaseHeaders<'a> {
    pub fn new(compiler: &'a Compiler, text: String) -> Self {
        Self { compiler, text }
    }

    /// The value of each C constant that `plans` expect. It is read from an object file, so no code
    /// of the library has a say in it.
    pub fn constants<'p>(
        &self,
        plans: impl Iterator<Item = &'p Plan<'p>>,
    ) -> Result<HashMap<String, i128>> {
        let mut first_uses = BTreeMap::new();
        for plan in plans {
            for name in plan.constants() {
                first_uses
                    .entry(Identifier::try_from(name.text.clone())?)
                    .or_insert((plan.file, name));
            }
        }
        if first_uses.is_empty() {
            return Ok(HashMap::new());
        }
        let wanted: Vec<_> =
            first_uses.keys().map(|name| Wanted { name: name.clone(), is_text: false }).collect();
        let read = |wanted: &[Wanted]| self.compiler.constants(&self.text, wanted, "the cases");
        let all = read(&wanted)
            .or_else(|error| read(&[]).map(|_| Default::default()).map_err(|_| error))?;

        let value = |(wanted, (file, name)): (&Wanted, (&CaseFile, &CName))| {
            // If they did not compile together, each is asked about alone.
            let constant = all.get(&wanted.name).cloned().map_or_else(
                || read(std::slice::from_ref(wanted)).map(|mut one| one.remove(&wanted.name)),
                |found| Ok(Some(found)),
            );
            let why = match constant {
                Ok(Some(Constant { value: Value::Int(int), basis })) if basis != Basis::Unknown => {
                    return Ok((name.text.clone(), i128::from(int)));
                }
                Ok(None) => {
                    "there is no such name in the case, and no such constant in the headers or a prelude"
                }
                Ok(Some(_)) => {
                    "this is a variable, so its value would come from the library under test; expect a constant"
                }
                Err(_) => "this is not an integer constant",
            };
            Err(CaseFileError {
                source: file.source.clone(),
                range: Some(name.range.clone()),
                message: why.into(),
            }
            .into())
        };
        let values: Result<_> = wanted.iter().zip(first_uses.into_values()).map(value).collect();
        self.with_their_signs(values?)
    }

    /// A value is read as a signed one, so `SIZE_MAX` comes as -1.
    fn with_their_signs(&self, mut values: HashMap<String, i128>) -> Result<HashMap<String, i128>> {
        let mut text = self.text.clone();
        let mut questions = Vec::new();
        for (name, value) in values.iter_mut().filter(|(_, value)| **value < 0) {
            let question = format!("ose_verify_is_positive_{name}");
            text += &format!("\n#define {question} (({name}) > 0)\n");
            let name = Identifier::try_from(question)?;
            questions.push((Wanted { name, is_text: false }, value));
        }
        if !questions.is_empty() {
            let wanted: Vec<_> = questions.iter().map(|(wanted, _)| wanted.clone()).collect();
            let answers = self.compiler.constants(&text, &wanted, "the cases")?;
            for (Wanted { name, .. }, value) in questions {
                if let Some(Constant { value: Value::Int(1), .. }) = answers.get(&name) {
                    *value += 1 << 64;
                }
            }
        }
        Ok(values)
    }

    /// `code` with its macros expanded.
    pub fn expand(&self, code: &Code) -> Option<String> {
        let text = self
            .compiler
            .preprocess(&format!("{}\n{BORDER}\n{}\n", self.text, code.text), "")
            .ok()?;
        Some(text.split_once(BORDER)?.1.into())
    }
}
