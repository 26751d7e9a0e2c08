//! From header constants to the one layout that agrees with all of them.

use std::fmt;

use crate::claims::{Constants, Value};
use crate::declaration::{Address, Declaration, Identifier};
use crate::{Error, Layout, soundness};

/// Headers that agree with none of the layouts tried.
#[derive(Clone, Debug)]
pub struct Mismatch {
    /// The layout with the fewest disagreements.
    pub nearest: Layout,
    pub disagreements: Vec<Disagreement>,
}

#[derive(Clone, Debug)]
pub struct Disagreement {
    pub name: Identifier,
    pub meaning: String,
    pub expected: Value,
    pub found: Value,
}

impl Disagreement {
    pub fn describe(&self, layout: &Layout) -> String {
        let Self { name, meaning, expected, found } = self;
        match expected {
            Value::Undefined => {
                format!("{name} ({meaning}) is {found}; {} has no such thing", layout.name())
            }
            _ => format!("{name} ({meaning}) is {found}; {} implies {expected}", layout.name()),
        }
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for disagreement in &self.disagreements {
            writeln!(f, "error[header-mismatch]: {}", disagreement.describe(&self.nearest))?;
        }
        f.write_str(
            "help: describe these headers in a layout file and pass it to `Headers::select`",
        )
    }
}

/// The candidate that agrees with `constants` once it has taken their sizes and registers.
pub fn select(candidates: &[Layout], constants: &Constants) -> Result<Layout, Error> {
    let mut nearest: Option<Mismatch> = None;
    for candidate in candidates {
        let declaration = adopt(candidate.declaration().clone(), constants).map_err(Error::new)?;
        let layout = candidate.as_headers_state_it(declaration);
        let disagreements = disagreements(&layout, candidates, constants);
        if disagreements.is_empty() {
            soundness::check(layout.declaration()).map_err(|cause| {
                Error::new(format!("the headers describe no usable image: {cause}"))
            })?;
            return Ok(layout);
        }
        if nearest.as_ref().is_none_or(|best| disagreements.len() <= best.disagreements.len()) {
            nearest = Some(Mismatch { nearest: candidate.clone(), disagreements });
        }
    }
    Err(nearest.map_or_else(|| Error::new("there is no layout to choose from"), Error::from))
}

fn disagreements(layout: &Layout, rivals: &[Layout], constants: &Constants) -> Vec<Disagreement> {
    let mut claims = layout.claims();
    // A macro for a field that only a rival has rules this layout out.
    for mut claim in rivals.iter().flat_map(Layout::claims) {
        if claims.iter().all(|own| own.name != claim.name) {
            claim.value = Value::Undefined;
            claims.push(claim);
        }
    }
    claims
        .into_iter()
        .map(|claim| Disagreement {
            found: constants.get(&claim.name).cloned().unwrap_or(Value::Undefined),
            name: claim.name,
            meaning: claim.meaning,
            expected: claim.value,
        })
        .filter(|disagreement| disagreement.expected != disagreement.found)
        .collect()
}

/// Takes from the headers what they are free to choose: sizes, addresses and which registers exist.
fn adopt(mut declaration: Declaration, constants: &Constants) -> Result<Declaration, String> {
    let count = |name: &Option<Identifier>| match name
        .as_ref()
        .and_then(|name| constants.get_key_value(name))
    {
        Some((name, &Value::Int(int))) => usize::try_from(int)
            .map(Some)
            .map_err(|_| format!("{name} is {int}; it cannot be negative")),
        _ => Ok(None),
    };
    let size = |name: &Option<Identifier>| match (name, count(name)?) {
        (Some(name), Some(size)) => soundness::check_size(name.as_str(), size).map(|()| Some(size)),
        _ => Ok(None),
    };
    let address = |name: &Option<Identifier>| match name
        .as_ref()
        .and_then(|name| constants.get_key_value(name))
    {
        Some((name, Value::Text(text))) => {
            Address::try_from(text.clone()).map(Some).map_err(|cause| format!("{name}: {cause}"))
        }
        _ => Ok(None),
    };

    let Declaration { context, vm, .. } = &mut declaration;
    context.status_size = size(&context.status_size_macro)?.unwrap_or(context.status_size);
    for field in &mut context.fields {
        field.size = size(&field.size_macro)?.unwrap_or(field.size);
    }
    vm.table.slots = count(&vm.table.slots_macro)?.unwrap_or(vm.table.slots);
    if let Some(address) = address(&vm.table.address_macro)? {
        vm.table.address = address;
    }
    for register in &mut vm.registers {
        if register.size_macro.is_some() {
            register.size = size(&register.size_macro)?;
        }
        match address(&register.address_macro)? {
            Some(address) => (register.address, register.present) = (address, true),
            None => register.present &= register.address_macro.is_none(),
        }
    }
    Ok(declaration)
}
