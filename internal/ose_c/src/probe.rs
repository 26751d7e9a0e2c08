//! The values of C's constants, whether they are macros, members of an enum or `const` variables.

use std::collections::{BTreeSet, HashSet};
use std::ffi::CStr;

use crate::constant::{Basis, Constant, Constants, Value};
use crate::{Compiler, Error, Identifier, ObjectFile, Token, Tokens};

/// Starts each of our symbols, and is one itself, which proves that the object file can be read.
const PREFIX: &str = "ose_verify_probe_";

/// Words of a constant expression that are not variables. So is any that ends in `_t`.
const TYPE_WORDS: [&str; 9] =
    ["sizeof", "char", "short", "int", "long", "signed", "unsigned", "float", "double"];

/// A name to ask about.
#[derive(Clone, Debug)]
pub struct Wanted {
    pub name: Identifier,
    /// It is a string, and not an integer.
    pub is_text: bool,
}

impl Compiler {
    /// Those of `wanted` that the C in `includes` declares. Nothing is linked or run.
    ///
    /// # Errors
    ///
    /// The C does not compile, a name is not of its type, or the object file cannot be read.
    pub fn constants(
        &self,
        includes: &str,
        wanted: &[Wanted],
        subject: &str,
    ) -> Result<Constants, Error> {
        let mut declared = self.declared(includes, wanted, subject)?;
        let values = |declared: &[(&Wanted, Basis)]| {
            let known = declared.iter().filter(|(_, basis)| *basis != Basis::Unknown);
            let definitions: String = known.map(|(wanted, _)| definition(wanted)).collect();
            self.compile(
                &format!("{includes}\n{}\n{definitions}", ObjectFile::define_int(PREFIX, "1")),
                subject,
            )
        };
        let object = values(&declared).or_else(|error| {
            let Ok(unknown) = self.without_a_value(includes, &declared) else { return Err(error) };
            for (_, basis) in
                declared.iter_mut().filter(|(wanted, _)| unknown.contains(&wanted.name))
            {
                *basis = Basis::Unknown;
            }
            values(&declared)
        })?;

        let data = object.data()?;
        let unreadable = || {
            Error::Unusable(format!(
                "the C compiler `{}` wrote an object file without the constants of {subject}; \
                 use one that keeps what is marked `used`, and writes ELF, Mach-O or COFF",
                self.program.display()
            ))
        };
        data.get(PREFIX).ok_or_else(unreadable)?;
        let read = |&(Wanted { name, is_text }, basis): &(&Wanted, Basis)| {
            let value = match data.get(format!("{PREFIX}{name}").as_str()) {
                _ if basis == Basis::Unknown => Value::Undefined,
                Some(bytes) if *is_text => text(bytes),
                bytes => Value::Int(
                    bytes.and_then(|bytes| ObjectFile::int(bytes)).ok_or_else(unreadable)?,
                ),
            };
            Ok((name.clone(), Constant { value, basis }))
        };
        declared.iter().map(read).collect()
    }

    /// `#ifdef` sees only macros, so this looks at the preprocessor's output instead.
    fn declared<'w>(
        &self,
        includes: &str,
        wanted: &'w [Wanted],
        subject: &str,
    ) -> Result<Vec<(&'w Wanted, Basis)>, Error> {
        let uses: String =
            wanted.iter().map(|wanted| format!("{PREFIX} {}\n", wanted.name)).collect();
        let text = self.preprocess(&format!("{includes}\n{uses}"), subject)?;
        let mut parts = text.split(PREFIX);
        let names: HashSet<_> = Tokens::new(parts.next().unwrap_or_default()).names().collect();

        let is_variable = |name: &str| !TYPE_WORDS.contains(&name) && !name.ends_with("_t");
        let classify = |(wanted, expansion): (&'w Wanted, &str)| {
            let name = wanted.name.as_str();
            let basis = match Tokens::new(expansion) {
                tokens if tokens.eq([Token::Word(name)]) && !names.contains(name) => return None,
                tokens if !tokens.names().any(is_variable) => Basis::Macro,
                // C cannot copy an array into a constant.
                _ if wanted.is_text => Basis::Unknown,
                _ => Basis::Variable,
            };
            Some((wanted, basis))
        };
        let declared: Vec<_> = wanted.iter().zip(&mut parts).filter_map(classify).collect();
        if text.matches(PREFIX).count() < wanted.len() {
            let program = self.program.display();
            return Err(Error::Unusable(format!(
                "the C compiler `{program}` did not preprocess {subject}"
            )));
        }
        Ok(declared)
    }

    /// The names that are integers, but only once the program runs, as an `extern` one is. The
    /// optimiser leaves a call behind for each.
    fn without_a_value(
        &self,
        includes: &str,
        declared: &[(&Wanted, Basis)],
    ) -> Result<BTreeSet<Identifier>, Error> {
        let variables = || {
            declared
                .iter()
                .filter(|(_, basis)| *basis == Basis::Variable)
                .map(|(wanted, _)| &wanted.name)
        };
        let test = |name| {
            format!(
                "void {PREFIX}{name}(void);\n__attribute__((used)) void {PREFIX}test_{name}(void) \
                 {{ if (!__builtin_constant_p(({name}) | 0)) {PREFIX}{name}(); }}\n"
            )
        };
        let tests = ObjectFile::with_c_linkage(&variables().map(test).collect::<String>());
        let object = self.with(["-O1"]).compile(&format!("{includes}\n{tests}"), "a probe")?;
        let called = object.undefined()?;
        Ok(variables()
            .filter(|name| called.contains(&format!("{PREFIX}{name}").as_str()))
            .cloned()
            .collect())
    }
}

fn definition(Wanted { name, is_text }: &Wanted) -> String {
    let symbol = format!("{PREFIX}{name}");
    let definition = if *is_text {
        format!("__attribute__((used)) const char {symbol}[] = {name};")
    } else {
        ObjectFile::define_int(&symbol, name.as_str())
    };
    // `#line` makes the compiler name the constant when something is wrong with its value.
    format!("#line 1 \"the value of {name}\"\n{definition}\n")
}

fn text(bytes: &[u8]) -> Value {
    Value::Text(
        CStr::from_bytes_until_nul(bytes).unwrap_or_default().to_string_lossy().into_owned(),
    )
}

#[test]
fn a_constant_is_told_from_a_variable() {
    let c = "#define PLAIN -3\n#define TEXT \"/a\"\nenum { MEMBER = 4 }; extern int elsewhere;";
    let names = ["PLAIN", "TEXT", "MEMBER", "elsewhere", "ABSENT"];
    let wanted = names
        .map(|name| Wanted { name: name.to_owned().try_into().unwrap(), is_text: name == "TEXT" });
    let constants = Compiler::from_env().unwrap().constants(c, &wanted, "it").unwrap();
    let found =
        wanted.map(|wanted| constants.get(&wanted.name).map(|it| (it.value.clone(), it.basis)));
    assert_eq!(
        found,
        [
            Some((Value::Int(-3), Basis::Macro)),
            Some((Value::Text("/a".into()), Basis::Macro)),
            Some((Value::Int(4), Basis::Variable)),
            Some((Value::Undefined, Basis::Unknown)),
            None
        ]
    );
}
