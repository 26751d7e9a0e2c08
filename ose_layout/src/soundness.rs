//! What a declaration must satisfy before anything is built from it or checked against it.

use crate::Error;
use crate::declaration::{Declaration, Field, Role, Tag};
use crate::limits::{MAX_ENTRIES, MAX_SIZE, MAX_SLOTS};

/// Names that tests and literals use for what is not a register.
const RESERVED_NAMES: [&str; 9] =
    ["status", "context", "cache", "bundle", "bare", "null", "fixture", "file", "main"];

macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(Error::new(format!($($message)+)));
        }
    };
}

pub(crate) fn check(declaration: &Declaration) -> Result<(), Error> {
    let Declaration { name, context, vm, .. } = declaration;
    require!(is_plain(name), "the name {name:?} must be letters, digits, spaces and ._-/");
    for header in [&context.header, &vm.header] {
        require!(is_plain(header), "the header {header:?} must be letters, digits and ._-/");
    }
    check_size("status-size", context.status_size)?;
    check_fields(&context.fields)?;
    check_vm(declaration)
}

fn is_plain(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || " ._-/".contains(c))
}

pub(crate) fn check_size(what: &str, size: usize) -> Result<(), Error> {
    require!(
        size.is_multiple_of(4) && size <= MAX_SIZE,
        "{what} is {size}; a size is a multiple of 4, up to {MAX_SIZE}"
    );
    Ok(())
}

fn check_fields(fields: &[Field]) -> Result<(), Error> {
    require!(fields.len() <= MAX_ENTRIES, "a context has at most {MAX_ENTRIES} fields");
    require!(
        matches!(fields, [.., bundle, free] if bundle.role == Role::Bundle && free.role == Role::FreeSpace),
        "the last two fields must have the roles \"bundle\" and \"free-space\""
    );
    for (index, field) in fields.iter().enumerate() {
        check_field(field)?;
        let repeats = fields[..index].iter().any(|earlier| earlier.role == field.role);
        require!(
            !repeats || matches!(field.role, Role::Constant | Role::Scratch),
            "field {:?} has the role of an earlier field; only \"constant\" and \"scratch\" repeat",
            field.name
        );
    }
    let total = fields.iter().fold(0usize, |total, field| total.saturating_add(field.size));
    check_size("the sum of the fields' sizes", total)
}

fn check_field(field: &Field) -> Result<(), Error> {
    let Field { name, tag, role, .. } = field;
    require!(is_plain(name), "the field name {name:?} must be letters, digits, spaces and ._-/");
    let (fits, wanted) = match role {
        Role::Constant | Role::Scratch => (tag.is_some(), "\"i\" or \"b\""),
        Role::Status | Role::ParentOffset | Role::TotalSize => (*tag == Some(Tag::Int), "\"i\""),
        Role::Cache | Role::Bundle => (*tag == Some(Tag::Blob), "\"b\""),
        Role::FreeSpace => (*tag != Some(Tag::Int), "\"b\", or none"),
    };
    require!(fits, "field {name:?} needs the tag {wanted}");

    let declared = matches!(role, Role::Constant | Role::Scratch | Role::Cache | Role::Status);
    require!(
        field.value == 0 || (declared && *tag == Some(Tag::Int)),
        "field {name:?} cannot have a value: only an int that is not computed can"
    );
    require!(
        (field.size == 0 && field.size_macro.is_none()) || (declared && *tag == Some(Tag::Blob)),
        "field {name:?} cannot have a size: only a blob before the bundle can"
    );
    require!(
        *role != Role::FreeSpace || field.offset_macro.is_none(),
        "field {name:?} cannot have an offset-macro: the free space moves"
    );
    check_size(&format!("the size of field {name:?}"), field.size)
}

fn check_vm(declaration: &Declaration) -> Result<(), Error> {
    let table = &declaration.vm.table;
    require!(
        declaration.vm.registers.len() <= MAX_ENTRIES,
        "a VM has at most {MAX_ENTRIES} registers"
    );
    let needed = table.leading.len() + declaration.registers().count();
    require!(
        (needed..=MAX_SLOTS).contains(&table.slots),
        "the register table has {} slots; it needs from {needed} to {MAX_SLOTS}",
        table.slots
    );
    let mut names = Vec::from(RESERVED_NAMES.map(str::to_owned));
    let mut addresses = vec!["/sx", "/cx", table.address.as_str()];
    for register in declaration.registers() {
        let (name, address) = (register.name.as_str(), register.address.as_str());
        // Rust literals name their constants in upper case.
        require!(!names.contains(&name.to_lowercase()), "the register name {name:?} is taken");
        require!(!addresses.contains(&address), "the address {address:?} of {name} is taken");
        names.push(name.to_lowercase());
        addresses.push(address);
        check_size(&format!("the size of {name}"), register.size.unwrap_or(0))?;
    }
    Ok(())
}
