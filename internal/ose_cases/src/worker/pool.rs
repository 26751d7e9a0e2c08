//! The command's side: workers for one built library, started as they are needed.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::net::Shutdown;
use std::ops::ControlFlow;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use ose_c::debug::demangled;
use ose_engine::Ending;
use ose_engine::isolation::{Execution, Mark, Run};
use ose_engine::screening::{Batch, CallError, Screening};
use ose_engine::supervisor::Child;
use serde::de::DeserializeOwned;

use super::DataMap;
use super::environment::environment;
use super::loaded::Loaded;
use super::protocol::{Load, RowRun, RowSeries, WorkerRequest, receive, send};
use super::symbolizer::Symbolizer;
use crate::build::{ANCHOR, Built, Library};
use crate::limits::{LAST_WORDS_LEN, WORKER_PATIENCE};

/// The function with which each coverage runtime writes its counts: GCC's, and Clang's two.
const COVERAGE_WRITERS: [&str; 3] = ["__gcov_exit", "__gcov_dump", "__llvm_profile_write_file"];

pub struct PoolSettings<'a> {
    /// The command that starts a worker.
    pub worker: &'a [OsString],
    pub functions: usize,
    /// Calls are made with no fork, and print where the command does.
    pub in_process: bool,
    /// The library is loaded in this very process too, if it can be, and the calls made here.
    pub loads_here: bool,
    /// The rest are as in `Load`.
    pub blocks: Vec<(u64, Mark)>,
    pub marks_every_run: bool,
    pub data: Option<DataMap>,
    pub is_shifted: bool,
    pub confines: bool,
}

impl<'a> PoolSettings<'a> {
    pub fn isolated(library: &'a Library<'_>, functions: usize) -> Self {
        Self {
            worker: &library.settings.worker,
            functions,
            in_process: false,
            loads_here: false,
            blocks: Vec::new(),
            marks_every_run: false,
            data: None,
            is_shifted: false,
            confines: library.settings.confines,
        }
    }
}

pub struct Pool {
    command: Vec<OsString>,
    environment: Vec<(&'static str, OsString)>,
    load: Load,
    in_process: bool,
    here: Option<Loaded>,
    idle: Mutex<Vec<Worker>>,
    pub symbolizer: Symbolizer,
}

type Ask<'a> = WorkerRequest<&'a RowRun, &'a Batch, &'a RowSeries>;

struct Worker {
    process: Child,
    socket: BufReader<UnixStream>,
    /// What it has printed, unless that goes to the command's own output.
    output: Option<File>,
}

impl Pool {
    /// Starts the first worker, so that a library that cannot be loaded is an error now.
    pub fn start(built: &Built, settings: PoolSettings<'_>) -> Result<Self> {
        let functions = built.file.functions()?;
        let address_of = |wanted: &str| {
            functions.iter().find(|(name, _)| *name == wanted).map(|&(_, address)| address)
        };
        let mut watchable = HashMap::<_, Vec<_>>::new();
        if built.is_watched {
            for &(name, address) in &functions {
                watchable.entry(demangled(name)).or_default().push(address);
            }
        }
        let load = Load {
            library: built.path.clone().into(),
            functions: settings.functions,
            anchor: address_of(ANCHOR),
            coverage_writer: COVERAGE_WRITERS.into_iter().find_map(address_of),
            watchable,
            blocks: settings.blocks,
            variables: built.variables.clone(),
            marks_every_run: settings.marks_every_run,
            data: settings.data,
            is_shifted: settings.is_shifted,
            coverage_folder: built.folder.clone().into(),
            confines: settings.confines,
        };
        let mut pool = Self {
            command: settings.worker.to_vec(),
            environment: environment(built),
            load,
            in_process: settings.in_process,
            here: None,
            idle: Mutex::default(),
            symbolizer: Symbolizer::new(built),
        };
        let first = pool.start_worker().context("cannot load the library")?;
        // A sanitizer's runtime cannot be loaded into a process that is already running.
        if settings.loads_here && built.preload.is_empty() {
            pool.here = Some(Loaded::open(&pool.load).context("cannot load the library")?);
        } else {
            pool.idle = Mutex::new(vec![first]);
        }
        Ok(pool)
    }

    pub fn run(&self, job: &RowRun) -> Vec<Run> {
        if let Some(loaded) = &self.here {
            return loaded.run(job, None);
        }
        // It may run twice.
        let patience = (!self.in_process)
            .then(|| job.settings.timeout.saturating_mul(2).saturating_add(WORKER_PATIENCE));
        let mut runs: Vec<Run> = self
            .ask(&WorkerRequest::Run(job), patience)
            .unwrap_or_else(|error| vec![Run::not_made(format!("{error:#}"))]);
        for run in runs.iter_mut().filter(|run| run.is_sanitizer_report) {
            run.output = self.symbolizer.name_stacks(&run.output);
        }
        runs
    }

