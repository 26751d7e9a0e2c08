//! What a layout implies about each header macro.

use ose_c::{Basis, Identifier, Value};

use crate::Layout;
use crate::declaration::{Address, Register};

/// The smallest kind of image that a macro bears on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// Every image.
    Context,
    /// Only a VM.
    Vm,
}

/// The value that a macro must have for the layout to be right.
#[derive(Clone, Debug)]
pub struct Claim {
    /// The macro, or the variable.
    pub name: Identifier,
    /// What the layout implies.
    pub value: Value,
    /// What it is, in words.
    pub meaning: String,
    /// Which images depend on it.
    pub scope: Scope,
    /// It is a string, and not an integer.
    pub is_text: bool,
    /// How the headers stated it, if the layout is from headers.
    pub basis: Basis,
}

struct Claims<'l> {
    layout: &'l Layout,
    list: Vec<Claim>,
    scope: Scope,
}

impl Claims<'_> {
    fn add(&mut self, name: Option<&Identifier>, value: Value, meaning: &str, is_text: bool) {
        let Some(name) = name.cloned() else { return };
        let basis = self.layout.basis_of(&name);
        self.list.push(Claim {
            name,
            value,
            meaning: meaning.into(),
            scope: self.scope,
            is_text,
            basis,
        });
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
    pub fn claims(&self) -> Vec<Claim> {
        let context = &self.declaration().context;
        let mut claims = Claims { layout: self, list: Vec::new(), scope: Scope::Context };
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
            if let Some(flag) =
                register.size_flag().filter(|flag| self.basis_of(flag) == Basis::Variable)
            {
                claims.size(
                    Some(&flag),
                    register.size,
                    &format!("flag for the size of {}", register.name),
                );
            }
        }
        claims.list
    }
}

impl Register {
    /// The flag from which libose takes the register's size: `OSE_CONF_VM_STACK_SIZE` for
    /// `OSEVM_STACK_SIZE`. It is a macro even where the size is an `extern` variable.
    pub(crate) fn size_flag(&self) -> Option<Identifier> {
        let rest = self.size_macro.as_ref()?.as_str().strip_prefix("OSEVM_")?;
        format!("OSE_CONF_VM_{rest}").try_into().ok()
    }
}
