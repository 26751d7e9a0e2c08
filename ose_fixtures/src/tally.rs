use std::cell::RefCell;
use std::rc::Rc;

use ose_engine::Failure;

/// What one case of a suite has asserted, shared with the transforms that it starts.
#[derive(Clone, Default)]
pub(crate) struct Tally(Rc<RefCell<Asserted>>);

#[derive(Default)]
pub(crate) struct Asserted {
    pub assertions: usize,
    pub failures: Vec<Failure>,
}

impl Tally {
    pub fn take(&self) -> Asserted {
        self.0.take()
    }

    pub fn count(&self, assertions: usize) {
        self.0.borrow_mut().assertions += assertions;
    }

    pub fn fail(&self, failure: Failure) {
        self.0.borrow_mut().failures.push(failure);
    }
}
