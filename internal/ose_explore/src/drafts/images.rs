//! The argument for an `ose_bundle`, and the clauses that give its context or VM.

use ose_ctosc::generate::Domain;
use ose_ctosc::names::Kind;
use ose_engine::Place;
use ose_engine::screening::Placement;
use ose_layout::Layout;

use super::arguments::MOST_ROOM;
use super::callable::Callable;
use super::roles::Role;
use super::words::Words;
use super::writer::Writer;

impl Writer<'_> {
    /// Two bundles are two registers of a VM, to which only the library knows the way.
    pub(super) fn image(&mut self, function: &Callable, index: usize) -> String {
        let parameter = &function.signature.parameters[index];
        let images = Vec::from_iter(
            (0..function.roles.len()).filter(|&it| function.roles[it] == Role::Image),
        );
        let Some(layout) = self.library.layout else { return self.left_open(parameter) };
        let is_a_vm =
            self.variety.is_on_a_vm || images.len() > 1 || Words::of(&parameter.name).has("*vm");
        let placement = if is_a_vm { Placement::vm(layout) } else { Placement::Context };
        if !self.terms.has_an_image {
            self.given_image(placement, layout);
        }
        if images.len() == 1 {
            return "bundle".into();
        }
        let nth = images.iter().position(|&it| it == index).unwrap_or(0);
        let place = given_places(placement, layout).nth(nth);
        let register = layout
            .declaration()
            .registers()
            .find(|it| place.as_ref().is_some_and(|place| place.to_string() == it.name.as_str()));
        match (register, self.library.entrance) {
            (Some(register), Some(entrance)) => {
                self.earlier.push(entrance.name_in_code());
                format!("{}(bundle, {:?})", entrance.signature.name, register.address.as_str())
            }
            _ => self.left_open(parameter),
        }
    }

    fn given_image(&mut self, placement: Placement, layout: &Layout) {
        self.terms.has_an_image = true;
        for place in given_places(placement, layout) {
            let contents = self.sheet.any("contents", Domain::Of(Kind::Bundle));
            if placement == Placement::Context {
                let room = self.sheet.any_room(MOST_ROOM);
                self.sheet.clauses.push(format!("space len({contents}) - 16 + 4 * {room}"));
                self.sheet.clauses.push(format!("given {contents}"));
            } else {
                self.sheet.clauses.push(format!("given {place} = {contents}"));
            }
        }
        let own = placement.may_change(layout).into_iter();
        self.sheet.clauses.extend(own.map(|place| format!("may change {place}")));
    }
}

/// The stack, and in a VM the register after it.
fn given_places(placement: Placement, layout: &Layout) -> impl Iterator<Item = Place> + use<> {
    let next = match placement {
        Placement::Vm(stack) => {
            Some(Placement::Vm((stack + 1) % layout.registers().count().max(1)))
        }
        _ => None,
    };
    let first = |placement: Placement| placement.places(layout).swap_remove(0);
    Vec::from_iter([placement].into_iter().chain(next).map(first)).into_iter()
}
