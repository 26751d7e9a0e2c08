//! The source of an exploration's inputs: seeds, new ones, mutated ones and hinted ones.

use std::collections::VecDeque;
use std::sync::Arc;
use std::{iter, mem};

use ose_ctosc::generate::{Domain, Generator, Seeds};
use ose_ctosc::tree::Item;
use ose_engine::screening::{Behaviour, CallError, Effect};
use ose_engine::search::{InputSource, TryOut};

use super::corpus::Corpus;
use super::feedback::Feedback;
use super::hints::Hints;
use super::{Input, InputShape};

#[derive(Debug)]
pub(crate) struct Inputs {
    /// How many the next round has.
    pub round_len: usize,
    pub hints: Hints,
    shape: InputShape,
    generator: Generator,
    corpus: Corpus,
    /// They come before all others.
    seeds: VecDeque<Input>,
    /// For the next round: accepted inputs, now with little room.
    cramped: Vec<Input>,
}

impl Inputs {
    pub fn new(shape: InputShape, seed: u64, dictionary: Arc<[String]>) -> Self {
        let mut for_seeds = Generator::new(!seed, shape.is_for_libose);
        let mut seeds = Seeds::new(&shape.domains, shape.is_for_libose);
        Self {
            round_len: 0,
            hints: Hints::default(),
            generator: Generator::new(seed, shape.is_for_libose).knowing(dictionary),
            corpus: Corpus::default(),
            seeds: iter::from_fn(|| seeds.next(&mut for_seeds)).map(Input::of).collect(),
            cramped: Vec::new(),
            shape,
        }
    }

    /// How many inputs it takes to get through its seeds, and through the hints that are urgent now.
    pub fn owed(&self) -> usize {
        self.seeds.len() + 2 * self.hints.urgent_len()
    }

    fn next_input(&mut self) -> Input {
        let is_new = self.generator.below(5) == 0;
        let parent = if is_new { None } else { self.corpus.pick(&mut self.generator) };
        let mut input = match parent.cloned() {
            None => Input::of(self.generator.draw(&self.shape.domains)),
            Some(mut input) => {
                for _ in 0..[1, 1, 1, 1, 2, 2, 3, 4][self.generator.below(8)] {
                    self.mutate(&mut input.values);
                }
                input
            }
        };
        input.guards_start = self.generator.below(4) == 0;
        input
    }

    fn mutate(&mut self, values: &mut [Arc<Item>]) {
        let Self { generator, corpus, shape: InputShape { domains, .. }, .. } = self;
        let takes_the_stack = domains[0] == Domain::Stack && generator.below(2) == 0;
        let index = if takes_the_stack { 0 } else { generator.below(values.len()) };
        let other = generator.below(values.len());
        if other != index && generator.below(3) == 0 {
            generator.recall(&values[other]);
        }
        let is_a_bundle = matches!(domains[index], Domain::Stack | Domain::Register);
        let value = Arc::make_mut(&mut values[index]);
        if generator.below(12) == 0
            && is_a_bundle
            && let Some(donor) = corpus.pick(generator)
        {
            generator.cross(value, &donor.values[other]);
        } else {
            generator.mutate(value, domains[index]);
        }
    }

    /// A round may end early, and the seeds that it did not get to wait for the next.
    fn draw_seeds(&mut self, try_out: TryOut<'_, Self>) -> Result<(), CallError> {
        let inputs = Vec::from_iter(self.seeds.iter().take(self.round_len).cloned());
        let all_feedback = try_out(&inputs)?;
        self.seeds.drain(..all_feedback.len().max(1));
        for (input, feedback) in inputs.into_iter().zip(&all_feedback) {
            // Its offspring would slow the whole search.
            if !input.is_long() {
                self.learn(input, feedback);
            }
        }
        Ok(())
    }

    fn learn(&mut self, input: Input, feedback: &Feedback) {
        if input.is_short_of_room() {
            return;
        }
        self.corpus.learn(&input, feedback);
        for operands in &feedback.operands {
            self.hints.follow(operands, &input, &self.shape.domains, &mut self.generator);
        }
        let (one_in, needed) = match feedback.behaviour {
            Behaviour::Returned { effect: Effect::Changed { growth }, .. } => {
                (1, usize::from(growth))
            }
            Behaviour::Returned { effect: Effect::Unchanged, .. } => (4, 0),
            _ => return,
        };
        if self.shape.may_cut_room && self.generator.below(one_in) == 0 {
            // Barely enough, a word less, none, and a little more, which scratch work may outgrow.
            let spares =
                [needed, needed.saturating_sub(4), 0, needed + 4 * self.generator.below(8)];
            let spare = Some(spares[self.generator.below(4)]);
            self.cramped.push(Input { spare, guards_start: false, ..input });
        }
    }
}

impl InputSource for Inputs {
    type Input = Input;
    type Feedback = Feedback;
    type Error = CallError;

    fn draw(&mut self, try_out: TryOut<'_, Self>) -> Result<(), CallError> {
        if !self.seeds.is_empty() {
            return self.draw_seeds(try_out);
        }
        let mut inputs = mem::take(&mut self.cramped);
        inputs.truncate(self.round_len / 4);
        inputs.extend(self.hints.take(self.round_len.div_ceil(2)));
        inputs.resize_with(self.round_len, || self.next_input());
        let all_feedback = try_out(&inputs)?;
        for (input, feedback) in inputs.into_iter().zip(&all_feedback) {
            self.learn(input, feedback);
        }
        Ok(())
    }

    /// With plenty of room, with no room, and with one value simpler.
    fn simpler(&self, input: &Input) -> impl Iterator<Item = Input> + use<'_> {
        let spares = [None, Some(0)].into_iter().take_while(|&spare| spare != input.spare);
        let by_room = Vec::from_iter(spares.map(|spare| Input { spare, ..input.clone() }));
        let mut by_value = Vec::new();
        for (index, (value, domain)) in input.values.iter().zip(&self.shape.domains).enumerate() {
            let smaller = domain.smaller(value).into_iter().enumerate();
            by_value.extend(smaller.map(|(rank, item)| (rank, index, item)));
        }
        // The boldest step for each value comes before a small one for any.
        by_value.sort_by_key(|&(rank, ..)| rank);
        let input = input.clone();
        by_room
            .into_iter()
            .chain(by_value.into_iter().map(move |(_, index, item)| input.with(index, item)))
    }

    fn is_short_of_room(input: &Input) -> bool {
        input.is_short_of_room()
    }
}
