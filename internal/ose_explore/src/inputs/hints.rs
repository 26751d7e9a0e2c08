//! Inputs that give a comparison in the library the value that it wants.

use std::collections::HashMap;
use std::iter;
use std::sync::Arc;

use ose_ctosc::generate::{Domain, Generator, Hint};
use ose_engine::isolation::Operands;
use ose_engine::screening::digest;

use super::Input;
use super::stretches::Stretches;

/// From how many inputs one comparison is given one value.
const MOST_TRIES: u8 = 6;

/// How many such inputs may wait.
const MOST_WAITING: usize = 8192;

#[derive(Debug, Default)]
pub(crate) struct Hints {
    /// The addresses of the code whose comparisons come first.
    pub urgent_code: Arc<Stretches>,
    urgent: Vec<Input>,
    waiting: Vec<Input>,
    /// By a comparison's site. Where both sides vary, as offsets do, each value would seem new.
    tries_at_site: HashMap<u32, u8>,
    /// By its site and the value that it wanted.
    tries: HashMap<(u32, u64), u8>,
}

impl Hints {
    pub fn are_waiting(&self) -> bool {
        !self.urgent.is_empty() || !self.waiting.is_empty()
    }

    pub fn urgent_len(&self) -> usize {
        self.urgent.len()
    }

    /// The urgent ones first, and then the newest.
    pub fn take(&mut self, most: usize) -> impl Iterator<Item = Input> {
        iter::from_fn(|| self.urgent.pop().or_else(|| self.waiting.pop())).take(most)
    }

    /// Puts each side of a comparison that `input` has led to in place of the other.
    pub fn follow(
        &mut self,
        operands: &Operands,
        input: &Input,
        domains: &[Domain],
        generator: &mut Generator,
    ) {
        let mut follow = |site: u32, hint: Hint<'_>| {
            let (wanted, most_at_site) = match hint {
                Hint::Number { wanted, .. } => (wanted, 4 * MOST_TRIES),
                Hint::Text { wanted, .. } => (digest(wanted.iter()), u8::MAX),
            };
            let is_urgent = self.urgent_code.has(site.into());
            let queue = if is_urgent { &mut self.urgent } else { &mut self.waiting };
            if queue.len() >= MOST_WAITING
                || self.tries_at_site.get(&site) >= Some(&most_at_site)
                || self.tries.get(&(site, wanted)) >= Some(&MOST_TRIES)
            {
                return;
            }
            let waiting = queue.len();
            for (index, (value, &domain)) in input.values.iter().zip(domains).enumerate() {
                let changed = generator.follow(hint, value, domain);
                queue.extend(changed.into_iter().map(|new| input.with(index, new)));
            }
            if queue.len() > waiting {
                *self.tries_at_site.entry(site).or_default() += 1;
                *self.tries.entry((site, wanted)).or_default() += 1;
            }
        };
        match *operands {
            Operands::Numbers { site, width, is_fixed, sides: [first, second] } => {
                follow(site, Hint::Number { seen: second, wanted: first, width });
                if !is_fixed {
                    follow(site, Hint::Number { seen: first, wanted: second, width });
                }
            }
            Operands::Texts { site, sides: [ref first, ref second] } => {
                follow(site, Hint::Text { seen: first, wanted: second });
                follow(site, Hint::Text { seen: second, wanted: first });
            }
        }
    }
}
