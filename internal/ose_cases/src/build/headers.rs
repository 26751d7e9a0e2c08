//! What the cases' C can see: the library's headers and every prelude.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;
use ose_c::{Basis, Compiler, Constant, Identifier, ObjectFile, Token, Tokens, Value, Wanted};

use crate::plan::Plan;
use crate::syntax::{CName, CaseFile, CaseFileError, Code};

/// Stands between the headers and the code that is expanded after them.
const BORDER: &str = "ose_verify_border";

/// C++ has overloading in place of C's question whether two types go together.
const IN_EITHER_LANGUAGE: &str = "
#ifdef __cplusplus
template <class Result> char ose_verify_takes(Result (*)(ose_bundle));
long ose_verify_takes(...);
#define OSE_VERIFY_EITHER(cpp, c) cpp
#else
#define OSE_VERIFY_EITHER(cpp, c) c
#endif
";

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

    /// The names before a parenthesis, once the macros are gone.
    pub fn functions(&self) -> HashSet<String> {
        let text = self.compiler.preprocess(&self.text, "").unwrap_or_default();
        let pairs = Tokens::new(&text).zip(Tokens::new(&text).skip(1));
        pairs
            .filter(|&(_, next)| next == Token::Punct('('))
            .filter_map(|(token, _)| token.name().map(String::from))
            .collect()
    }

    /// Those of `names` whose one parameter is an `ose_bundle`.
    pub fn bundle_functions<'n>(&self, names: &[&'n str]) -> Result<Vec<&'n str>> {
        // Only a call shows what a function returns, and one with the wrong arguments does not compile.
        let text = self
            .compiler
            .preprocess(&format!("{}\n{BORDER} ose_bundle", self.text), "the headers")?;
        let tokens: Vec<_> = Tokens::new(&text).collect();
        let spelling =
            tokens.rsplit(|&token| token == Token::Word(BORDER)).next().unwrap_or_default();
        let takes_one = |start: usize| {
            let list = tokens[start + 1..]
                .strip_prefix(&[Token::Punct('(')])?
                .split(|&token| token == Token::Punct(')'))
                .next()?;
            let list: Vec<_> =
                list.iter().copied().filter(|&token| token != Token::Word("const")).collect();
            matches!(list.strip_prefix(spelling)?, [] | [Token::Word(_)])
                .then(|| tokens[start].name())?
        };
        self.taking_a_bundle(names, &(0..tokens.len()).filter_map(takes_one).collect())
    }

    /// The compiler's answer. Only those that are `callable` may return anything but `void`.
    fn taking_a_bundle<'n>(
        &self,
        names: &[&'n str],
        callable: &HashSet<&str>,
    ) -> Result<Vec<&'n str>> {
        // `void f()` goes with any parameters, so it is told apart by going with others too.
        let test = |(index, name)| {
            let result = if callable.contains(name) {
                format!("__typeof__({name}(*(ose_bundle *)0))")
            } else {
                "void".into()
            };
            let is = |parameters| {
                format!("__builtin_types_compatible_p(__typeof__({name}), {result}({parameters}))")
            };
            let in_cpp = format!("sizeof(ose_verify_takes(&{name})) == 1");
            let test = format!(
                "OSE_VERIFY_EITHER(({in_cpp}), ({} && !{}))",
                is("ose_bundle"),
                is("ose_bundle, int")
            );
            ObjectFile::define_int(&format!("ose_verify_is_{index}"), &test)
        };
        let tests: String = names.iter().enumerate().map(test).collect();
        match (
            self.compiler
                .compile(&format!("{}\n{IN_EITHER_LANGUAGE}{tests}\n", self.text), "the headers"),
            names,
        ) {
            (Ok(object), _) => {
                let data = object.data()?;
                let is_one = |index: usize| {
                    data.get(&*format!("ose_verify_is_{index}"))
                        .and_then(|data| ObjectFile::int(data))
                        == Some(1)
                };
                Ok((0..names.len())
                    .filter(|&index| is_one(index))
                    .map(|index| names[index])
                    .collect())
            }
            (Err(error), []) => Err(error.into()),
            // A name that only looks declared spoils the whole test, so halving finds it.
            (Err(_), [_]) => self.taking_a_bundle(&[], callable),
            (Err(_), _) => {
                let (first, second) = names.split_at(names.len() / 2);
                Ok([
                    self.taking_a_bundle(first, callable)?,
                    self.taking_a_bundle(second, callable)?,
                ]
                .concat())
            }
        }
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
