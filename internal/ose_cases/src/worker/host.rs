//! The calls between a case's C and the engine.

#![allow(unsafe_code)]

use std::collections::HashMap;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::ops::Range;
use std::ptr;

use ose_engine::isolation::{CallEnd, Stage, in_callback};
use ose_engine::{Area, Exception};

use super::leaks;
use super::protocol::{CallScript, Observed, Pointee, Returned, Script, ScriptValue};
use super::witness::{self, GivenArea};
use crate::build::{CValue, Host};
use crate::limits::MAX_RETURNED_LEN;

pub(super) type CaseFunction = unsafe extern "C" fn(&Host);
pub(super) type Hook = extern "C" fn(*mut c_void, *const c_void);
pub(super) type SetHook = unsafe extern "C" fn(Option<Hook>, *mut c_void);

impl Host {
    /// For a call that is judged only by what it leaves in the image.
    pub(super) fn silent(bundle: *mut u8) -> Self {
        Self {
            threw,
            state: ptr::null_mut(),
            bundle,
            packet: ptr::null_mut(),
            buffer: ptr::null_mut(),
            packet_size: 0,
            buffer_size: 0,
            case_name: c"".as_ptr(),
            values: ptr::null(),
            begin_call,
            next_step,
            returned_int,
            returned_float,
            returned_pointer,
            end_call,
            condition,
            report,
            hold: leaks::hold,
            hold_variables: leaks::hold_variables,
        }
    }
}

/// How to follow the library's own functions, in a build that is instrumented.
pub(super) struct Hooks<'a> {
    pub set_hook: SetHook,
    /// What the loader added to each address in the library's file.
    pub slide: u64,
    pub watchable: &'a HashMap<String, Vec<u64>>,
}

impl Hooks<'_> {
    fn addresses_of(&self, names: &[String]) -> Vec<Vec<u64>> {
        let addresses = |name| {
            let in_file = self.watchable.get(name).into_iter().flatten();
            in_file.map(|address| address.wrapping_add(self.slide)).collect()
        };
        names.iter().map(addresses).collect()
    }
}

struct HostState<'r, 'm> {
    stage: &'r mut Stage<'m>,
    script: &'r Script,
    /// For each watched name, the addresses of the functions that have it.
    watched: Vec<Vec<u64>>,
    /// The call that is under way, or that was last.
    call: CallScript,
    calls_begun: usize,
    observed: Observed,
}

impl HostState<'_, '_> {
    fn report(&mut self, observed: Observed) {
        self.stage.report(&postcard::to_allocvec(&observed).unwrap_or_default());
    }
}

/// Has `call` run a case's function from its set-up to its tear-down.
pub(super) fn perform(
    script: &Script,
    hooks: Option<&Hooks<'_>>,
    stage: &mut Stage<'_>,
    call: impl FnOnce(&Host) -> CallEnd,
) -> CallEnd {
    let name = script.case_name.replace('\0', "\\0") + "\0";
    let c_value = |value: &ScriptValue| match *value {
        ScriptValue::Integer(integer) => CValue { integer, real: 0.0, bytes: ptr::null_mut() },
        ScriptValue::Real(real) => CValue { integer: 0, real, bytes: ptr::null_mut() },
        ScriptValue::Bytes { area, len } => {
            CValue { integer: len as i64, real: 0.0, bytes: stage.area_ptr(area).cast() }
        }
    };
    let values: Vec<_> = script.values.iter().map(c_value).collect();
    let bundle = stage.bundle().as_mut_ptr();
    let packet = stage.area_ptr(Area::Packet);
    let buffer = stage.area_ptr(Area::Buffer);
    let variables = (0..script.values.len()).map(Area::Variable);
    let given =
        Vec::from_iter([Area::Image, Area::Packet, Area::Buffer].into_iter().chain(variables));
    let range_of = |&area: &Area| {
        let bytes = stage.area_ptr(area);
        bytes.addr()..bytes.addr() + bytes.len()
    };
    let areas = Vec::from_iter(given.iter().map(range_of));
    witness::begin(|| {
        given.iter().zip(&areas).map(|(&area, range)| given_area(area, range, bundle)).collect()
    });
    let mut state = HostState {
        stage,
        script,
        watched: hooks.map(|hooks| hooks.addresses_of(&script.watched)).unwrap_or_default(),
        call: CallScript::default(),
        calls_begun: 0,
        observed: Observed::default(),
    };
    let state = (&raw mut state).cast();
    let host = Host {
        state,
        packet: packet.cast(),
        buffer: buffer.cast(),
        packet_size: packet.len() as i32,
        buffer_size: buffer.len() as i32,
        case_name: name.as_ptr().cast(),
        values: values.as_ptr(),
        ..Host::silent(bundle)
    };
    // SAFETY: the functions were generated for this struct and this hook, and hand `state` to each
    // callback only while it lives. What the case's own C does is what isolation is for.
    let (end, leak) = leaks::checking(&areas, || unsafe {
        hooks.inspect(|hooks| (hooks.set_hook)(Some(hook), state));
        let end = call(&host);
        hooks.inspect(|hooks| (hooks.set_hook)(None, ptr::null_mut()));
        end
    });
    if let Some(leak) = leak {
        stage.note_leak(leak);
    }
    end
}

