//! Takes down all that a case can see of a call, in words that are the same wherever memory lies.

#![allow(unsafe_code)]

mod places;
mod record;
mod values;
mod words;

use std::collections::HashMap;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};

use ose_c::debug::{Shape, TypeId, Types};
use ose_engine::Exception;
use ose_engine::isolation::{excusing, in_callback};
use ose_engine::screening::ResultPart;
use serde::{Deserialize, Serialize};

pub(super) use self::places::GivenArea;
use self::places::Object;
use self::record::Record;
use crate::build::{Event, TYPE_MARKER};

/// What a worker must know of a build to read its values. Addresses are those in its file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DataMap {
    /// With the markers and the globals.
    pub types: Types,
    pub functions: HashMap<u64, String>,
    /// The code that was written in a case file, in order.
    pub code_of_cases: Vec<Range<u64>>,
}

/// The runtime's variable.
#[repr(C)]
pub(super) struct Callbacks {
    see: unsafe extern "C" fn(
        c_int,
        *const c_char,
        *const c_void,
        usize,
        *const c_void,
        c_int,
    ) -> c_int,
    threw: unsafe extern "C" fn(*const c_char, *const c_char, *const c_void, *const c_void),
}

/// The same once the library is loaded.
struct LoadedData {
    map: DataMap,
    slide: usize,
    /// The type that the marker at each address stands for.
    markers: HashMap<usize, TypeId>,
    globals: Vec<Object>,
}

/// It is set only in a worker of a comparison, which holds one build.
static DATA: OnceLock<LoadedData> = OnceLock::new();

/// `None` between runs.
static RECORD: Mutex<Option<Record>> = Mutex::new(None);

/// Gives the callbacks for the runtime. `find` looks up a global that has no address in the file.
pub(super) fn start(
    map: &DataMap,
    slide: usize,
    find: impl Fn(&str) -> Option<usize>,
) -> Callbacks {
    let mut data =
        LoadedData { map: map.clone(), slide, markers: HashMap::new(), globals: Vec::new() };
    for variable in &map.types.variables {
        let in_file = variable.address.map(|address| slide.wrapping_add(address as usize));
        let Some(address) = in_file.or_else(|| find(&variable.symbol)) else { continue };
        let of_type = &map.types[variable.of_type];
        match of_type.shape {
            Shape::Pointer(marked) if variable.name == TYPE_MARKER => {
                _ = data.markers.insert(address, marked)
            }
            _ => data.globals.push(Object {
                name: variable.name.clone(),
                address,
                len: of_type.len,
                of_type: variable.of_type,
            }),
        }
    }
    data.globals.sort_by(|one, other| one.name.cmp(&other.name));
    let _ = DATA.set(data);
    Callbacks { see, threw }
}

/// A run begins, which is given `areas`. In any other worker this does nothing.
pub(super) fn begin(areas: impl FnOnce() -> Vec<GivenArea>) {
    if let Some(data) = DATA.get() {
        *RECORD.lock().unwrap_or_else(PoisonError::into_inner) = Some(Record::new(data, areas()));
    }
}

/// What has been seen since this was last asked.
pub(super) fn take_parts() -> Vec<ResultPart> {
    with_record(Record::take_parts)
}

fn with_record<T: Default>(work: impl FnOnce(&mut Record) -> T) -> T {
    let mut record = RECORD.lock().unwrap_or_else(PoisonError::into_inner);
    record.as_mut().map(|record| in_callback(|| excusing(|| work(record)))).unwrap_or_default()
}

/// Gives what `errno` is to be afterwards.
///
/// # Safety
///
/// `name` is a C string.
unsafe extern "C" fn see(
    event: c_int,
    name: *const c_char,
    value: *const c_void,
    len: usize,
    marker: *const c_void,
    errno: c_int,
) -> c_int {
    let event = Event::ALL[event as usize];
    // SAFETY: by this function's contract.
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy().into();
    let of_type = DATA.get().and_then(|data| data.markers.get(&marker.addr()).copied());
    let object = Object {
        name,
        address: value.expose_provenance(),
        len,
        of_type: of_type.unwrap_or(TypeId::UNKNOWN),
    };
    with_record(|record| record.see(event, object, errno));
    if event == Event::CallBegins { 0 } else { errno }
}

/// # Safety
///
/// `type_name` and `what` are C strings.
unsafe extern "C" fn threw(
    type_name: *const c_char,
    what: *const c_char,
    object: *const c_void,
    handler: *const c_void,
) {
    // What the library catches for itself, no caller sees.
    if handler.is_null() || DATA.get().is_some_and(|data| data.is_of_a_case(handler.addr() - 1)) {
        // SAFETY: by this function's contract.
        let [type_name, what] =
            [type_name, what].map(|it| unsafe { CStr::from_ptr(it) }.to_string_lossy());
        let exception = Exception::new(&type_name, &what);
        with_record(|record| record.see_exception(&exception, object.expose_provenance()));
    }
}

impl LoadedData {
    fn in_file(&self, address: usize) -> u64 {
        address.wrapping_sub(self.slide) as u64
    }

    fn is_of_a_case(&self, address: usize) -> bool {
        let (address, code) = (self.in_file(address), &self.map.code_of_cases);
        code.get(code.partition_point(|it| it.end <= address))
            .is_some_and(|it| it.contains(&address))
    }
}
