//! An array of bytes in a C file. The compiler reads it, since real ones are full of macros.

use crate::{Compiler, Error, Identifier, ObjectFile};

const SIZE_SYMBOL: &str = "ose_verify_size_of_";

/// An array of `char`, signed or not, outside any function.
#[derive(Debug)]
pub struct ByteArray {
    /// Its name in C.
    pub name: Identifier,
    /// Its size, which may be far more than the C spells out.
    pub len: usize,
    /// `None` if it is all zeros, which take no room in an object file.
    stored: Option<Vec<u8>>,
}

impl ByteArray {
    pub fn into_bytes(self) -> Vec<u8> {
        self.stored.unwrap_or_else(|| vec![0; self.len])
    }
}

impl Compiler {
    /// The arrays of bytes that `source` defines.
    pub fn byte_arrays(&self, source: &str) -> Result<Vec<ByteArray>, Error> {
        // The compiler must keep an array that nothing uses.
        let compiler = self.with(["-Dstatic=__attribute__((used)) static"]);
        let object = compiler.compile(source, "it")?;
        let names =
            object.data()?.into_keys().flat_map(|name| Identifier::try_from(name.to_owned()));
        let names: Vec<_> = names.collect();

        // An object file does not say which of its symbols are arrays of bytes, so the compiler is asked.
        let size =
            |name| ObjectFile::define_int(&format!("{SIZE_SYMBOL}{name}"), &byte_array_size(name));
        let sizes: String = names.iter().map(size).collect();
        let object = compiler.compile(&format!("{source}\n{sizes}\n"), "it")?;
        let data = object.data()?;

        let array = |name: Identifier| {
            let len = ObjectFile::int(data.get(&*format!("{SIZE_SYMBOL}{name}"))?)?;
            let len = usize::try_from(len).ok().filter(|&len| len > 0)?;
            let stored = data.get(name.as_str()).and_then(|bytes| bytes.get(..len));
            Some(ByteArray { name, len, stored: stored.map(Vec::from) })
        };
        Ok(names.into_iter().filter_map(array).collect())
    }
}

/// C for the size of `name` if it is an array of bytes, and otherwise 0.
fn byte_array_size(name: &Identifier) -> String {
    let is_array_of =
        |element| format!("__builtin_types_compatible_p(__typeof__({name}), {element}[])");
    let is_bytes = ["char", "signed char", "unsigned char"].map(is_array_of).join(" || ");
    format!("({is_bytes}) * sizeof {name}")
}

#[test]
fn only_arrays_of_bytes_are_read() {
    let source = "#define TWO 1 + 1\nstatic const char a[4] = {TWO, 'x'}; unsigned char z[3]; int n[2] = {1}; char *p = \"p\";";
    let arrays = Compiler::from_env().unwrap().byte_arrays(source).unwrap();
    let read = arrays.into_iter().map(|array| (array.name.to_string(), array.into_bytes()));
    assert_eq!(
        Vec::from_iter(read),
        [("a".into(), b"\x02x\0\0".to_vec()), ("z".into(), vec![0; 3])]
    );
}
