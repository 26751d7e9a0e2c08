//! Says what is under way: on a terminal in a line that changes, and in a log in a line now and then.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ose_cases::Activity;

use super::{GREEN, status};

/// A log gets its first line once building has taken this long, and then one at the second interval.
const FIRST_SILENCE: Duration = Duration::from_secs(5);
const LATER_SILENCE: Duration = Duration::from_secs(10);

/// It is gone when it is dropped.
pub(crate) struct Progress {
    bar: ProgressBar,
    log: Option<Sender<Activity>>,
}

impl Progress {
    pub fn start() -> Self {
        let bar = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        if bar.is_hidden() {
            let (log, activities) = mpsc::channel();
            let write = |what: &str| status(GREEN, "progress:", what);
            thread::spawn(move || keep_log(&activities, [FIRST_SILENCE, LATER_SILENCE], write));
            return Self { bar, log: Some(log) };
        }
        let style = ProgressStyle::with_template("{spinner} {elapsed:>3} {wide_msg}");
        bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
        bar.enable_steady_tick(Duration::from_millis(120));
        Self { bar, log: None }
    }

    /// It has no thread, and shows nothing.
    pub fn hidden() -> Self {
        Self { bar: ProgressBar::hidden(), log: None }
    }

    pub fn show(&self, activity: Activity) {
        match (&self.log, activity) {
            (Some(log), activity) => drop(log.send(activity)),
            (None, Activity::Building(what) | Activity::Running(what)) => {
                self.bar.set_message(what);
            }
        }
    }

    /// Keeps out of the way of what `print` writes.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }

    pub fn finish(&self) {
        self.show(Activity::Running(String::new()));
        self.bar.finish_and_clear();
    }
}

/// Only building is logged. How long all else takes is the user's choice, or shows in its results.
fn keep_log(activities: &Receiver<Activity>, [first, later]: [Duration; 2], write: impl Fn(&str)) {
    let mut building = None::<(String, Instant)>;
    loop {
        let due = building.as_ref().map(|&(_, due)| due);
        let patience = due.map_or(Duration::MAX, |due| due.duration_since(Instant::now()));
        building = match activities.recv_timeout(patience) {
            Ok(Activity::Building(what)) => Some((what, due.unwrap_or(Instant::now() + first))),
            Ok(Activity::Running(_)) => None,
            Err(RecvTimeoutError::Disconnected) => return,
            Err(RecvTimeoutError::Timeout) => building.map(|(what, _)| {
                write(&what);
                (what, Instant::now() + later)
            }),
        };
    }
}

#[test]
fn a_log_hears_of_the_latest_build_step_once_it_has_waited() {
    let (log, activities) = mpsc::channel();
    let (written, lines) = mpsc::channel();
    let steps = [Activity::Running, Activity::Building, Activity::Building];
    steps.iter().zip(["a", "b", "c"]).for_each(|(step, what)| log.send(step(what.into())).unwrap());
    let write = move |what: &str| written.send(what.to_owned()).unwrap();
    thread::spawn(move || {
        keep_log(&activities, [Duration::ZERO, Duration::from_secs(3600)], write)
    });
    assert_eq!(lines.recv().unwrap(), "c");
    log.send(Activity::Running("d".into())).unwrap();
    log.send(Activity::Building("e".into())).unwrap();
    assert_eq!(lines.recv().unwrap(), "e");
    drop(log);
    assert!(lines.recv().is_err());
}
