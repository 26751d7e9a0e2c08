//! The one search: draws inputs, confirms what they seem to show, and shrinks it.
//!
//! What is worth drawing next is for the [`InputSource`] to say, and what counts as a failure for
//! the [`Oracle`]. Neither knows the other: all that passes between them is feedback.

use std::collections::BTreeSet;

use ose_ctosc::generate::Descent;

use crate::limits::MAX_CAREFUL_TRIES;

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
    type Signature: Copy + Ord;
    /// A failure that is confirmed, with its explanation.
    type Finding;

    /// A verdict on the first of `inputs`, which may be quick and wrong.
    fn screen(
        &mut self,
        inputs: &[S::Input],
    ) -> Result<Screened<S::Feedback, Self::Signature>, S::Error>;

    /// The first of `candidates` that seems to fail with `signature`. With `None`, shrinking ends.
    fn first_with(
        &mut self,
        signature: Self::Signature,
        candidates: &mut dyn Iterator<Item = S::Input>,
    ) -> Result<Option<S::Input>, S::Error>;

    /// The last word on an input that seemed to fail with `signature`.
    fn confirm(
        &mut self,
        signature: Self::Signature,
        input: &S::Input,
    ) -> Result<Option<Self::Finding>, S::Error>;

    /// All the signatures that `finding` shows.
    fn signatures(finding: &Self::Finding) -> impl Iterator<Item = Self::Signature>;

    /// Whether `finding` says what none before it has. It is asked once for each, and remembers.
    fn is_new(&mut self, _finding: &Self::Finding) -> bool {
        true
    }

    /// Whether two findings with one signature have one cause, which only confirming can tell.
    fn have_one_cause(_one: &Self::Finding, _other: &Self::Finding) -> bool {
        true
    }

    /// How often an input with `signature` may be made smaller.
    fn most_shrinks(&self, _sign: Self::Signature) -> usize {
        usize::MAX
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
    /// Each has the simplest input that fails so.
    pub findings: Vec<Finding>,
    /// Those of the suspects that only seemed to fail.
    pub unconfirmed: Vec<Signature>,
}

/// The search pursues one suspect of each kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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

impl<Signature: Copy + Ord> Search<Signature> {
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
                if seen.insert(kind) {
                    suspects.push((kind, inputs[index].clone()));
                }
            }
            Ok(screened.feedback)
        })?;
        suspects.sort_by_key(|(kind, _)| kind.is_short_of_room);

        let mut pursued = Pursued { findings: Vec::new(), unconfirmed: Vec::new() };
        for (kind, input) in suspects {
            let with_room = SuspectKind { is_short_of_room: false, ..kind };
            if self.settled.contains(&kind) || self.settled.contains(&with_room) {
                continue;
            }
            let Some(original) = oracle.confirm(kind.signature, &input)? else {
                pursued.unconfirmed.push(kind.signature);
                continue;
            };
            self.settled.insert(kind);
            if !oracle.is_new(&original) {
                continue;
            }
            let (input, finding) = match shrink(source, oracle, kind.signature, &input)? {
                Some((_, other)) if !O::have_one_cause(&original, &other) => {
                    if oracle.is_new(&other) {
                        pursued.findings.push(other);
                    }
                    shrink_carefully(source, oracle, kind.signature, (input, original))?
                }
                shrunk => shrunk.unwrap_or((input, original)),
            };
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
    let mut descent = Descent::new(input.clone(), |input| source.simpler(input));
    let mut steps = 0;
    while steps < oracle.most_shrinks(signature)
        && let Some(simpler) = oracle.first_with(signature, &mut descent)?
    {
        descent.step_to(simpler);
        steps += 1;
    }
    let finding = if steps > 0 { oracle.confirm(signature, descent.simplest())? } else { None };
    Ok(finding.map(|finding| (descent.simplest().clone(), finding)))
}

