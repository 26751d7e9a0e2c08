//! The source of an exploration's inputs: new ones, changed ones, and those that follow a comparison.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use ose_ctosc::generate::{Domain, Generator, Hint, Seeds};
use ose_engine::isolation::{Operands, SideEffects};
use ose_engine::screening::{CallError, Reaction, digest};
use ose_engine::search::{InputSource, TryOut};

use super::corpus::Corpus;
use crate::run::executor::Guide;
use crate::targets::{Answer, Input, Shape};

/// From how many inputs it tries to give one comparison the value that it wants.
const MOST_TRIES: u8 = 6;

/// How many inputs may wait that follow a comparison.
const MOST_HINTED: usize = 8192;

/// What an input's runs tell the source.
#[derive(Debug)]
pub(crate) struct Lesson {
    /// In the contract.
    pub reaction: Reaction,
    /// In any profile.
    pub is_novel: bool,
    pub is_first: bool,
    pub is_slow: bool,
    pub reached: u64,
    pub side_effects: SideEffects,
    operands: Vec<Operands>,
}

impl Lesson {
    pub fn new(answer: Answer, is_novel: bool, guide: &Guide) -> Self {
        let mut lesson = Self {
            reaction: answer.reaction,
            is_slow: guide.is_slow(&answer),
            is_novel: false,
            is_first: false,
            reached: 0,
            side_effects: SideEffects::default(),
            operands: Vec::new(),
        };
        lesson.add(answer, is_novel);
        lesson
    }

    /// What another profile has made of it.
    pub fn add(&mut self, answer: Answer, is_novel: bool) {
        self.is_novel |= is_novel;
        self.is_first |= is_novel && answer.coverage.is_first;
        self.reached |= answer.coverage.reached;
        self.side_effects += answer.side_effects;
        self.operands.extend(answer.coverage.operands.into_iter().filter(|_| is_novel));
    }
}

#[derive(Debug)]
pub(crate) struct Inputs {
    /// How many the next round has.
    pub round_len: usize,
    shape: Shape,
    generator: Generator,
    corpus: Corpus,
    /// They come before all others.
    seeds: VecDeque<Input>,
    /// For later rounds: accepted inputs with little room, and those that follow a comparison.
    cramped: Vec<Input>,
    hinted: Vec<Input>,
    /// By a comparison's site and the value that it wanted.
    tries: HashMap<(u32, u64), u8>,
}

impl Inputs {
    pub fn new(shape: Shape, seed: u64, words: Arc<[String]>) -> Self {
        let generator = Generator::new(seed, shape.is_for_libose).knowing(words);
        let mut for_seeds = Generator::new(!seed, shape.is_for_libose);
        let mut seeds = Seeds::new(&shape.domains, shape.is_for_libose);
        let seeds = std::iter::from_fn(|| seeds.next(&mut for_seeds)).map(|values| Input {
            values: values.into_iter().map(Arc::new).collect(),
            spare: None,
            guards_start: false,
        });
        Self {
            round_len: 0,
            seeds: seeds.collect(),
            shape,
            generator,
            corpus: Corpus::default(),
            cramped: Vec::new(),
            hinted: Vec::new(),
            tries: HashMap::new(),
        }
    }

    pub fn has_hints(&self) -> bool {
        !self.hinted.is_empty()
    }

    fn next_input(&mut self) -> Input {
        let Self { generator, corpus, shape: Shape { domains, .. }, .. } = self;
        let parent = (generator.below(5) > 0).then(|| corpus.pick(generator)).flatten();
        let mut values = parent.map_or_else(
            || generator.draw(domains).into_iter().map(Arc::new).collect(),
            |parent| parent.values.clone(),
        );
        for _ in 0..parent.map_or(0, |_| [1, 1, 1, 1, 2, 2, 3, 4][generator.below(8)]) {
            let index = if domains[0] == Domain::Stack && generator.below(2) == 0 {
                0
            } else {
                generator.below(values.len())
            };
            let other = generator.below(values.len());
            if other != index && generator.below(3) == 0 {
                generator.recall(&values[other]);
            }
            let is_a_bundle = matches!(domains[index], Domain::Stack | Domain::Register);
            let (choice, value) = (generator.below(12), Arc::make_mut(&mut values[index]));
            match (choice == 0 && is_a_bundle).then(|| corpus.pick(generator)).flatten() {
                Some(donor) => generator.cross(value, &donor.values[other]),
                None => generator.mutate(value, domains[index]),
            }
        }
        Input { values, spare: None, guards_start: generator.below(4) == 0 }
    }

