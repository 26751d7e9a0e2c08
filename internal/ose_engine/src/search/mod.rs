//! The one search: draws inputs, confirms what they seem to show, and shrinks it.
//!
//! What is worth drawing next is for the [`InputSource`] to say, and what counts as a failure for
//! the [`Oracle`]. Neither knows the other: all that passes between them is feedback.

use std::collections::BTreeSet;

use ose_ctosc::generate::Descent;

/// Runs some inputs, and gives the feedback on as many of the first as it got to.
pub type TryOut<'t, S> =
    &'t mut dyn FnMut(
        &[<S as InputSource>::Input],
    ) -> Result<Vec<<S as InputSource>::Feedback>, <S as InputSource>::Error>;

/// Where inputs come from.
pub trait InputSource {
    /// All that one run is given.
    type Input: Clone;
    /// What a run tells of its input that can steer later ones, such as the code that it reached.
    type Feedback;
    /// Why the search cannot go on.
    type Error;

    /// Gives the inputs of one round to `try_out`, all at once or a few at a time.
    fn draw(&mut self, try_out: TryOut<'_, Self>) -> Result<(), Self::Error>;

    /// The inputs that are one step simpler than `input`, the simplest first.
    fn simpler(&self, input: &Self::Input) -> impl Iterator<Item = Self::Input> + use<'_, Self>;

    /// A failure with little free space says less than the same one with plenty.
    fn is_short_of_room(input: &Self::Input) -> bool;
}

/// Runs inputs, and says which of them fail: by the standard checks, or by a case's expectations.
pub trait Oracle<S: InputSource> {
    /// What screening can tell of a failure. The search finds one input for each.
    type Signature: Clone + Ord;
    /// A failure that is confirmed, with its explanation.
    type Finding;

    /// A verdict on the first of `inputs`, which may be quick and wrong.
    fn screen(
        &mut self,
        inputs: &[S::Input],
    ) -> Result<Screened<S::Feedback, Self::Signature>, S::Error>;

    /// The last word on an input that seemed to fail with `signature`.
    fn confirm(
        &mut self,
        signature: Self::Signature,
        input: &S::Input,
    ) -> Result<Option<Self::Finding>, S::Error>;

    /// All the signatures that `finding` shows.
    fn signatures(finding: &Self::Finding) -> impl Iterator<Item = Self::Signature>;

    /// How often an input may be made smaller. An oracle that leaves shrinking for later says never.
    fn most_shrinks(&self) -> usize {
        0
    }

    /// The first of `candidates` that seems to fail with `signature`. With `None`, shrinking ends.
    fn first_with(
        &mut self,
        _signature: Self::Signature,
        _candidates: &mut dyn Iterator<Item = S::Input>,
    ) -> Result<Option<S::Input>, S::Error> {
        Ok(None)
    }
}

/// What an oracle makes of some inputs at first sight.
#[derive(Debug)]
pub struct Screened<Feedback, Signature> {
    /// For each input, as far as it got.
    pub feedback: Vec<Feedback>,
    /// The index of each input that seems to fail, and how.
    pub suspects: Vec<(usize, Signature)>,
}

/// What became of one round's suspects.
#[derive(Debug, PartialEq)]
pub struct Pursued<Finding, Signature> {
    /// Each is shrunk as far as the oracle lets it be.
    pub findings: Vec<Finding>,
    /// Those of the suspects that only seemed to fail.
    pub unconfirmed: Vec<Signature>,
}

/// The search pursues one suspect of each kind.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct SuspectKind<Signature> {
    signature: Signature,
    is_short_of_room: bool,
}

/// What has been found, over any number of rounds.
#[derive(Debug)]
pub struct Search<Signature> {
    settled: BTreeSet<SuspectKind<Signature>>,
}

impl<Signature> Default for Search<Signature> {
    fn default() -> Self {
        Self { settled: BTreeSet::new() }
    }
}

impl<Signature: Clone + Ord> Search<Signature> {
    /// Draws once, and pursues one suspect for each new signature, so that code which keeps state
    /// wastes little time.
    pub fn round<S: InputSource, O: Oracle<S, Signature = Signature>>(
        &mut self,
        source: &mut S,
        oracle: &mut O,
    ) -> Result<Pursued<O::Finding, Signature>, S::Error> {
        let mut suspects = Vec::new();
        let mut seen = BTreeSet::new();
        source.draw(&mut |inputs| {
            let screened = oracle.screen(inputs)?;
            for (index, signature) in screened.suspects {
                let is_short_of_room = S::is_short_of_room(&inputs[index]);
                let kind = SuspectKind { signature, is_short_of_room };
                if seen.insert(kind.clone()) {
                    suspects.push((kind, inputs[index].clone()));
                }
            }
            Ok(screened.feedback)
        })?;
        suspects.sort_by_key(|(kind, _)| kind.is_short_of_room);

        let mut pursued = Pursued { findings: Vec::new(), unconfirmed: Vec::new() };
        for (kind, input) in suspects {
            let with_room = SuspectKind { is_short_of_room: false, ..kind.clone() };
            if self.settled.contains(&kind) || self.settled.contains(&with_room) {
                continue;
            }
            let signature = &kind.signature.clone();
            let Some(original) = oracle.confirm(signature.clone(), &input)? else {
                pursued.unconfirmed.push(kind.signature);
                continue;
            };
            self.settled.insert(kind);
            let shrunk = shrink(source, oracle, signature.clone(), &input)?;
            let (input, finding) = shrunk.unwrap_or((input, original));
            let is_short_of_room = S::is_short_of_room(&input);
            let shown = O::signatures(&finding);
            self.settled.extend(shown.map(|signature| SuspectKind { signature, is_short_of_room }));
            pursued.findings.push(finding);
        }
        Ok(pursued)
    }
}

/// An input, and what it was confirmed to show.
type Confirmed<S, O> = (<S as InputSource>::Input, <O as Oracle<S>>::Finding);

/// `None` if nothing simpler than `input` is confirmed to fail.
pub fn shrink<S: InputSource, O: Oracle<S>>(
    source: &S,
    oracle: &mut O,
    signature: O::Signature,
    input: &S::Input,
) -> Result<Option<Confirmed<S, O>>, S::Error> {
    if oracle.most_shrinks() == 0 {
        return Ok(None);
    }
    let mut descent = Descent::new(input.clone(), |input| source.simpler(input));
    let mut steps = 0;
    while steps < oracle.most_shrinks()
        && let Some(simpler) = oracle.first_with(signature.clone(), &mut descent)?
    {
        descent.step_to(simpler);
        steps += 1;
    }
    let finding = if steps > 0 { oracle.confirm(signature, descent.simplest())? } else { None };
    Ok(finding.map(|finding| (descent.simplest().clone(), finding)))
}

#[cfg(test)]
mod tests;
