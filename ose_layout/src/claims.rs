//! What a layout implies about each header macro.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Layout;
use crate::declaration::{Address, Identifier};

/// The macros that a set of headers defines, among those that were asked for.
pub type Constants = BTreeMap<Identifier, Value>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Value {
    Int(i64),
    Text(String),
    Undefined,
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(int) => int.fmt(f),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Undefined => f.write_str("undefined"),
        }
    }
}

/// The smallest kind of image that a macro bears on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Context,
    Vm,
}

/// The value that a macro must have for the layout to be right.
#[derive(Clone, Debug)]
pub struct Claim {
    pub name: Identifier,
    pub value: Value,
    pub meaning: String,
    pub scope: Scope,
    pub is_text: bool,
}

struct Claims {
    list: Vec<Claim>,
    scope: Scope,
}

impl Claims {
    fn add(&mut self, name: Option<&Identifier>, value: Value, meaning: &str, is_text: bool) {
        let Some(name) = name.cloned() else { return };
        self.list.push(Claim { name, value, meaning: meaning.into(), scope: self.scope, is_text });
    }

    fn int(&mut self, name: Option<&Identifier>, value: i64, meaning: &str) {
        self.add(name, Value::Int(value), meaning, false);
    }

    fn size(&mut self, name: Option<&Identifier>, size: Option<usize>, meaning: &str) {
        self.add(
            name,
            size.map_or(Value::Undefined, |size| Value::Int(size as i64)),
            meaning,
            false,
        );
    }

    fn address(&mut self, name: Option<&Identifier>, address: Option<&Address>, meaning: &str) {
        let value = address.map_or(Value::Undefined, |address| Value::Text(address.to_string()));
        self.add(name, value, meaning, true);
    }
}

impl Layout {
    /// Sizes come before the offsets that follow from them, so a cause is reported first.
    #[doc(hidden)]
    pub fn claims(&self) -> Vec<Claim> {
        let context = &self.declaration().context;
        let mut claims = Claims { list: Vec::new(), scope: Scope::Context };
        for field in &context.fields {
            claims.size(
                field.size_macro.as_ref(),
                Some(field.size),
                &format!("{} length", field.name),
            );
        }
        claims.size(
            context.status_size_macro.as_ref(),
            Some(context.status_size),
            "free space of /sx",
        );
        claims.size(
            context.bundle_offset_macro.as_ref(),
            Some(self.bundle_offset()),
            "bundle offset",
        );
        claims.size(context.overhead_macro.as_ref(), Some(self.overhead()), "context overhead");
        for (index, field) in context.fields.iter().enumerate() {
            let meaning = format!("offset of the {} field", field.name);
            claims.int(field.offset_macro.as_ref(), self.field_offset(index), &meaning);
        }
        for (name, value) in &context.constants {
            claims.int(Some(name), (*value).into(), "assumed constant");
        }

        claims.scope = Scope::Vm;
        let vm = &self.declaration().vm;
        claims.address(
            vm.table.address_macro.as_ref(),
            Some(&vm.table.address),
            "address of the register table",
        );
        claims.size(
            vm.table.slots_macro.as_ref(),
            Some(vm.table.slots),
            "slots in the register table",
        );
        for register in &vm.registers {
            let address = register.present.then_some(&register.address);
            claims.address(
                register.address_macro.as_ref(),
                address,
                &format!("address of {}", register.name),
            );
            claims.size(
                register.size_macro.as_ref(),
                register.size,
                &format!("fixed size of {}", register.name),
            );
        }
        claims.list
    }
}
