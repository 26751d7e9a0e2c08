//! One run of an adapter: lines in and lines out, with no call that can block for good.

use std::ffi::OsString;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use ose_engine::Ending;
use ose_engine::supervisor::{Child, Waited, orphans};

use super::error_output::ErrorOutput;
use crate::limits::MAX_ANSWER_LEN;

/// How long a last line may take to come through a filter, once the adapter has ended.
const LINGER: Duration = Duration::from_millis(100);

pub(super) enum Reply {
    Line(String),
    /// A line that passes the limit.
    Flood,
    Ended(ExitStatus),
    Nothing,
}

pub(super) struct AdapterProcess {
    child: Child,
    requests: Option<Sender<String>>,
    unread: Vec<u8>,
    pub errors: ErrorOutput,
    // After the child, since fields are dropped in order.
    _orphans: Orphans,
}

struct Orphans;

impl Drop for Orphans {
    fn drop(&mut self) {
        orphans::end();
    }
}

impl AdapterProcess {
    pub fn spawn(program: &OsString, arguments: &[OsString]) -> io::Result<Self> {
        let (input, mut to_input) = io::pipe()?;
        let ((from_output, output), (from_errors, errors)) = (io::pipe()?, io::pipe()?);
        let mut command = Command::new(program);
        command.args(arguments).stdin(input).stdout(output).stderr(errors);
        orphans::adopt();
        let child = Child::spawn_tethered(command, [from_output, from_errors])?;
        let (requests, to_write) = mpsc::channel::<String>();
        thread::spawn(move || {
            to_write.iter().try_for_each(|line| to_input.write_all(line.as_bytes()))
        });
        Ok(Self {
            child,
            requests: Some(requests),
            unread: Vec::new(),
            errors: ErrorOutput::default(),
            _orphans: Orphans,
        })
    }

    /// An adapter that reads no more is found out by its silence.
    pub fn write(&self, text: &str) {
        let _ = self.requests.as_ref().map(|requests| requests.send(text.into()));
    }

    pub fn close_input(&mut self) {
        self.requests = None;
    }

    /// What it has written already.
    pub fn unread(&mut self) -> Option<Reply> {
        self.drain(Duration::ZERO);
        self.take_line()
    }

    /// By the time that this returns, `errors` has all that was printed before what was heard.
    pub fn hear(&mut self, limit: Duration) -> Reply {
        if let Some(heard) = self.unread() {
            return heard;
        }
        let Self { child, unread, errors, .. } = self;
        let waited = child.wait(limit, None, &mut |pipe, bytes| keep(pipe, bytes, unread, errors));
        let status = if let Ok(Waited::Ended(status)) = waited { Some(status) } else { None };
        self.drain(if status.is_some() { LINGER } else { Duration::ZERO });
        self.take_line().or(status.map(Reply::Ended)).unwrap_or(Reply::Nothing)
    }

    /// Whether processes that it started have outlived it.
    pub fn has_left_any_running(&self) -> bool {
        self.child.left_running() > 0
    }

    /// Half a line before a crash is no answer.
    fn take_line(&mut self) -> Option<Reply> {
        let start = &self.unread[..self.unread.len().min(MAX_ANSWER_LEN)];
        let Some(end) = start.iter().position(|&byte| byte == b'\n') else {
            return (start.len() == MAX_ANSWER_LEN).then_some(Reply::Flood);
        };
        let line: Vec<_> = self.unread.drain(..=end).collect();
        Some(Reply::Line(encoding_rs::UTF_8.decode(&line).0.trim().into()))
    }

    fn drain(&mut self, patience: Duration) {
        let Self { child, unread, errors, .. } = self;
        let _ = child.drain(patience, &mut |pipe, bytes| {
            let _ = keep(pipe, bytes, unread, errors);
            ControlFlow::Continue(())
        });
    }
}

/// Pipe 0 is standard output. It breaks once there is a line, or too much for one.
fn keep(
    pipe: usize,
    bytes: &[u8],
    unread: &mut Vec<u8>,
    errors: &mut ErrorOutput,
) -> ControlFlow<()> {
    if pipe == 0 {
        unread.extend(bytes)
    } else {
        errors.push(bytes)
    }
    let is_enough = pipe == 0 && (bytes.contains(&b'\n') || unread.len() >= MAX_ANSWER_LEN);
    if is_enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

/// How a process ended, as the rest of a sentence.
pub(super) fn ending(status: ExitStatus) -> String {
    match status.signal() {
        Some(signal) => Ending::<()>::Signalled(signal).to_string(),
        None => format!("exited with code {}", status.code().unwrap_or_default()),
    }
}
