//! Grading a Rust library, with no process between.

use std::fmt::{self, Display};

use std::sync::{Arc, mpsc};
use std::thread;

use ose_ctosc::Packet;
use ose_grade::{ANSWER_TIME, Answer, Job, KnownList, Scorecard, Task, Trial, requests, tokens};
use ose_validate::Framing;

use crate::assert::for_panic;
use crate::panics::catch_panic;

/// How a library did on the suite. It prints as the report of `ose-verify grade`.
#[derive(Debug)]
#[must_use = "call `assert`, or nothing is checked"]
pub struct Grade(Scorecard);

impl Grade {
    /// Also fails a harmless vector that was read as meant.
    pub fn strict(self) -> Self {
        Self(self.0.strict())
    }

    /// Expects the failures in `list`, which is as for `ose-verify grade --known`: a vector's name
    /// a line. One that no longer fails is a failure.
    ///
    /// # Panics
    ///
    /// A line of the list names no vector.
    #[track_caller]
    pub fn known(self, list: &str) -> Self {
        match KnownList::parse(list) {
            Ok(known) => Self(self.0.excusing(known)),
            Err(error) => panic!("in the known failures, {error}"),
        }
    }

    /// A line for each failure, to save in a file for [`known`](Self::known).
    pub fn known_list(&self) -> String {
        KnownList::revise("", self.0.trials()).expect("an empty list is well-formed")
    }

    /// Whether the library passes.
    pub fn is_ok(&self) -> bool {
        self.0.is_ok()
    }

    /// Panics with the report unless the library passes.
    #[track_caller]
    pub fn assert(&self) {
        assert!(
            self.is_ok(),
            "{}\nhelp: to expect these failures, save `known_list()` and pass it to `known`",
            for_panic(self)
        );
    }
}

/// The alternate form, `{:#}`, has ANSI colours.
impl Display for Grade {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Gives `decode` the bytes of every vector. It returns what the library read, or why it refused.
///
/// A panic fails that vector. The closure runs on this thread, so if it hangs the test does.
///
/// ```should_panic
/// use ose_fixtures::{Packet, grade_decoder};
///
/// grade_decoder(|_bytes| Err::<Packet, _>("this one refuses everything")).assert();
/// ```
pub fn grade_decoder<E: Display>(mut decode: impl FnMut(&[u8]) -> Result<Packet, E>) -> Grade {
    grade(Job::Decode, |task| {
        let Task::Decode(vector) = task else { return None };
        Some(answer(|| decode(vector.bytes()).map(|packet| Answer::Read(tokens(&packet)))))
    })
}

/// Gives `encode` every packet that an encoder is asked for. It returns what the library wrote,
/// or why it could not. A panic fails that vector.
pub fn grade_encoder<E: Display>(mut encode: impl FnMut(&Packet) -> Result<Vec<u8>, E>) -> Grade {
    grade(Job::Encode, |task| {
        let Task::Encode(vector) = task else { return None };
        Some(answer(|| encode(vector.packet()).map(Answer::Wrote)))
    })
}

/// Gives `matches` a pattern and an address. It returns whether they match, or why it cannot say.
///
/// Many matchers take years over a few of the patterns, so each call has a thread of its own. One
/// that takes over two seconds fails, and is left to run until the tests end.
pub fn grade_matcher<E: Display>(
    matches: impl Fn(&str, &str) -> Result<bool, E> + Send + Sync + 'static,
) -> Grade {
    let matches = Arc::new(matches);
    grade(Job::Match, |task| {
        let Task::Match { pattern, address, .. } = task.clone() else { return None };
        let (matches, (sender, receiver)) = (matches.clone(), mpsc::channel());
        thread::spawn(move || {
            sender.send(answer(|| matches(&pattern, &address).map(Answer::Matched))).is_ok()
        });
        Some(
            receiver
                .recv_timeout(ANSWER_TIME)
                .unwrap_or_else(|_| Answer::Hung(format!("it gave no answer in {ANSWER_TIME:?}"))),
        )
    })
}

/// Gives `frame` a packet. It returns the bytes that the library would send with this `framing`.
pub fn grade_framer<E: Display>(
    framing: Framing,
    mut frame: impl FnMut(&[u8]) -> Result<Vec<u8>, E>,
) -> Grade {
    grade(Job::Stream, |task| match task {
        Task::Frame { framing: own, packet } if *own == framing => {
            Some(answer(|| frame(packet).map(Answer::Wrote)))
        }
        _ => None,
    })
}

/// Gives `unframe` each read of a new connection with this `framing`. It returns the packets that
/// the library has delivered by the end of the last.
pub fn grade_unframer<E: Display>(
    framing: Framing,
    mut unframe: impl FnMut(&[Vec<u8>]) -> Result<Vec<Vec<u8>>, E>,
) -> Grade {
    grade(Job::Stream, |task| match task {
        Task::Unframe { framing: own, reads, .. } if *own == framing => {
            Some(answer(|| unframe(reads).map(Answer::Delivered)))
        }
        _ => None,
    })
}

fn answer<E: Display>(ask: impl FnOnce() -> Result<Answer, E>) -> Answer {
    match catch_panic(ask) {
        Ok(answer) => answer.unwrap_or_else(|why| Answer::Rejected(why.to_string())),
        Err(panic) => Answer::Crashed(panic.to_string()),
    }
}

/// `ask` gives `None` for a task that is not its own.
fn grade(job: Job, mut ask: impl FnMut(&Task) -> Option<Answer>) -> Grade {
    let trials = requests(&[job])
        .filter_map(|request| ask(&request.task).map(|answer| Trial::new(request, answer)))
        .collect();
    Grade(Scorecard::new(trials, None))
}
