//! The search, on numbers.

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
    most_shrinks: usize,
}

const DIGITS: Digits = Digits { is_real: |_| true, most_shrinks: usize::MAX };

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

    fn most_shrinks(&self) -> usize {
        self.most_shrinks
    }
}

fn round(search: &mut Search<i32>, inputs: &[i32], mut oracle: Digits) -> Pursued<i32, i32> {
    let mut source = Numbers { inputs: inputs.into(), learnt: Vec::new() };
    let pursued = search.round(&mut source, &mut oracle).unwrap();
    assert_eq!(source.learnt, Vec::from_iter(inputs.iter().map(|input| 2 * input)));
    pursued
}

#[test]
fn each_sign_is_found_once_and_shrinking_keeps_to_it() {
    let mut search = Search::default();
    assert_eq!(round(&mut search, &[3, 57, 42, 97], DIGITS).findings, [17, 12]);
    assert_eq!(round(&mut search, &[27, 33], DIGITS).findings, [13]);
}

#[test]
fn a_failure_with_room_makes_one_without_needless_and_not_the_reverse() {
    let mut search = Search::default();
    assert_eq!(round(&mut search, &[-21, 31, -42], DIGITS).findings, [11, -12]);
    assert_eq!(round(&mut search, &[-52, 62], DIGITS).findings, [12]);
}

#[test]
fn only_what_is_confirmed_is_found() {
    let mut search = Search::default();
    assert_eq!(
        round(&mut search, &[21, 31], Digits { is_real: |_| false, ..DIGITS }).unconfirmed,
        [1]
    );
    assert_eq!(
        round(&mut search, &[51], Digits { is_real: |input| input > 40, ..DIGITS }).findings,
        [51]
    );
}

#[test]
fn shrinking_stops_at_the_oracles_limit() {
    let with = |input, most_shrinks| {
        round(&mut Search::default(), &[input], Digits { most_shrinks, ..DIGITS }).findings
    };
    assert_eq!([with(57, 0), with(57, 1)], [[57], [17]]);
}
