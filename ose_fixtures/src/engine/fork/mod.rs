//! A run in a forked child, over an image between guard pages.

#![allow(unsafe_code)]

mod arena;
mod child;
mod output;
mod rust_runtime;
mod wait;

use std::io;

use nix::sys::signal::Signal;
use nix::sys::wait::WaitStatus;
use nix::unistd::{ForkResult, fork, getpid};

use self::arena::{Arena, Flush};
use super::{Guards, Job, Run, Settings, Trace};
use crate::Ending;

pub(super) fn run(job: &Job<'_>, settings: &Settings) -> io::Result<(Run, Option<Run>)> {
    let run = |flush| run_once(job, flush, settings);
    let first = run(if settings.guards == Guards::End { Flush::End } else { Flush::Start })?;
    if settings.guards != Guards::Both
        || job.subject.bytes.is_empty()
        || matches!(first.ending, Ending::OutOfBounds(_) | Ending::TimedOut(_))
    {
        return Ok((first, None));
    }
    let second = run(Flush::End)?;
    Ok(match second.ending {
        // An access out of bounds is the likely cause of whatever else went wrong.
        Ending::OutOfBounds(_) => (second, None),
        _ if first.ending == second.ending && first.trace.after == second.trace.after => {
            (first, None)
        }
        // That is no fault in itself: the image or the result may hold a pointer.
        _ => (first, Some(second)),
    })
}

fn run_once(
    job: &Job<'_>,
    flush: Flush,
    &Settings { timeout, is_rust, .. }: &Settings,
) -> io::Result<Run> {
    let mut arena = Arena::new(&job.subject.bytes, flush)?;
    let (reader, writer) = io::pipe()?;
    let parent = getpid();
    // SAFETY: the child runs the test's closure, whose limits `Transform` documents, and leaves by
    // `_exit`. It allocates, which the C libraries of Linux, macOS and the BSDs keep safe over a fork.
    let fork = || unsafe { fork() };
    if is_rust {
        rust_runtime::wrap_panic_hook(child::is_this_process);
    }
    let child = match if is_rust { rust_runtime::fork_clear_of_output(fork) } else { fork() }? {
        ForkResult::Child => child::run(job, &mut arena, &writer, parent, timeout),
        ForkResult::Parent { child } => child,
    };
    drop(writer);
    let (status, output) = wait::until_over(child, reader, timeout)?;

    let ending = match status {
        None => Ending::TimedOut(timeout),
        Some(WaitStatus::Signaled(_, Signal::SIGABRT, _)) => Ending::Aborted,
        Some(WaitStatus::Signaled(_, signal, _)) => {
            arena.out_of_bounds().map_or(Ending::Signalled(signal as i32), Ending::OutOfBounds)
        }
        // An exit code proves nothing: only a child that got to its end has left a result.
        Some(WaitStatus::Exited(_, code)) => arena.result().unwrap_or(Ending::Exited(code)),
        Some(other) => {
            return Err(io::Error::other(format!("unexpected state of the child: {other:?}")));
        }
    };
    let stray_address = arena.fault_address().filter(|_| matches!(ending, Ending::Signalled(_)));
    Ok(Run { ending, trace: Trace { output, stray_address, ..arena.memory().trace() } })
}
