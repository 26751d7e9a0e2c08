//! The exploration of one function, round by round.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use ose_ctosc::Packet;
use ose_ctosc::generate::Generator;

use super::confirm::{Discovery, Suspect};
use super::corpus::Corpus;
use super::find_ground::find_ground;
use super::input::{Input, Until, screen_all};
use super::screen::Answer;
use super::{Ground, Target};
use crate::harm::Harm;
use crate::limits::{ENOUGH_TESTED, MAX_SERIES_LEN};
use crate::symptom::Symptom;

/// Rounds start small, so that the corpus fills early, and double from there.
const FIRST_ROUND: usize = 64;

/// How many inputs a hang counts as, so that a count of inputs also bounds the time.
const COST_OF_A_HANG: usize = 1000;

/// What has become of a function's inputs.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    /// How many it was called on, in every profile that they were for.
    pub inputs: usize,
    /// How many of those the contract profile took with no abort, status or harm.
    pub accepted: usize,
    /// How many of them returned or did harm, and so were put to the test.
    pub tested: usize,
    /// How many seemed to do harm among others, and did none alone.
    pub unconfirmed: usize,
    /// The smallest input for each symptom in each profile, the worst first.
    pub discoveries: Vec<Discovery>,
    /// The first stack that it accepted.
    pub example: Option<Packet>,
}

impl Progress {
    /// Whether so few inputs were put to the test that finding nothing means nothing.
    pub fn is_hardly_explored(&self) -> bool {
        self.tested < ENOUGH_TESTED
    }

    /// Adds what another campaign on the same function found.
    pub fn merge(&mut self, other: Self) {
        self.inputs += other.inputs;
        self.accepted += other.accepted;
        self.tested += other.tested;
        self.unconfirmed += other.unconfirmed;
        self.example = self.example.take().or(other.example);
        other.discoveries.into_iter().for_each(|discovery| self.add(discovery));
    }

    fn add(&mut self, new: Discovery) {
        self.discoveries.push(new);
        self.discoveries.sort_by_cached_key(|each| {
            (each.symptoms.harm, each.profile, each.is_short_of_room, each.stack.to_string().len())
        });
        let mut seen = BTreeSet::new();
        self.discoveries.retain(|each| {
            let is_new = |&symptom: &Symptom| seen.insert((each.profile, symptom));
            each.symptoms.each().filter(is_new).count() > 0
        });
    }
}

/// The state of the search. With no deadline, a seed always leads to the same discoveries.
pub struct Campaign {
    /// What it has done so far.
    pub progress: Progress,
    /// `None` until the first round has found out.
    pub ground: Option<Ground>,
    takes_a_vm: bool,
    generator: Generator,
    corpus: Corpus,
    /// Accepted inputs with little room, for the next round.
    cramped: Vec<Input>,
    /// The symptoms in each profile, with and without room, that need no more suspects.
    settled: BTreeSet<(usize, Symptom, bool)>,
    round_len: usize,
    spent: usize,
}

impl Campaign {
    /// Unless the function is known to take a VM, its own behaviour decides.
    pub fn new(seed: u64, takes_a_vm: bool) -> Self {
        Self {
            progress: Progress::default(),
            ground: None,
            takes_a_vm,
            generator: Generator::new(seed, true),
            corpus: Corpus::default(),
            cramped: Vec::new(),
            settled: BTreeSet::new(),
            round_len: FIRST_ROUND,
            spent: 0,
        }
    }

    /// How much of a count of inputs it has used.
    pub fn spent(&self) -> usize {
        self.spent
    }

