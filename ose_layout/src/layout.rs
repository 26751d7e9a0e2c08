use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use ose_c::{Basis, Identifier};
use serde::Deserialize;

use crate::declaration::{Declaration, Field, Register, Role};
use crate::limits::MAX_FILE_LEN;
use crate::{Error, soundness};

const FORMAT_VERSION: u32 = 1;
const WORD: usize = 4;
const EMPTY_BUNDLE: usize = 16;

static BUILTINS: LazyLock<[Layout; 3]> = LazyLock::new(|| {
    [
        include_str!("../layouts/libose-2021.toml"),
        include_str!("../layouts/libose-2022.toml"),
        include_str!("../layouts/libose-2023.toml"),
    ]
    .map(|source| source.parse().expect("the built-in layouts are tested"))
});

/// Where everything lies in an image: the fields of a context and the registers of a VM.
///
/// Cloning is cheap. The text of a layout file parses with [`str::parse`].
#[derive(Clone)]
pub struct Layout {
    declaration: Arc<Declaration>,
    source: Arc<str>,
    /// The constants that are not plain macros, if headers have been read.
    bases: Option<Arc<BTreeMap<Identifier, Basis>>>,
}

impl Layout {
    /// The built-in layout `libose-2021`, `libose-2022` or `libose-2023`.
    ///
    /// # Errors
    ///
    /// There is none of that name.
    pub fn builtin(name: &str) -> Result<Self, Error> {
        BUILTINS.iter().find(|layout| layout.name().eq_ignore_ascii_case(name)).cloned().ok_or_else(
            || {
                let names: Vec<_> = BUILTINS.iter().map(Self::name).collect();
                Error::new(format!(
                    "no built-in layout is named {name:?}; there are {}",
                    names.join(", ")
                ))
            },
        )
    }

    /// Reads a layout file.
    ///
    /// # Errors
    ///
    /// The file cannot be read, or does not declare a usable layout.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let in_file = |cause: &dyn fmt::Display| {
            Error::new(format!("cannot read the layout {}: {cause}", path.display()))
        };
        let mut source = String::new();
        let len = File::open(path)
            .and_then(|file| file.take(MAX_FILE_LEN + 1).read_to_string(&mut source))
            .map_err(|error| in_file(&error))?;
        if len as u64 > MAX_FILE_LEN {
            return Err(in_file(&format_args!("it passes the limit of {MAX_FILE_LEN} bytes")));
        }
        source.parse().map_err(|error| in_file(&error))
    }

    /// The name that the layout's file gives it.
    pub fn name(&self) -> &str {
        &self.declaration.name
    }

    /// The type tags of a context, with their comma.
    pub fn type_tags(&self) -> String {
        let letters = self.fields().iter().filter_map(|field| Some(field.tag?.letter()));
        std::iter::once(',').chain(letters).collect()
    }

    /// The distance from a context's size word to the `#` of its bundle.
    pub fn bundle_offset(&self) -> usize {
        let letters = self.fields().iter().filter(|field| field.tag.is_some()).count();
        // With the comma and the NUL.
        let tags = (letters + 2).next_multiple_of(WORD);
        let (size_word, address) = (WORD, WORD);
        size_word + address + tags + self.span_to_bundle(0)
    }

    /// The names of a VM's registers, in order.
    pub fn registers(&self) -> impl Iterator<Item = &str> {
        self.declaration.registers().map(|register| register.name.as_str())
    }

    /// From the first word of field `index` to the `#` of the bundle.
    fn span_to_bundle(&self, index: usize) -> usize {
        let fields = self.fields().iter().skip(index);
        fields.filter(|field| field.role != Role::FreeSpace).map(|field| WORD + field.size).sum()
    }
}

impl Layout {
    /// The built-in layouts, the oldest first.
    pub fn builtins() -> &'static [Self] {
        &*BUILTINS
    }

    /// What its file says, with any sizes that headers gave.
    pub fn declaration(&self) -> &Declaration {
        &self.declaration
    }

    /// The fields of a context, in order.
    pub fn fields(&self) -> &[Field] {
        &self.declaration.context.fields
    }

    /// The layout file, before any header changed a size.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// Whether headers were read and agree with every claim.
    pub fn is_from_headers(&self) -> bool {
        self.bases.is_some()
    }

    /// The length of a context that holds an empty bundle and has no free space.
    pub fn overhead(&self) -> usize {
        self.bundle_offset() + EMPTY_BUNDLE + WORD
    }

    /// Where field `index` starts, counted from the `#` of the bundle as libose counts it.
    pub fn field_offset(&self, index: usize) -> i64 {
        -(self.span_to_bundle(index) as i64)
    }

    /// This layout with just the registers for which `present` holds.
    pub fn with_registers(&self, present: impl Fn(&Register) -> bool) -> Self {
        let mut layout = self.clone();
        for register in &mut Arc::make_mut(&mut layout.declaration).vm.registers {
            register.present = present(register);
        }
        layout
    }

    /// The layout with this declaration, which another process has taken from one.
    pub fn from_declaration(declaration: Declaration) -> Self {
        Self { declaration: Arc::new(declaration), source: "".into(), bases: None }
    }

    pub(crate) fn as_headers_state_it(
        &self,
        declaration: Declaration,
        bases: BTreeMap<Identifier, Basis>,
    ) -> Self {
        Self {
            source: self.source.clone(),
            bases: Some(bases.into()),
            ..Self::from_declaration(declaration)
        }
    }

    pub(crate) fn basis_of(&self, name: &Identifier) -> Basis {
        self.bases.as_ref().and_then(|bases| bases.get(name).copied()).unwrap_or(Basis::Macro)
    }
}

impl FromStr for Layout {
    type Err = Error;

    fn from_str(source: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct VersionOnly {
            version: u32,
        }
        let syntax = |error: toml::de::Error| Error::new(error.to_string().trim_end());

        // A later format may have keys that this one would reject with a misleading error.
        let VersionOnly { version } = toml::from_str(source).map_err(syntax)?;
        if version != FORMAT_VERSION {
            return Err(Error::new(format!(
                "it has version {version}, and this ose-verify reads version {FORMAT_VERSION}"
            )));
        }
        let declaration = toml::from_str(source).map_err(syntax)?;
        soundness::check(&declaration)?;
        Ok(Self { source: source.into(), ..Self::from_declaration(declaration) })
    }
}

impl fmt::Debug for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Layout")
            .field("name", &self.name())
            .field("type_tags", &self.type_tags())
            .field("bundle_offset", &self.bundle_offset())
            .finish_non_exhaustive()
    }
}
