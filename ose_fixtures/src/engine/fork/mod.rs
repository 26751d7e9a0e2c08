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
use super::{Guards, Job, Settings, Trace};
use crate::Ending;

type Run = (Ending<Vec<u8>>, Trace);

pub(super) fn run(job: &Job<'_>, settings: &Settings) -> io::Result<Run> {
    let run = |flush| run_once(job, flush, settings);
    match settings.guards {
        Guards::Start => return run(Flush::Start),
        Guards::End => return run(Flush::End),
        Guards::Both => {}
    }
    let first = run(Flush::Start)?;
    if job.subject.bytes.is_empty()
        || matches!(first.0, Ending::OutOfBounds(_) | Ending::TimedOut(_))
    {
        return Ok(first);
    }
    let second = run(Flush::End)?;
    // An access out of bounds is the likely cause of whatever else went wrong.
    Ok(match (&first.0, &second.0) {
        (_, Ending::Returned(_)) => first,
        (Ending::Returned(_), _) | (_, Ending::OutOfBounds(_)) => second,
        _ => first,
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
    Ok((ending, Trace { output, stray_address, ..arena.memory().trace() }))
}
