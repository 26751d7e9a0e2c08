//! The source of an exploration's inputs: new stacks, and mutations of those that were accepted.

use std::sync::Arc;

use ose_ctosc::Packet;
use ose_ctosc::generate::{Generator, smaller};
use ose_ctosc::names::Kind;
use ose_ctosc::tree::Item;

use super::CallError;
use super::corpus::Corpus;
use super::input::StackInput;
use super::screen::Reaction;
use crate::search::{InputSource, TryOut};

pub(super) struct Stacks {
    /// How many the next round has.
    pub round_len: usize,
    /// Whether an input's free space can be chosen, as a register's cannot.
    pub may_cut_room: bool,
    generator: Generator,
    corpus: Corpus,
    /// Accepted inputs with little room, for the next round.
    cramped: Vec<StackInput>,
}

impl Stacks {
    pub fn new(seed: u64) -> Self {
        let (generator, corpus) = (Generator::new(seed, true), Corpus::default());
        Self { round_len: 0, may_cut_room: false, generator, corpus, cramped: Vec::new() }
    }

    fn next_input(&mut self) -> StackInput {
        let generator = &mut self.generator;
        let parent = (generator.below(4) > 0).then(|| self.corpus.pick(generator)).flatten();
        let stack = match parent.cloned() {
            Some(mut stack) => {
                (0..=generator.below(3) / 2).for_each(|_| generator.mutate(&mut stack));
                stack
            }
            None => generator.stack(),
        };
        StackInput { stack: Arc::new(stack), spare: None, guards_start: generator.below(4) == 0 }
    }

    fn learn(&mut self, input: StackInput, reaction: Reaction) {
        let (Reaction::Accepted { has_changed, growth }, None) = (reaction, input.spare) else {
            return;
        };
        self.corpus.learn(&input.stack, has_changed);
        if self.may_cut_room && self.generator.below(if has_changed { 1 } else { 4 }) == 0 {
            // Barely enough, a word less, none, and a little more, which scratch work may outgrow.
            let (needed, some) = (usize::from(growth), 4 * self.generator.below(8));
            let spare =
                [needed, needed.saturating_sub(4), 0, needed + some][self.generator.below(4)];
            self.cramped.push(StackInput {
                stack: input.stack,
                spare: Some(spare),
                guards_start: false,
            });
        }
    }
}

impl InputSource for Stacks {
    type Input = StackInput;
    type Feedback = Reaction;
    type Error = CallError;

    fn draw(&mut self, try_out: TryOut<'_, Self>) -> Result<(), CallError> {
        let mut inputs = std::mem::take(&mut self.cramped);
        inputs.truncate(self.round_len / 3);
        inputs.resize_with(self.round_len, || self.next_input());
        let reactions = try_out(&inputs)?;
        inputs.into_iter().zip(reactions).for_each(|(input, reaction)| self.learn(input, reaction));
        Ok(())
    }

    /// With plenty of room, with no room, and with a simpler stack.
    fn simpler(&self, input: &StackInput) -> impl Iterator<Item = StackInput> + use<'_> {
        let spares = [None, Some(0)].into_iter().take_while(|&spare| spare != input.spare);
        let by_room = spares.map(|spare| StackInput { spare, ..input.clone() });
        let stacks = smaller(&Item::Packet(Packet::clone(&input.stack)), Kind::Bundle);
        let by_stack = stacks.into_iter().filter_map(|item| match item {
            Item::Packet(stack) => Some(StackInput { stack: Arc::new(stack), ..input.clone() }),
            _ => None,
        });
        Vec::from_iter(by_room.chain(by_stack)).into_iter()
    }

    fn is_short_of_room(input: &StackInput) -> bool {
        input.spare.is_some()
    }
}
