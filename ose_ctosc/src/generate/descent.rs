/// The way from a value that fails to the simplest that does.
///
/// It yields the values that are one step simpler than the simplest so far. Whoever can try them
/// reports one that fails, and it goes on from there.
#[derive(Clone, Debug)]
pub struct Descent<T, Simpler, Untried> {
    simplest: T,
    simpler: Simpler,
    untried: Untried,
}

impl<T, Simpler: Fn(&T) -> Untried, Untried> Descent<T, Simpler, Untried> {
    /// `simpler` must give only strictly simpler values, or there is no end.
    pub fn new(failing: T, simpler: Simpler) -> Self {
        Self { untried: simpler(&failing), simplest: failing, simpler }
    }

    /// Goes on from a value that it has yielded, and that fails too.
    pub fn step_to(&mut self, failing: T) {
        (self.untried, self.simplest) = ((self.simpler)(&failing), failing);
    }

    /// The simplest value that is known to fail.
    pub fn simplest(&self) -> &T {
        &self.simplest
    }
}

impl<T, Simpler, Untried: Iterator<Item = T>> Iterator for Descent<T, Simpler, Untried> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.untried.next()
    }
}
