//! Finds the functions with which a library like libose makes a new context and a new VM.

use std::collections::BTreeSet;

use ose_c::{Compiler, ObjectFile};
use ose_ctosc::image::DEFAULT_FREE_SPACE;
use ose_layout::Layout;

const MAKING: [&str; 4] = ["new", "init", "make", "create"];
const POINTERS: [&str; 3] = ["char *", "unsigned char *", "void *"];
const SIZES: [&str; 3] = ["int32_t", "uint32_t", "size_t"];

/// The C for a fixture's `constructor`, where one was found.
#[derive(Default)]
pub(super) struct Constructors {
    pub context: Option<String>,
    pub vm: Option<String>,
}

/// A way to call a function that returns a bundle. `POINTER` and `SIZE` stand for types.
struct Signature {
    parameters: String,
    arguments: String,
}

impl Signature {
    fn new(parameters: &str, arguments: &str) -> Self {
        Self { parameters: parameters.into(), arguments: arguments.into() }
    }

    fn of_a_context() -> Vec<Self> {
        vec![
            Self::new("POINTER, SIZE", "(POINTER)image, image_size"),
            Self::new("SIZE, POINTER", "image_size, (POINTER)image"),
        ]
    }

    /// libose counts a context's overhead in the size of each register.
    fn of_a_vm(context: Option<&str>, registers: usize) -> Vec<Self> {
        let mut all = Self::of_a_context();
        all.push(Self::new(
            "POINTER, SIZE, SIZE",
            &format!("(POINTER)image, image_size, {DEFAULT_FREE_SPACE}"),
        ));
        if let Some(context) = context {
            let size = format!(", {DEFAULT_FREE_SPACE} + OSE_CONTEXT_MESSAGE_OVERHEAD");
            for sizes in [0, registers] {
                all.push(Self {
                    parameters: format!("ose_bundle{}", ", SIZE".repeat(sizes)),
                    arguments: format!("{context}{}", size.repeat(sizes)),
                });
            }
        }
        all
    }

    /// With each type that it may have.
    fn spelt_out(&self) -> impl Iterator<Item = Self> {
        POINTERS.into_iter().flat_map(move |pointer| {
            SIZES.map(|size| Self {
                parameters: self.parameters.replace("POINTER", pointer).replace("SIZE", size),
                arguments: self.arguments.replace("POINTER", pointer).replace("(char *)", ""),
            })
        })
    }
}

impl Constructors {
    /// `includes` declare `names`, which the library defines.
    pub fn find(
        compiler: &Compiler,
        includes: &str,
        names: &BTreeSet<&str>,
        layout: &Layout,
    ) -> Self {
        let has = |name: &str, words: &[&str]| {
            words.iter().any(|word| name.to_lowercase().contains(word))
        };
        let (of_vm, mut others): (Vec<_>, Vec<_>) = names
            .iter()
            .copied()
            .filter(|name| has(name, &MAKING))
            .partition(|name| has(name, &["vm"]));
        others.sort_by_key(|name| !has(name, &["bundle", "context"]));
        let first_call = |names: &[&str], signatures: &[Signature]| {
            names.iter().find_map(|name| call_of(compiler, includes, name, signatures))
        };
        let context = first_call(&others, &Signature::of_a_context());
        let vm =
            first_call(&of_vm, &Signature::of_a_vm(context.as_deref(), layout.registers().count()));
        Self { context, vm }
    }
}

/// If the compiler says that `name` has one of `signatures`.
fn call_of(
    compiler: &Compiler,
    includes: &str,
    name: &str,
    signatures: &[Signature],
) -> Option<String> {
    let all = Vec::from_iter(signatures.iter().flat_map(Signature::spelt_out));
    let test = |(index, signature): (usize, &Signature)| {
        format!(
            "__builtin_types_compatible_p(__typeof__({name}), ose_bundle({})) ? {index} : ",
            signature.parameters
        )
    };
    let tests = String::from_iter(all.iter().enumerate().map(test));
    let question = ObjectFile::define_int("ose_verify_signature", &format!("({tests}-1)"));
    let text = format!("#include <stddef.h>\n#include <stdint.h>\n{includes}{question}\n");
    let object = compiler.compile(&text, "").ok()?;
    let index = ObjectFile::int(object.data().ok()?.get("ose_verify_signature")?)?;
    Some(format!("{name}({})", all.get(usize::try_from(index).ok()?)?.arguments))
}
