//! Processes that each hold one built library, and fork to call it.
//!
//! The command itself loads nothing. So profiles cannot share a library by accident, a sanitizer's
//! runtime can come first, a constructor cannot touch the judge, and a fork copies little.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod allocator;
mod environment;
mod host;
mod leaks;
mod loaded;
mod pool;
mod protocol;
mod serve;
mod symbolizer;
mod witness;

#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub use self::allocator::Unsanitized;
pub use self::leaks::LeakSearch;
pub use self::loaded::{Loaded, exit};
pub use self::pool::{Pool, PoolSettings};
pub use self::protocol::{
    CallScript, Observed, Pointee, Returned, RowRun, RowSeries, Script, ScriptValue,
};
pub use self::serve::serve;
pub use self::symbolizer::label;
pub use self::witness::DataMap;

/// The exit code with which sanitizers are told to end a child.
const SANITIZER_EXIT: i32 = 86;
