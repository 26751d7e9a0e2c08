//! On which inputs a target gives a wrong result, and on how many.
//!
//! A wrong value has no line to be known by. So a baseline has the inputs if they are few, and
//! otherwise their share.

use std::collections::BTreeMap;

use ose_ctosc::generate::Generator;
use ose_engine::screening::CallError;
use ose_engine::{Harm, Share};

use crate::inputs::Input;
use crate::run::executor::{Executor, Until};
use crate::targets::Target;

/// A baseline lists no more inputs than this for one target.
const FEW: usize = 8;

const SAMPLE_LEN: usize = 1000;

/// Those of one target in one profile.
#[derive(Clone, Debug, Default)]
pub struct WrongResults {
    /// With each repeat of an input.
    count: usize,
    /// One more than are few, by the length of their text and then by that text.
    smallest: BTreeMap<(usize, String), Input>,
}

impl WrongResults {
    pub(crate) fn add(&mut self, input: &Input) {
        self.count += 1;
        self.keep(input);
    }

    /// Adds an input that has come from shrinking, and so is no repeat.
    pub fn keep(&mut self, input: &Input) {
        let text = Vec::from_iter(input.values.iter().map(ToString::to_string)).join(", ");
        self.smallest.insert((text.len(), text), input.clone());
        if self.smallest.len() > FEW + 1 {
            self.smallest.pop_last();
        }
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.count += other.count;
        other.inputs().for_each(|input| self.keep(input));
    }

    /// The smallest first. They are all that there were, or more than a baseline lists.
    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.smallest.values()
    }

    /// Whether another search would meet just these. A rare kind of input is a new one each time,
    /// and a special value comes again and again.
    pub fn are_few(&self) -> bool {
        let distinct = self.smallest.len();
        distinct == 1 || (distinct <= FEW && self.count >= 2 * distinct)
    }
}

/// Of inputs that no seed, count or coverage has a say in.
pub fn measure_share(target: &dyn Target, profile: usize) -> Result<Share, CallError> {
    let shape = target.shape();
    let mut generator = Generator::new(0, shape.is_for_libose);
    let draw = |_| Input { guards_start: true, ..Input::of(generator.draw(&shape.domains)) };
    let sample = Vec::from_iter((0..SAMPLE_LEN).map(draw));
    let mut untried = &Vec::from_iter(&sample)[..];
    let mut wrong = 0;
    while !untried.is_empty() {
        let observations = Executor::default().screen(target, profile, untried, Until::THE_END)?;
        wrong +=
            observations.iter().filter(|it| it.behaviour.harm() == Some(Harm::WrongResult)).count();
        untried = &untried[observations.len().max(1)..];
    }
    Ok(Share { wrong, of: SAMPLE_LEN })
}
