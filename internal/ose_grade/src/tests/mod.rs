//! Verdicts on answers that are written by hand, as `docs/grading.md` has an adapter write them.

mod answer;
mod consistency;
mod judge;
mod known;
mod results;
mod token;

use std::sync::LazyLock;

use ose_validate::Framing;

use crate::Failing::*;
use crate::TrialStatus::*;
use crate::feature::{Delivery, Feature, Syntax};
use crate::{Answer, Class, Job, Request, Scorecard, Task, Trial, TrialStatus, requests};

/// `"/a"(1)`.
const CORE: &str = "arguments-1";
/// `"/a"(true)`.
const OPTIONAL: &str = "true.last";
/// `"/a"(1)`, with dirt after its type tags.
const HARMLESS: &str = "tags-dirty.message";
/// `"xa"(1)`.
const MALFORMED: &str = "address-no-slash.message";
/// `"/a"(1)`, with no type tags.
const OPEN: &str = "tags-absent.message";

/// A bundle whose first message is malformed.
const BAD_ELEMENT: &str = "address-no-slash.message.first-element";
/// A bundle whose first message has an unknown type tag.
const UNKNOWN_ELEMENT: &str = "tags-unknown-first.message.first-element";
/// Any vector named `….first-element`, read without that element.
const SECOND_ONLY: &str = "ok {:0000000000000001 a:2f62 i:16909060 }";

/// `"/a"(1)`, read rightly and written rightly.
const READ: &str = "ok a:2f61 i:1";
const WRITTEN: &str = "ok 2f6100002c69000000000001";

static SUITE: LazyLock<Vec<Request>> = LazyLock::new(|| requests(&Job::USUAL).collect());

fn request(job: Job, name: &str) -> Request {
    let found = SUITE.iter().find(|request| request.job() == job && request.name == name);
    found.unwrap_or_else(|| panic!("there is no `{job} {name}`")).clone()
}

fn made_up(feature: Feature, class: Class, task: Task) -> Request {
    Request::new(feature, class, "made-up".into(), String::new(), task)
}

fn matching(class: Class, pattern: &str, address: &str, matches: bool) -> Request {
    let task = Task::Match { pattern: pattern.into(), address: address.into(), matches };
    made_up(Feature::Pattern(Syntax::Plain), class, task)
}

/// Asks for the bytes `01 c0` to be framed.
fn frame(framing: Framing) -> Request {
    let task = Task::Frame { framing, packet: vec![0x01, 0xc0] };
    made_up(Feature::Size(Delivery::Sent), Class::Core, task)
}

/// Asks for the packets `01` and `02` to be taken from a stream.
fn unframe(framing: Framing) -> Request {
    let stream: &[u8] = match framing {
        Framing::Slip => b"\xc0\x01\xc0\xc0\x02\xc0",
        _ => b"\0\0\0\x01\x01\0\0\0\x01\x02",
    };
    let task =
        Task::Unframe { framing, reads: vec![stream.into()], packets: vec![vec![1], vec![2]] };
    made_up(Feature::Size(Delivery::Several), Class::Core, task)
}

fn answered(request: Request, line: &str) -> Trial {
    let answer = Answer::parse(line, &request).unwrap();
    Trial::new(request, answer)
}

fn decoded(name: &str, line: &str) -> Trial {
    answered(request(Job::Decode, name), line)
}

fn encoded(name: &str, line: &str) -> Trial {
    answered(request(Job::Encode, name), line)
}

/// For what becomes of a decoder that writes no line.
fn unanswered(name: &str, answer: Answer) -> Trial {
    Trial::new(request(Job::Decode, name), answer)
}

fn rightly(job: Job, name: &str) -> Trial {
    let request = request(job, name);
    let line = request.right_answer().unwrap_or("reject".into());
    answered(request, &line)
}

fn scorecard(trials: impl Into<Vec<Trial>>) -> Scorecard {
    Scorecard::new(trials.into(), None)
}

fn statuses(scorecard: &Scorecard) -> Vec<TrialStatus> {
    scorecard.trials().iter().map(|trial| trial.status).collect()
}
