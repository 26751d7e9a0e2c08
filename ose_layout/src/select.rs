//! From header constants to the one layout that agrees with all of them.

use std::collections::BTreeMap;

use ose_c::{Basis, Constant, Constants, Identifier, Value};

use crate::declaration::{Address, Declaration};
use crate::mismatch::{Disagreement, Mismatch};
use crate::{Error, Layout, soundness};

/// The candidate that agrees with `constants` once it has taken their sizes and registers.
pub(crate) fn select(candidates: &[Layout], constants: &Constants) -> Result<Layout, Error> {
    let mut nearest: Option<Mismatch> = None;
    for candidate in candidates {
        let declaration = adopt(candidate.declaration().clone(), constants)?;
        let layout = candidate.as_headers_state_it(declaration, bases(candidate, constants));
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

fn is_unknown(name: Option<&Identifier>, constants: &Constants) -> bool {
    name.and_then(|name| constants.get(name))
        .is_some_and(|constant| constant.basis == Basis::Unknown)
}

/// How each constant was stated. A size's flag counts only where it stands in for the size.
fn bases(layout: &Layout, constants: &Constants) -> BTreeMap<Identifier, Basis> {
    let mut bases: BTreeMap<_, _> =
        constants.iter().map(|(name, constant)| (name.clone(), constant.basis)).collect();
    for register in &layout.declaration().vm.registers {
        let Some(flag) = register
            .size_flag()
            .filter(|flag| bases.remove(flag).is_some_and(|basis| basis != Basis::Unknown))
        else {
            continue;
        };
        if is_unknown(register.size_macro.as_ref(), constants) {
            bases.insert(flag, Basis::Variable);
        }
    }
    bases
}

fn disagreements(layout: &Layout, rivals: &[Layout], constants: &Constants) -> Vec<Disagreement> {
    let own = layout.claims();
    let mut claims: Vec<_> =
        own.iter().filter(|claim| claim.basis != Basis::Unknown).cloned().collect();
    // A macro for a field that only a rival has rules this layout out.
    for mut claim in rivals.iter().flat_map(Layout::claims) {
        if own.iter().chain(&claims).all(|known| known.name != claim.name) {
            claim.value = Value::Undefined;
            claims.push(claim);
        }
    }
    claims
        .into_iter()
        .map(|claim| Disagreement {
            found: match constants.get(&claim.name) {
                Some(Constant { basis: Basis::Unknown, .. }) => Value::Text("a variable".into()),
                constant => constant.map_or(Value::Undefined, |constant| constant.value.clone()),
            },
            name: claim.name,
            meaning: claim.meaning,
            expected: claim.value,
        })
        .filter(|disagreement| disagreement.expected != disagreement.found)
        .collect()
}

/// Takes from the headers what they are free to choose: sizes, addresses and which registers exist.
fn adopt(mut declaration: Declaration, constants: &Constants) -> Result<Declaration, Error> {
    let count = |name: &Option<Identifier>| match name
        .as_ref()
        .and_then(|name| constants.get_key_value(name))
    {
        Some((name, &Constant { value: Value::Int(int), .. })) => usize::try_from(int)
            .map(Some)
            .map_err(|_| Error::new(format!("{name} is {int}; it cannot be negative"))),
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
        Some((name, Constant { value: Value::Text(text), .. })) => Address::try_from(text.clone())
            .map(Some)
            .map_err(|cause| Error::new(format!("{name}: {cause}"))),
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
        if is_unknown(register.size_macro.as_ref(), constants) {
            register.size = size(&register.size_flag())?.or(register.size);
        } else if register.size_macro.is_some() {
            register.size = size(&register.size_macro)?;
        }
        match address(&register.address_macro)? {
            Some(address) => (register.address, register.present) = (address, true),
            None if is_unknown(register.address_macro.as_ref(), constants) => {
                register.present = true
            }
            None => register.present &= register.address_macro.is_none(),
        }
    }
    Ok(declaration)
}