fn given_area(area: Area, range: &Range<usize>, bundle: *mut u8) -> GivenArea {
    match area {
        Area::Image => {
            GivenArea { name: "bundle".into(), range: range.clone(), origin: bundle.addr() }
        }
        Area::Variable(index) => GivenArea {
            name: format!("variable {}", index + 1),
            range: range.clone(),
            origin: range.start,
        },
        _ => GivenArea { name: area.to_string(), range: range.clone(), origin: range.start },
    }
}

fn with_state<T: Default>(state: *mut c_void, work: impl FnOnce(&mut HostState<'_, '_>) -> T) -> T {
    // SAFETY: it is the host's pointer, which is null or to a state that only one callback at a
    // time refers to.
    let state = unsafe { state.cast::<HostState<'_, '_>>().as_mut() };
    in_callback(|| state.map(work).unwrap_or_default())
}

extern "C" fn begin_call(state: *mut c_void) {
    with_state(state, |state| {
        // Code that jumps back to make a call again is judged by the reports that it then lacks.
        if let Some(&call) = state.script.calls.get(state.calls_begun) {
            (state.call, state.calls_begun) = (call, state.calls_begun + 1);
            state.stage.begin_call();
        }
    })
}

extern "C" fn next_step(state: *mut c_void, has_more: c_int) -> c_int {
    with_state(state, |state| {
        let goes_on = state.stage.next_step(has_more != 0, state.call.step_limit.unwrap_or(0));
        state.observed.returned = Returned::Int(state.stage.steps() as i128);
        goes_on.into()
    })
}

/// `bits` are the low 64, and `roughly` is the whole value.
extern "C" fn returned_int(state: *mut c_void, bits: i64, roughly: f64) {
    let int = if roughly < 0.0 { i128::from(bits) } else { bits.cast_unsigned().into() };
    let is_whole = (int as f64 - roughly).abs() <= roughly.abs() * f64::EPSILON;
    with_state(state, |state| {
        state.observed.returned =
            if is_whole { Returned::Int(int) } else { Returned::WideInt(roughly) }
    })
}

extern "C" fn returned_float(state: *mut c_void, float: f64) {
    with_state(state, |state| state.observed.returned = Returned::Float(float))
}

/// # Safety
///
/// `pointer` is null, or points to what the case expects. If the library is wrong about that, the
/// read crashes the isolated case, which is then reported.
unsafe extern "C" fn returned_pointer(state: *mut c_void, pointer: *const c_void, stated_len: i64) {
    with_state(state, |state| {
        let len = match state.call.pointee {
            _ if pointer.is_null() => return state.observed.returned = Returned::Null,
            Pointee::Nothing => 0,
            // SAFETY: by this function's contract.
            Pointee::Text => unsafe { CStr::from_ptr(pointer.cast()) }.count_bytes(),
            Pointee::Stated => match usize::try_from(stated_len) {
                Ok(len @ ..=MAX_RETURNED_LEN) => len,
                _ => return state.observed.returned = Returned::BadLength(stated_len),
            },
        };
        // SAFETY: by this function's contract.
        let bytes = unsafe { std::slice::from_raw_parts(pointer.cast::<u8>(), len) };
        state.observed.returned = Returned::Bytes(bytes.to_vec().into());
    })
}

/// # Safety
///
/// `type_name` and `what` are C strings.
unsafe extern "C" fn threw(
    host: &Host,
    type_name: *const c_char,
    what: *const c_char,
    is_expected: c_int,
) {
    in_callback(|| {
        // SAFETY: by this function's contract.
        let [type_name, what] =
            [type_name, what].map(|text| unsafe { CStr::from_ptr(text) }.to_string_lossy());
        let exception = Exception::new(&type_name, &what);
        if is_expected != 0 {
            return with_state(host.state, |state| {
                state.observed.returned = Returned::Thrown(exception)
            });
        }
        with_state(host.state, |state| {
            // A comparison wants what the call has left, though it has got to no report.
            let parts = witness::take_parts();
            if !parts.is_empty() {
                state.report(Observed { parts, ..Observed::default() });
            }
            state.stage.end_by(&exception)
        })
    })
}

extern "C" fn end_call(state: *mut c_void) {
    with_state(state, |state| state.stage.end_call(state.call.has_tear_down))
}

extern "C" fn condition(state: *mut c_void, holds: c_int) {
    with_state(state, |state| {
        state.observed.conditions.push(holds != 0);
        state.stage.end_condition();
    })
}

extern "C" fn report(state: *mut c_void) {
    with_state(state, |state| {
        let observed = std::mem::take(&mut state.observed);
        state.report(Observed { parts: witness::take_parts(), ..observed });
    })
}

/// Called as each function of the library returns.
extern "C" fn hook(state: *mut c_void, function: *const c_void) {
    with_state(state, |state| {
        let address = function.addr() as u64;
        if let Some(index) = state.watched.iter().position(|each| each.contains(&address)) {
            state.stage.watched_returned(index);
        }
    })
}
