//! The layout file format, as types.

#![expect(missing_docs, reason = "the manual's page on layouts describes each key")]

use std::collections::BTreeMap;
use std::fmt;

use ose_c::Identifier;
use serde::{Deserialize, Serialize};

use crate::Error;

/// The contents of a layout file.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Declaration {
    pub version: u32,
    pub name: String,
    pub context: Context,
    pub vm: Vm,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Context {
    pub header: String,
    pub bundle_offset_macro: Option<Identifier>,
    pub overhead_macro: Option<Identifier>,
    /// The free space of `/sx`.
    pub status_size: usize,
    pub status_size_macro: Option<Identifier>,
    /// Macros that place nothing, but whose values the layout assumes.
    #[serde(default)]
    pub constants: BTreeMap<Identifier, i32>,
    #[serde(rename = "field")]
    pub fields: Vec<Field>,
}

/// One argument of a context message.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Field {
    pub name: String,
    pub tag: Option<Tag>,
    pub role: Role,
    /// An int's value in a new image.
    #[serde(default)]
    pub value: i32,
    /// A blob's length.
    #[serde(default)]
    pub size: usize,
    pub size_macro: Option<Identifier>,
    pub offset_macro: Option<Identifier>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Tag {
    #[serde(rename = "i")]
    Int,
    #[serde(rename = "b")]
    Blob,
}

impl Tag {
    pub fn letter(self) -> char {
        match self {
            Self::Int => 'i',
            Self::Blob => 'b',
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// Always holds its initial value.
    Constant,
    /// The library's to use.
    Scratch,
    /// A scratch blob whose length has a rule of its own.
    Cache,
    Status,
    ParentOffset,
    TotalSize,
    Bundle,
    FreeSpace,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Vm {
    pub header: String,
    pub table: Table,
    /// Every register that the headers could declare, present or not.
    #[serde(rename = "register")]
    pub registers: Vec<Register>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Table {
    pub address: Address,
    pub address_macro: Option<Identifier>,
    pub slots: usize,
    pub slots_macro: Option<Identifier>,
    /// The initial values of the slots before the registers' offsets.
    pub leading: Vec<i32>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Register {
    pub name: Identifier,
    pub address: Address,
    pub address_macro: Option<Identifier>,
    /// The free space when new, if the library is built for one size.
    pub size: Option<usize>,
    pub size_macro: Option<Identifier>,
    #[serde(default = "present")]
    pub present: bool,
}

fn present() -> bool {
    true
}

impl Declaration {
    /// The registers that a VM has, in order.
    pub fn registers(&self) -> impl Iterator<Item = &Register> {
        self.vm.registers.iter().filter(|register| register.present)
    }
}

/// A context's address: three visible characters, so that it fills one word.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "String")]
pub struct Address(String);

impl Address {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Address {
    type Error = Error;

    fn try_from(address: String) -> Result<Self, Error> {
        if address.len() == 3 && address.bytes().all(|byte| byte.is_ascii_graphic()) {
            Ok(Self(address))
        } else {
            Err(Error::new(format!(
                "{address:?} is not a context's address: use three visible characters"
            )))
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