/// It confirms each step, which is slow, and so cannot slide to another cause.
fn shrink_carefully<S: InputSource, O: Oracle<S>>(
    source: &S,
    oracle: &mut O,
    signature: O::Signature,
    (input, mut finding): Confirmed<S, O>,
) -> Result<Confirmed<S, O>, S::Error> {
    let mut descent = Descent::new(input, |input| source.simpler(input));
    let mut tries = MAX_CAREFUL_TRIES.min(oracle.most_shrinks(signature));
    while tries > 0
        && let Some(candidate) = descent.next()
    {
        let Some(simpler) = oracle.first_with(signature, &mut std::iter::once(candidate))? else {
            continue;
        };
        tries -= 1;
        if let Some(same) =
            oracle.confirm(signature, &simpler)?.filter(|other| O::have_one_cause(&finding, other))
        {
            descent.step_to(simpler);
            finding = same;
        }
    }
    Ok((descent.simplest().clone(), finding))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A negative number stands for one that is short of room.
    struct Numbers {
        inputs: Vec<i32>,
        learnt: Vec<i32>,
    }

    impl InputSource for Numbers {
        type Input = i32;
        type Feedback = i32;
        type Error = ();

        fn draw(&mut self, try_out: TryOut<'_, Self>) -> Result<(), ()> {
            try_out(&self.inputs).map(|feedback| self.learnt.extend(feedback))
        }

        fn simpler(&self, &input: &i32) -> impl Iterator<Item = i32> + use<'_> {
            (1..input.abs()).map(move |less| less * input.signum())
        }

        fn is_short_of_room(input: &i32) -> bool {
            *input < 0
        }
    }

    /// Numbers from 10 on seem to fail, and their last digit is the signature.
    struct Digits {
        is_real: fn(i32) -> bool,
    }

    fn signature_of(input: i32) -> Option<i32> {
        (input.abs() >= 10).then_some(input.abs() % 10)
    }

    impl Oracle<Numbers> for Digits {
        type Signature = i32;
        type Finding = i32;

        fn screen(&mut self, inputs: &[i32]) -> Result<Screened<i32, i32>, ()> {
            let suspects =
                (0..inputs.len()).filter_map(|index| Some((index, signature_of(inputs[index])?)));
            Ok(Screened {
                feedback: inputs.iter().map(|input| 2 * input).collect(),
                suspects: suspects.collect(),
            })
        }

        fn first_with(
            &mut self,
            signature: i32,
            mut candidates: &mut dyn Iterator<Item = i32>,
        ) -> Result<Option<i32>, ()> {
            Ok((&mut candidates).find(|&input| signature_of(input) == Some(signature)))
        }

        fn confirm(&mut self, _: i32, &input: &i32) -> Result<Option<i32>, ()> {
            Ok((self.is_real)(input).then_some(input))
        }

        fn signatures(&finding: &i32) -> impl Iterator<Item = i32> {
            signature_of(finding).into_iter()
        }

        fn have_one_cause(one: &i32, other: &i32) -> bool {
            one / 100 == other / 100
        }
    }

    fn round(
        search: &mut Search<i32>,
        inputs: &[i32],
        is_real: fn(i32) -> bool,
    ) -> Pursued<i32, i32> {
        let mut source = Numbers { inputs: inputs.into(), learnt: Vec::new() };
        let pursued = search.round(&mut source, &mut Digits { is_real }).unwrap();
        assert_eq!(source.learnt, Vec::from_iter(inputs.iter().map(|input| 2 * input)));
        pursued
    }

    #[test]
    fn each_sign_is_found_once_and_shrinking_keeps_to_it() {
        let mut search = Search::default();
        assert_eq!(round(&mut search, &[3, 57, 42, 97], |_| true).findings, [17, 12]);
        assert_eq!(round(&mut search, &[27, 33], |_| true).findings, [13]);
    }

    #[test]
    fn a_failure_with_room_makes_one_without_needless_and_not_the_reverse() {
        let mut search = Search::default();
        assert_eq!(round(&mut search, &[-21, 31, -42], |_| true).findings, [11, -12]);
        assert_eq!(round(&mut search, &[-52, 62], |_| true).findings, [12]);
    }

    #[test]
    fn shrinking_does_not_slide_to_another_cause() {
        assert_eq!(round(&mut Search::default(), &[257], |_| true).findings, [17, 207]);
    }

    #[test]
    fn only_what_is_confirmed_is_found() {
        let mut search = Search::default();
        assert_eq!(round(&mut search, &[21, 31], |_| false).unconfirmed, [1]);
        assert_eq!(round(&mut search, &[51], |input| input > 40).findings, [51]);
    }
}