    pub fn screen(&self, function: usize, batch: &Batch) -> Result<Screening, CallError> {
        self.ask(&WorkerRequest::Screen { function, batch }, Some(WORKER_PATIENCE))
            .map_err(|error| CallError::Target(format!("{error:#}")))?
    }

    pub fn run_rows(&self, series: &RowSeries) -> Result<Vec<Execution<Run>>, CallError> {
        self.ask(&WorkerRequest::Rows(series), Some(WORKER_PATIENCE))
            .map_err(|error| CallError::Target(format!("{error:#}")))?
    }

    pub(crate) fn can_watch(&self, function: &str) -> bool {
        self.load.watchable.contains_key(function)
    }

    /// The addresses of the blocks that have been marked as run.
    pub fn coverage(&self) -> HashSet<u64> {
        if let Some(loaded) = &self.here {
            return loaded.that_have_run(&self.load.blocks).into_iter().collect();
        }
        let ask = |worker: &mut Worker| {
            worker.ask::<Vec<u64>>(&Ask::Coverage, Some(WORKER_PATIENCE)).unwrap_or_default()
        };
        self.idle().iter_mut().flat_map(ask).collect()
    }

    /// The library, if it is loaded in this very process.
    pub fn here(&self) -> Option<&Loaded> {
        self.here.as_ref()
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Worker>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn ask<T: DeserializeOwned>(&self, request: &Ask<'_>, patience: Option<Duration>) -> Result<T> {
        let waiting = self.idle().pop();
        let mut worker = waiting.map_or_else(|| self.start_worker(), Ok)?;
        let answer = worker
            .ask(request, patience)
            .map_err(|_| anyhow!("the process that holds the library {}", worker.last_words()))?;
        self.idle().push(worker);
        Ok(answer)
    }

    fn start_worker(&self) -> Result<Worker> {
        let (ours, theirs) = UnixStream::pair()?;
        let mut command = Command::new(&self.command[0]);
        command
            .args(&self.command[1..])
            .envs(self.environment.iter().cloned())
            .stdin(OwnedFd::from(theirs));
        let output = (!self.in_process).then(tempfile::tempfile).transpose()?;
        if let Some(output) = &output {
            // Ctrl-C must reach only the command, so that the worker lives to end its child.
            command.stdout(output.try_clone()?).stderr(output.try_clone()?).process_group(0);
        }
        let process = Child::spawn(command, []).context("cannot start a process for it")?;

        let mut worker = Worker { process, socket: BufReader::new(ours), output };
        let loaded: Result<(), CallError> = worker
            .ask(&self.load, Some(2 * WORKER_PATIENCE))
            .map_err(|_| anyhow!("it {}", worker.last_words()))?;
        Ok(loaded.map(|()| worker)?)
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.here.iter().for_each(Loaded::write_coverage);
    }
}

impl Worker {
    fn ask<T: DeserializeOwned>(
        &mut self,
        message: &impl serde::Serialize,
        patience: Option<Duration>,
    ) -> io::Result<T> {
        self.socket.get_ref().set_read_timeout(patience)?;
        send(self.socket.get_ref(), message)?;
        receive(&mut self.socket)
    }

    /// Ends a worker that has not answered, and says what became of it.
    fn last_words(&mut self) -> String {
        let ending = match self.process.kill().map(|status| (status.code(), status.signal())) {
            Ok((Some(code), _)) => Ending::<()>::Exited(code),
            Ok((_, Some(nix::libc::SIGABRT))) => Ending::Aborted,
            Ok((_, Some(nix::libc::SIGALRM))) => Ending::TimedOut(WORKER_PATIENCE),
            Ok((_, signal)) => Ending::Signalled(signal.unwrap_or_default()),
            Err(error) => Ending::NotRun(error.to_string()),
        };
        let mut printed = Vec::new();
        if let Some(output) = &mut self.output {
            let _ = output
                .rewind()
                .and_then(|()| output.take(LAST_WORDS_LEN).read_to_end(&mut printed));
        }
        format!("{ending}\n{}", String::from_utf8_lossy(&printed)).trim_end().into()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // It writes any coverage data, and exits, when it sees the end of its socket.
        let _ = self.socket.get_ref().shutdown(Shutdown::Both);
        let _ = self.process.wait(WORKER_PATIENCE, None, &mut |_, _| ControlFlow::Continue(()));
    }
}
