//! A built library in this process, and the calls between it and the engine.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::Path;

use anyhow::{Result, anyhow, bail};
use ose_fixtures::internal::Stage;
use ose_fixtures::{Ending, Transform};
use serde::{Deserialize, Serialize};

use super::glue::TABLE;
use crate::case::{Action, Plan, Returns};
use crate::limits::DEFAULT_STEP_LIMIT;

/// What a case's C told us.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Observed {
    pub returned: Returned,
    pub conditions: Vec<bool>,
    pub reached_end: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) enum Returned {
    #[default]
    Null,
    Int(i64),
    Float(f64),
    Bytes(Vec<u8>),
}

type CaseFunction = unsafe extern "C" fn(&Host<'_, '_, '_>);

/// `struct ose_verify_host` in `glue.rs` is the other half.
#[repr(C)]
struct Host<'s, 'r, 'm> {
    state: *mut State<'r, 'm>,
    bundle: *mut u8,
    case_name: *const c_char,
    begin_call: extern "C" fn(&'s mut State<'r, 'm>),
    next_step: extern "C" fn(&'s mut State<'r, 'm>, c_int) -> c_int,
    returned_int: extern "C" fn(&'s mut State<'r, 'm>, i64),
    returned_float: extern "C" fn(&'s mut State<'r, 'm>, f64),
    returned_pointer: unsafe extern "C" fn(&'s mut State<'r, 'm>, *const c_void),
    end_call: extern "C" fn(&'s mut State<'r, 'm>),
    condition: extern "C" fn(&'s mut State<'r, 'm>, c_int),
    end_case: extern "C" fn(&'s mut State<'r, 'm>),
}

struct State<'r, 'm> {
    stage: &'r mut Stage<'m>,
    plan: &'r Plan<'r>,
    observed: Observed,
}

/// It stays loaded, since unloading would run the library's destructors outside isolation.
pub(crate) struct Loaded {
    functions: &'static [CaseFunction],
}

impl Loaded {
    /// `count` is the number of plans in the unit that `path` was built from.
    pub fn open(path: &Path, count: usize) -> Result<Self> {
        // Loading runs the library's constructors, so it is first tried where a crash does no harm.
        let trial = Transform::null()
            .when(|_| Self::open_here(path, count).err().map(|error| format!("{error:#}")));
        match trial.ending() {
            Ending::Returned(None) => Self::open_here(path, count),
            Ending::Returned(Some(cause)) => bail!("cannot load the library: {cause}"),
            other => bail!(
                format!("cannot load the library: it {other}\n{}", trial.output())
                    .trim_end()
                    .to_owned()
            ),
        }
    }

    #[cfg(unix)]
    fn open_here(path: &Path, count: usize) -> Result<Self> {
        use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};
        // The loader names the cached file, which means nothing to the user.
        let cause = |error| {
            anyhow!(
                format!("{:#}", anyhow::Error::new(error))
                    .rsplit(".so: ")
                    .next()
                    .unwrap_or_default()
                    .to_owned()
            )
        };
        // SAFETY: running the project's code is the command's stated job.
        let library =
            unsafe { Library::open(Some(std::path::absolute(path)?), RTLD_NOW | RTLD_LOCAL) }
                .map_err(cause)?;
        // SAFETY: the unit defines this symbol as an array of `count` such functions and a null.
        let functions = unsafe {
            std::slice::from_raw_parts(
                *library.get::<*const CaseFunction>(TABLE).map_err(cause)?,
                count,
            )
        };
        std::mem::forget(library);
        Ok(Self { functions })
    }

    #[cfg(not(unix))]
    fn open_here(_: &Path, _: usize) -> Result<Self> {
        Err(anyhow!("{TABLE} can be loaded only on Unix"))
    }

    pub fn call(&self, index: usize, plan: &Plan<'_>, stage: &mut Stage<'_>) -> Observed {
        let name = CString::new(plan.name.replace('\0', "\\0")).unwrap_or_default();
        let bundle = stage.bundle().as_mut_ptr();
        let mut state = State { stage, plan, observed: Observed::default() };
        let host = Host {
            state: &raw mut state,
            bundle,
            case_name: name.as_ptr(),
            begin_call,
            next_step,
            returned_int,
            returned_float,
            returned_pointer,
            end_call,
            condition,
            end_case,
        };
        // SAFETY: the function was generated for this struct, and gives each callback `state`. What
        // the case's own C does is what isolation is for.
        unsafe { self.functions[index](&host) };
        if let Action::Step(_) = plan.action {
            state.observed.returned = Returned::Int(state.stage.steps() as i64);
        }
        state.observed
    }
}

/// Ends the process without running a loaded library's destructors, which could change the exit
/// code, or flushing what its constructors printed. Our own output is flushed as it is written.
pub(crate) fn exit(code: c_int) -> ! {
    unsafe extern "C" {
        safe fn _exit(code: c_int) -> !;
    }
    _exit(code)
}

extern "C" fn begin_call(state: &mut State<'_, '_>) {
    state.stage.begin_call(!state.plan.set_up.is_empty());
}

extern "C" fn next_step(state: &mut State<'_, '_>, has_more: c_int) -> c_int {
    state.stage.next_step(has_more != 0, state.plan.step_limit.unwrap_or(DEFAULT_STEP_LIMIT)).into()
}

extern "C" fn returned_int(state: &mut State<'_, '_>, int: i64) {
    state.observed.returned = Returned::Int(int);
}

extern "C" fn returned_float(state: &mut State<'_, '_>, float: f64) {
    state.observed.returned = Returned::Float(float);
}

/// # Safety
///
/// `pointer` is null, or points to what the case expects. If the library is wrong about that, the
/// read crashes the isolated case, which is then reported.
unsafe extern "C" fn returned_pointer(state: &mut State<'_, '_>, pointer: *const c_void) {
    if pointer.is_null() {
        return;
    }
    // SAFETY: by this function's contract.
    let bytes = unsafe {
        match state.plan.returns() {
            Some(Returns::Text(_)) => CStr::from_ptr(pointer.cast()).to_bytes(),
            Some(Returns::Bytes(expected)) => {
                std::slice::from_raw_parts(pointer.cast(), expected.len())
            }
            _ => &[],
        }
    };
    state.observed.returned = Returned::Bytes(bytes.to_vec());
}

extern "C" fn end_call(state: &mut State<'_, '_>) {
    state
        .stage
        .end_call(!state.plan.tear_down.is_empty() || state.plan.conditions().next().is_some());
}

extern "C" fn condition(state: &mut State<'_, '_>, holds: c_int) {
    state.observed.conditions.push(holds != 0);
}

extern "C" fn end_case(state: &mut State<'_, '_>) {
    state.observed.reached_end = true;
}
