//! Puts names and lines to addresses in a built library.
//!
//! A sanitizer could do so in its reports, but would read the debug information anew for each.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use ose_c::ObjectFile;
use ose_c::debug::SourceFrame;

use crate::build::Built;

/// How the names of the cases' functions and of the runtime's start.
const OURS: [&str; 4] = ["ose_verify_", "__wrap_", "__sanitizer_", "__cyg_profile_"];

pub struct Symbolizer {
    file: ObjectFile,
    /// What a report has before an address in the library.
    module: String,
    known: Mutex<HashMap<u64, Vec<SourceFrame>>>,
}

impl Symbolizer {
    pub fn new(built: &Built) -> Self {
        let module = format!("({}", built.path.display());
        Self { file: built.file.clone(), module, known: Mutex::default() }
    }

    /// The library's own functions that are running at the addresses of `stack`, in that order.
    pub fn frames(&self, stack: &[u64]) -> Vec<SourceFrame> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let new =
            Vec::from_iter(stack.iter().copied().filter(|address| !known.contains_key(address)));
        if !new.is_empty() {
            known.extend(new.iter().copied().zip(self.file.frames(&new).unwrap_or_default()));
        }
        let frames = stack.iter().filter_map(|address| known.get(address)).flatten();
        frames.filter(|frame| is_the_librarys(frame)).cloned().collect()
    }

    /// `output` with names in the stacks of a sanitizer's report, and without its map of memory.
    pub fn name_stacks(&self, output: &str) -> String {
        let mut named = String::new();
        for line in output.lines().take_while(|line| !line.starts_with("SUMMARY: ")) {
            // That is all it can say of the call's own memory.
            if !is_a_frame(line) && !line.contains(" is a wild pointer") {
                named.extend([line, "\n"]);
            }
            for SourceFrame { function, line, .. } in self.frames(self.address_in(line).as_slice())
            {
                let place = line.map(|line| format!(" at {}:{}", label(&line.file), line.number));
                let _ = writeln!(named, "    in {function}{}", place.unwrap_or_default());
            }
        }
        named.trim_end().to_owned() + "\n"
    }

    fn address_in(&self, line: &str) -> Option<u64> {
        if !is_a_frame(line) {
            return None;
        }
        let (_, rest) = line.split_once(&self.module)?;
        // On macOS the processor's name stands between the two.
        let (_, address) = rest.split_once("+0x")?;
        u64::from_str_radix(address.split(')').next()?, 16).ok()
    }
}

/// Such as `    #1 0x7f3c2a  (/p/debug.so+0x12a4)`.
fn is_a_frame(line: &str) -> bool {
    line.starts_with("    #") && line.contains(" 0x")
}

fn is_the_librarys(frame: &SourceFrame) -> bool {
    let is_anothers = match &frame.line {
        Some(line) => is_the_systems(&line.file),
        // The compiler links in helpers for what a processor has no instruction for.
        None => frame.function.starts_with("__"),
    };
    !is_anothers && !OURS.iter().any(|start| frame.function.starts_with(start))
}

/// The C library's `memcpy` and C++'s containers are inlined from there.
fn is_the_systems(file: &Path) -> bool {
    ["/usr/include", "/usr/lib"].iter().any(|folder| file.starts_with(folder))
        || ["/include/c++/", ".sdk/usr/include/"]
            .iter()
            .any(|it| file.to_string_lossy().contains(it))
}

/// As it is reached from the current folder.
pub fn label(file: &Path) -> String {
    let from_here = std::env::current_dir().ok().and_then(|here| file.strip_prefix(here).ok());
    from_here.unwrap_or(file).display().to_string()
}
