//! What a library's functions take and return, as a caller would write it.

/// A function that has code.
#[derive(Clone, Debug)]
pub struct Signature {
    /// With the namespaces and classes around it.
    pub name: String,
    /// The same without those.
    pub own_name: String,
    pub symbol: String,
    pub kind: FunctionKind,
    /// That of a constructor is its class.
    pub result: SourceType,
    /// A method's object comes first, as a reference.
    pub parameters: Vec<Parameter>,
    pub is_variadic: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Free,
    /// A static member of a class.
    Static,
    Method,
    Constructor,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    /// It may be empty.
    pub name: String,
    pub of_type: SourceType,
}

/// A type with all that its source says, and a value's bytes do not.
#[derive(Clone, Debug)]
pub struct SourceType {
    /// As a cast has it, with no `const` of its own.
    pub spelling: String,
    /// Each of its aliases, and then its own name if it has one.
    pub names: Vec<String>,
    pub is_const: bool,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub enum Form {
    Void,
    Bool,
    /// A `char` of any sign.
    Byte,
    Integer {
        len: usize,
    },
    Float,
    /// With the values of its members.
    Enum(Vec<i64>),
    Pointer(Box<SourceType>),
    Reference(Box<SourceType>),
    Function,
    /// A string, a vector or a view of C++, whose elements are bytes.
    Bytes,
    /// A struct, a class or a union.
    Object {
        /// The headers define it, so that a caller can have one of its own.
        is_visible: bool,
        /// Its members, if all of them are numbers. A union has only the first.
        numbers: Vec<SourceType>,
        /// Those of its members that point to a function, by their names.
        handlers: Vec<String>,
    },
    Other,
}

impl SourceType {
    /// What a pointer or a reference leads to.
    pub fn target(&self) -> Option<&Self> {
        match &self.form {
            Form::Pointer(target) | Form::Reference(target) => Some(target),
            _ => None,
        }
    }

    pub fn is_a_number(&self) -> bool {
        use Form::*;
        matches!(self.form, Bool | Byte | Integer { .. } | Float | Enum(_))
    }

    /// The name that is left when every alias is gone.
    pub fn own_name(&self) -> &str {
        self.names.last().map_or("", String::as_str)
    }

    /// The declaration of a variable of this type.
    pub fn declaring(&self, name: &str) -> String {
        match self.spelling.split_once("(*)") {
            Some((result, parameters)) => format!("{result}(*{name}){parameters}"),
            None if self.spelling.ends_with(['*', '&']) => format!("{}{name}", self.spelling),
            None => format!("{} {name}", self.spelling).trim_end().into(),
        }
    }
}

impl Signature {
    /// Those that stand between its parentheses.
    pub fn listed_parameters(&self) -> &[Parameter] {
        &self.parameters[usize::from(self.kind == FunctionKind::Method)..]
    }

    /// Its name with the types that tell it from an overload.
    pub fn with_types(&self) -> String {
        self.with_parameters(|parameter| parameter.of_type.spelling.clone())
    }

    fn with_parameters(&self, spell: impl Fn(&Parameter) -> String) -> String {
        let listed = self.listed_parameters().iter().map(spell);
        let list = Vec::from_iter(listed.chain(self.is_variadic.then(|| "...".into())));
        let is_const = self.kind == FunctionKind::Method
            && self.parameters[0].of_type.target().is_some_and(|object| object.is_const);
        format!("{}({}){}", self.name, list.join(", "), if is_const { " const" } else { "" })
    }
}

/// As a header has it.
impl std::fmt::Display for Signature {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let call = self.with_parameters(|it| it.of_type.declaring(&it.name));
        match self.kind {
            FunctionKind::Constructor => f.write_str(&call),
            _ => f.write_str(&self.result.declaring(&call)),
        }
    }
}
