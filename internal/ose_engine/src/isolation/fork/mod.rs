//! Runs in forked children, over memory between guard pages.

#![allow(unsafe_code)]

mod arena;
mod c_layout;
mod callback;
mod child;
mod confinement;
mod corruption;
mod debugger;
mod guard_side;
mod hang_timer;
mod heap;
mod library_variables;
mod memory_cap;
mod output;
mod pointee;
mod processor;
mod record;
mod rows;
mod rust_runtime;
mod sanitizer_runtime;
mod series;
mod single;
mod spawn;
mod stack;
mod stack_trace;
mod stray_accesses;
mod tracer;
mod write_log;
mod writes;

pub use self::callback::{callback_depth, in_callback};
pub use self::confinement::Confinement;
pub use self::debugger::stop_debugger_at;
pub(crate) use self::guard_side::GuardSide;
pub use self::hang_timer::excusing;
pub use self::heap::{Heap, Variables};
pub use self::library_variables::LibraryVariables;
pub use self::pointee::{Pointee, read_memory};
pub use self::processor::IS_KNOWN as KNOWS_THE_PROCESSOR;
pub use self::rows::{Rows, run_rows};
pub(crate) use self::series::Series;
pub use self::series::{CallEnd, Execution, SeriesSettings};
pub(super) use self::single::run;
pub(crate) use self::tracer::CoverageClass;
pub use self::tracer::{Coverage, FeatureSet, Mark, Marks, Operands, TracerHandle, tracer_source};
