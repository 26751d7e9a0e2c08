//! The worker's side: load one library, then answer requests until the command has gone.

use std::fs::File;
use std::io::{self, BufReader};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

use nix::unistd::{alarm, dup2_stdin};
use ose_engine::supervisor::orphans;

use super::leaks;
use super::loaded::{Loaded, exit};
use super::protocol::{Load, WorkerRequest, receive, send};
use crate::limits::WORKER_PATIENCE;

/// Names the libraries that the loader puts before all others.
pub(super) const PRELOAD: &str =
    if cfg!(target_vendor = "apple") { "DYLD_INSERT_LIBRARIES" } else { "LD_PRELOAD" };

/// Holds the user's own value of that while ours is in its place.
pub(super) const USERS_PRELOAD: &str = "OSE_VERIFY_LD_PRELOAD";

/// Makes this process a worker. Its standard input is a socket to the command that started it.
pub fn serve() -> ! {
    exit(if answer_requests().is_ok() { 0 } else { 2 })
}

fn answer_requests() -> io::Result<()> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    dup2_stdin(File::open("/dev/null")?)?;
    restore_preload();
    orphans::adopt();

    let mut requests = BufReader::new(&socket);
    let load: Load = receive(&mut requests)?;
    if load.is_shifted {
        shift_memory();
    }
    // A constructor that hangs must not outlive the command.
    alarm::set(WORKER_PATIENCE.as_secs() as u32);
    let loaded = Loaded::open(&load);
    alarm::cancel();
    leaks::follow_heap();
    send(&socket, &loaded.as_ref().map(drop))?;
    let Ok(loaded) = loaded else { return Ok(()) };

    let mut has_called_here = false;
    let mut next_request = || {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        super::allocator::trim();
        receive::<WorkerRequest>(&mut requests)
    };
    while let Ok(request) = next_request() {
        match request {
            WorkerRequest::Run(job) => {
                has_called_here |= job.settings.in_process;
                let runs = loaded.run(&job, Some(socket.as_fd()));
                orphans::end();
                send(&socket, &runs)?;
            }
            WorkerRequest::Rows(series) => {
                let runs = loaded.run_rows(&series, Some(socket.as_fd()));
                orphans::end();
                send(&socket, &runs)?;
            }
            WorkerRequest::Coverage => send(&socket, &loaded.that_have_run(&load.blocks))?,
            WorkerRequest::Screen { function, batch } => {
                let screening = loaded.screen(function, &batch, Some(socket.as_fd()));
                orphans::end();
                send(&socket, &screening)?;
            }
        }
    }
    if has_called_here {
        loaded.write_coverage();
    }
    Ok(())
}

/// A sanitizer keeps blocks of each size apart, so each size needs a block to move it on. The
/// largest also moves whatever is mapped after it.
#[allow(unsafe_code)]
fn shift_memory() {
    let lens = std::iter::successors(Some(1), |len| Some(len + len / 8 + 8));
    for len in lens.take_while(|&len| len < 1 << 17).chain([1 << 22]) {
        // SAFETY: the block is never used.
        std::hint::black_box(unsafe { nix::libc::calloc(len, 1) });
    }
}

/// A program that a case starts was not built with our sanitizer.
#[allow(unsafe_code)]
fn restore_preload() {
    if let Some(users) = std::env::var_os(USERS_PRELOAD) {
        // SAFETY: there is no other thread yet.
        unsafe { std::env::set_var(PRELOAD, users) };
    }
}
