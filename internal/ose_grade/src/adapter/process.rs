//! One run of an adapter: lines in and lines out, with no call that can block for good.

use std::ffi::OsString;
use std::io::{self, PipeReader, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::signal::Signal;

use super::error_output::ErrorOutput;
use super::family::Family;
use crate::limits::MAX_ANSWER_LEN;

/// A child can keep the pipes open after the adapter has ended, so its end must be looked for.
const LOOK_EVERY: Duration = Duration::from_millis(10);

/// Enough reads to empty a pipe of Linux's largest default size, 1 MiB.
const READS_TO_EMPTY: usize = 16;

pub(super) enum Heard {
    Line(String),
    /// A line that passes the limit.
    Flood,
    Ended(ExitStatus),
    Nothing,
}

pub(super) struct Process {
    family: Family,
    requests: Option<Sender<String>>,
    /// Its standard output and error, until they end.
    pipes: [Option<PipeReader>; 2],
    unread: Vec<u8>,
    pub errors: ErrorOutput,
}

impl Process {
    pub fn spawn(program: &OsString, arguments: &[OsString]) -> io::Result<Self> {
        let (input, mut to_input) = io::pipe()?;
        let ((from_output, output), (from_errors, errors)) = (io::pipe()?, io::pipe()?);
        let family = Family::spawn(
            Command::new(program)
                .args(arguments)
                .stdin(Stdio::from(input))
                .stdout(output)
                .stderr(errors),
        )?;
        let (requests, to_write) = mpsc::channel::<String>();
        thread::spawn(move || {
            to_write.iter().try_for_each(|line| to_input.write_all(line.as_bytes()))
        });
        Ok(Self {
            family,
            requests: Some(requests),
            pipes: [Some(from_output), Some(from_errors)],
            unread: Vec::new(),
            errors: ErrorOutput::default(),
        })
    }

    /// An adapter that reads no more is found out by its silence.
    pub fn say(&self, line: &str) {
        let _ = self.requests.as_ref().map(|requests| requests.send(format!("{line}\n")));
    }

    pub fn close_input(&mut self) {
        self.requests = None;
    }

    /// What it has written already.
    pub fn unread(&mut self) -> Option<Heard> {
        self.read_within(Duration::ZERO);
        self.take_line()
    }

    /// By the time that this returns, `errors` has all that was printed before what was heard.
    pub fn hear(&mut self, limit: Duration) -> Heard {
        let start = Instant::now();
        let heard = loop {
            if let Some(heard) = self.take_line() {
                break heard;
            }
            // Asked first, so that its last line is not taken for missing.
            let status = self.family.head.try_wait().ok().flatten();
            let has_output = self.read_within(match (&self.pipes[0], status) {
                (None, _) => LOOK_EVERY / 10,
                (_, None) => LOOK_EVERY,
                (_, Some(_)) => 10 * LOOK_EVERY,
            });
            match status {
                Some(status) if !has_output => break Heard::Ended(status),
                _ if start.elapsed() >= limit => break self.take_line().unwrap_or(Heard::Nothing),
                _ => {}
            }
        };
        let output = self.pipes[0].take();
        let _ = (0..READS_TO_EMPTY).all(|_| self.read_within(Duration::ZERO));
        self.pipes[0] = output;
        heard
    }

    /// Ends it and all that it started, and returns how many processes it had left running.
    pub fn end(&mut self) -> usize {
        self.family.end()
    }

    /// Half a line before a crash is no answer.
    fn take_line(&mut self) -> Option<Heard> {
        let start = &self.unread[..self.unread.len().min(MAX_ANSWER_LEN)];
        let Some(end) = start.iter().position(|&byte| byte == b'\n') else {
            return (start.len() == MAX_ANSWER_LEN).then_some(Heard::Flood);
        };
        let line: Vec<_> = self.unread.drain(..=end).collect();
        Some(Heard::Line(encoding_rs::UTF_8.decode(&line).0.trim().into()))
    }

    /// Waits for output, and returns whether there was any.
    fn read_within(&mut self, limit: Duration) -> bool {
        let open = self.pipes.iter().flatten();
        let mut polled: Vec<_> =
            open.map(|pipe| PollFd::new(pipe.as_fd(), PollFlags::POLLIN)).collect();
        let _ = poll(&mut polled, PollTimeout::try_from(limit).unwrap_or(PollTimeout::MAX));
        let ready: Vec<_> = polled.iter().map(|polled| polled.any() == Some(true)).collect();
        let (mut is_ready, mut buffer) = (ready.iter(), [0; 1 << 16]);
        for (index, slot) in self.pipes.iter_mut().enumerate() {
            let Some(pipe) = slot.as_mut().filter(|_| is_ready.next() == Some(&true)) else {
                continue;
            };
            match pipe.read(&mut buffer) {
                Ok(len @ 1..) if index == 0 => self.unread.extend(&buffer[..len]),
                Ok(len @ 1..) => self.errors.push(&buffer[..len]),
                _ => *slot = None,
            }
        }
        ready.contains(&true)
    }
}

/// How a process ended, as the rest of a sentence.
pub(super) fn ending(status: ExitStatus) -> String {
    match (status.signal().and_then(|signal| Signal::try_from(signal).ok()), status.code()) {
        (Some(signal), _) => format!("was killed by {signal}"),
        (None, Some(code)) => format!("exited with code {code}"),
        (None, None) => format!("ended ({status})"),
    }
}