    /// A round may end early, and the seeds that it did not get to wait for the next.
    fn draw_seeds(&mut self, try_out: TryOut<'_, Self>) -> Result<(), CallError> {
        let inputs = Vec::from_iter(self.seeds.iter().take(self.round_len).cloned());
        let lessons = try_out(&inputs)?;
        self.seeds.drain(..lessons.len().max(1));
        for (input, lesson) in inputs.into_iter().zip(&lessons) {
            // Its offspring would slow the whole search.
            if !input.is_long() {
                self.learn(input, lesson);
            }
        }
        Ok(())
    }

    fn learn(&mut self, input: Input, lesson: &Lesson) {
        if input.spare.is_some() {
            return;
        }
        self.corpus.learn(&input, lesson);
        for operands in &lesson.operands {
            match *operands {
                Operands::Numbers { site, width, is_fixed, sides: [first, second] } => {
                    self.follow(
                        &input,
                        (site, first),
                        Hint::Number { seen: second, wanted: first, width },
                    );
                    if !is_fixed {
                        self.follow(
                            &input,
                            (site, second),
                            Hint::Number { seen: first, wanted: second, width },
                        );
                    }
                }
                Operands::Texts { site, sides: [ref first, ref second] } => {
                    for (seen, wanted) in [(first, second), (second, first)] {
                        self.follow(
                            &input,
                            (site, digest(wanted.iter())),
                            Hint::Text { seen, wanted },
                        );
                    }
                }
            }
        }
        if let Reaction::Accepted { has_changed, growth } = lesson.reaction
            && self.shape.may_cut_room
            && self.generator.below(if has_changed { 1 } else { 4 }) == 0
        {
            // Barely enough, a word less, none, and a little more, which scratch work may outgrow.
            let (needed, some) = (usize::from(growth), 4 * self.generator.below(8));
            let spare =
                [needed, needed.saturating_sub(4), 0, needed + some][self.generator.below(4)];
            self.cramped.push(Input { spare: Some(spare), guards_start: false, ..input });
        }
    }

    fn follow(&mut self, input: &Input, (site, wanted): (u32, u64), hint: Hint<'_>) {
        // Where both sides vary, as offsets do, each value would seem new.
        let of_site = *self.tries.entry((site, u64::MAX)).or_default();
        let is_text = matches!(hint, Hint::Text { .. });
        if self.hinted.len() >= MOST_HINTED
            || of_site >= if is_text { u8::MAX } else { 4 * MOST_TRIES }
            || self.tries.get(&(site, wanted)) >= Some(&MOST_TRIES)
        {
            return;
        }
        let waiting = self.hinted.len();
        for (index, (value, &domain)) in input.values.iter().zip(&self.shape.domains).enumerate() {
            self.hinted.extend(self.generator.follow(hint, value, domain).into_iter().map(|new| {
                let mut input = input.clone();
                input.values[index] = Arc::new(new);
                input
            }));
        }
        if self.hinted.len() > waiting {
            self.tries.insert((site, u64::MAX), of_site + 1);
            self.tries
                .entry((site, wanted))
                .and_modify(|tries| *tries = tries.saturating_add(1))
                .or_insert(1);
        }
    }
}

impl InputSource for Inputs {
    type Input = Input;
    type Feedback = Lesson;
    type Error = CallError;

    fn draw(&mut self, try_out: TryOut<'_, Self>) -> Result<(), CallError> {
        if !self.seeds.is_empty() {
            return self.draw_seeds(try_out);
        }
        let mut inputs = std::mem::take(&mut self.cramped);
        inputs.truncate(self.round_len / 4);
        let hinted = self.hinted.split_off(self.hinted.len().saturating_sub(self.round_len / 2));
        inputs.extend(hinted.into_iter().rev());
        inputs.resize_with(self.round_len, || self.next_input());
        let lessons = try_out(&inputs)?;
        inputs.into_iter().zip(&lessons).for_each(|(input, lesson)| self.learn(input, lesson));
        Ok(())
    }

    /// With plenty of room, with no room, and with one value simpler.
    fn simpler(&self, input: &Input) -> impl Iterator<Item = Input> + use<'_> {
        let spares = [None, Some(0)].into_iter().take_while(|&spare| spare != input.spare);
        let by_room: Vec<_> = spares.map(|spare| Input { spare, ..input.clone() }).collect();
        let smaller = input
            .values
            .iter()
            .zip(&self.shape.domains)
            .map(|(value, domain)| domain.smaller(value));
        let mut by_value: Vec<_> = smaller
            .enumerate()
            .flat_map(|(index, items)| {
                items.into_iter().enumerate().map(move |(rank, item)| (rank, index, item))
            })
            .collect();
        // The boldest step for each value comes before a small one for any.
        by_value.sort_by_key(|&(rank, ..)| rank);
        let input = input.clone();
        by_room.into_iter().chain(by_value.into_iter().map(move |(_, index, item)| {
            let mut input = input.clone();
            input.values[index] = Arc::new(item);
            input
        }))
    }

    fn is_short_of_room(input: &Input) -> bool {
        input.spare.is_some()
    }
}