    /// One round of at most `most` inputs. It is cut short at `deadline`, or when `is_interrupted`.
    ///
    /// # Errors
    ///
    /// The function could not be called.
    pub fn advance(
        &mut self,
        target: &dyn Target,
        most: usize,
        deadline: Option<Instant>,
        is_interrupted: &dyn Fn() -> bool,
    ) -> Result<(), String> {
        let is_time =
            || is_interrupted() || deadline.is_some_and(|deadline| Instant::now() > deadline);
        let ground = match self.ground {
            Some(ground) => ground,
            None => find_ground(target, self.takes_a_vm, is_interrupted)?,
        };
        self.ground = Some(ground);
        let inputs = self.next_inputs(self.round_len.min(most));
        let until = Until { harms: None, is_time: &is_time };
        let answers = screen_all(target, 0, ground, inputs.iter(), until)?;

        // Each is an input's index, the profile and the symptom.
        let mut suspects: Vec<_> = symptoms(answers.iter().enumerate(), 0)
            .filter(|(.., symptom)| symptom.harm != Harm::Aborts)
            .collect();
        let mut done = answers.len();
        for profile in 1..target.layouts().len() {
            let is_sound = |&index: &usize| {
                matches!(answers[index], Answer::Accepted { .. } | Answer::Declined)
            };
            let sound: Vec<_> = (0..done).filter(is_sound).collect();
            let answers = screen_all(
                target,
                profile,
                ground,
                sound.iter().map(|&index| &inputs[index]),
                until,
            )?;
            done = sound.get(answers.len()).copied().unwrap_or(done);
            suspects.extend(symptoms(sound.into_iter().zip(&answers), profile));
        }

        for (input, answer) in inputs.iter().zip(&answers).take(done) {
            self.learn(input, *answer, ground);
        }
        let hangs = suspects.iter().filter(|(.., symptom)| symptom.harm == Harm::Hangs).count();
        self.spent += done.max(1) + hangs * COST_OF_A_HANG;
        self.round_len = (2 * done).clamp(FIRST_ROUND, MAX_SERIES_LEN);

        // One suspect a round for each symptom, so that a function that keeps state wastes little time.
        let mut tried = BTreeSet::new();
        for (index, profile, symptom) in suspects {
            let (key, with_room) =
                ((profile, symptom, inputs[index].spare.is_some()), (profile, symptom, false));
            if self.settled.contains(&key)
                || self.settled.contains(&with_room)
                || !tried.insert(key)
            {
                continue;
            }
            match (Suspect { target, ground, profile, symptom })
                .pursue(&inputs[index], is_interrupted)?
            {
                Some(discovery) => {
                    let shown = discovery.symptoms.each();
                    let shown = shown.map(|each| (profile, each, discovery.is_short_of_room));
                    self.settled.extend(shown.chain([key]));
                    self.progress.add(discovery);
                }
                // A call that was only slow is no sign of state.
                None => self.progress.unconfirmed += usize::from(symptom.harm != Harm::Hangs),
            }
        }
        Ok(())
    }

    fn next_inputs(&mut self, count: usize) -> Vec<Input> {
        let mut inputs = std::mem::take(&mut self.cramped);
        inputs.truncate(count / 3);
        while inputs.len() < count {
            let generator = &mut self.generator;
            let parent = (generator.below(4) > 0).then(|| self.corpus.pick(generator)).flatten();
            let stack = match parent.cloned() {
                Some(mut stack) => {
                    (0..=generator.below(3) / 2).for_each(|_| generator.mutate(&mut stack));
                    stack
                }
                None => generator.stack(),
            };
            inputs.push(Input {
                stack: Arc::new(stack),
                spare: None,
                guards_start: generator.below(4) == 0,
            });
        }
        inputs
    }

    fn learn(&mut self, input: &Input, answer: Answer, ground: Ground) {
        self.progress.inputs += usize::from(answer != Answer::Unfit);
        self.progress.tested +=
            usize::from(answer != Answer::Unfit && answer.harm() != Some(Harm::Aborts));
        let Answer::Accepted { has_changed, growth } = answer else { return };
        self.progress.accepted += 1;
        if input.spare.is_some() {
            return;
        }
        self.progress.example.get_or_insert_with(|| Packet::clone(&input.stack));
        self.corpus.learn(&input.stack, has_changed);
        if ground == Ground::Context && self.generator.below(if has_changed { 1 } else { 4 }) == 0 {
            // Barely enough, a word less, none, and a little more, which scratch work may outgrow.
            let (needed, some) = (usize::from(growth), 4 * self.generator.below(8));
            let spare =
                [needed, needed.saturating_sub(4), 0, needed + some][self.generator.below(4)];
            self.cramped.push(Input {
                stack: input.stack.clone(),
                spare: Some(spare),
                guards_start: false,
            });
        }
    }
}

fn symptoms<'a>(
    answers: impl Iterator<Item = (usize, &'a Answer)>,
    profile: usize,
) -> impl Iterator<Item = (usize, usize, Symptom)> {
    let harmed = answers.filter_map(|(index, answer)| match answer {
        Answer::Harmed(symptoms) => Some((index, *symptoms)),
        _ => None,
    });
    harmed.flat_map(move |(index, all)| all.each().map(move |symptom| (index, profile, symptom)))
}

impl std::fmt::Debug for Campaign {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Campaign").field("progress", &self.progress).finish_non_exhaustive()
    }
}
