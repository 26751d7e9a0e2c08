//! The ways in which a profile is built besides the plain one.

use std::ffi::OsStr;

use ose_c::source::PLACELESS;
use ose_c::{Compiler, Language};

use super::memory_checks::FILL_VARIABLES;
use super::{copies, witness};

/// Each function calls a hook as it starts and as it returns, and keeps its symbol.
const WATCHED: [&str; 2] = ["-finstrument-functions", "-fno-lto"];

/// Every line and every caller can be told from an address.
const LOCATED: [&str; 8] = [
    "-g",
    "-gcolumn-info",
    "-gno-split-dwarf",
    "-fno-lto",
    "-fno-optimize-sibling-calls",
    "-fasynchronous-unwind-tables",
    "-ffunction-sections",
    "-fdata-sections",
];

/// Flags that a build can do without: as Clang has them, and as GCC does.
type Wish = [&'static [&'static str]; 2];

/// Code that two lines share would belong to one of them, or to neither.
const UNMERGED: Wish = [
    &["-mllvm", "-enable-tail-merge=false", "-mllvm", "-sink-common-insts=false"],
    &["-fno-crossjumping", "-fno-tree-tail-merge"],
];

/// Clang would leave out the blocks that others imply.
const GUIDED: Wish = [
    &["-fsanitize-coverage=trace-pc,trace-cmp,no-prune"],
    &["-fsanitize-coverage=trace-pc,trace-cmp"],
];

/// Nothing reads where optimised code keeps its variables, and GCC is slow to work that out.
const UNTRACKED: Wish = [&[], &["-fno-var-tracking", "-fno-var-tracking-assignments"]];

/// The sanitizer makes the same checks by calls, which compile sooner. A comparison is short, and
/// always has something to compile.
const CHECKED_BY_CALLS: Wish = [&[], &["--param=asan-instrumentation-with-call-threshold=0"]];

const FILLED: Wish = [&[FILL_VARIABLES], &[FILL_VARIABLES]];

/// Each function keeps blocks of its own.
const APART: Wish = [&["-fno-inline"], &["-fno-inline", "-fno-ipa-icf"]];

/// Each source describes all its types, also those of the C++ library.
const DESCRIBED: Wish = [&["-fstandalone-debug"], &["-femit-class-debug-always"]];

/// Every function of a header gets code, so that it has a signature.
const ALL_INLINE: Wish =
    [&["-femit-all-decls"], &["-fkeep-inline-functions", "-fkeep-static-functions"]];

/// Each of these would take the lines out of a build, or rename their files.
const HIDING: [&str; 7] = [
    "-s",
    "-Wl,-s",
    "-Wl,-S",
    "-Wl,--strip-all",
    "-Wl,--strip-debug",
    "-ffile-prefix-map",
    "-fdebug-prefix-map",
];

/// The tracer stands in for these.
const COMPARERS: [&str; 7] =
    ["strcmp", "strcasecmp", "strncmp", "strncasecmp", "memcmp", "bcmp", "strstr"];

#[derive(Clone, Copy, Default)]
pub struct Instrumentation {
    pub is_watched: bool,
    pub tracing: Option<Tracing>,
}

/// What a traced build is for. Each can name a line.
#[derive(Clone, Copy, PartialEq)]
pub enum Tracing {
    Search,
    Comparison,
    /// To tell which functions the cases have entered.
    Entries,
}

#[derive(Clone, Default)]
pub(super) struct Flags {
    /// For the sources and the cases.
    pub code: Vec<String>,
    pub runtime: Vec<String>,
    /// The functions that the runtime stands in for.
    pub wrapped: Vec<&'static str>,
    /// For the preprocessor.
    pub macros: &'static [&'static str],
    /// The code calls the tracer.
    pub is_guided: bool,
}

impl Instrumentation {
    /// For the names of its files.
    pub(super) fn suffix(self) -> String {
        let tracing = match self.tracing {
            None => "",
            Some(Tracing::Search) => ".traced",
            Some(Tracing::Comparison) => ".compared",
            Some(Tracing::Entries) => ".entered",
        };
        format!("{}{tracing}", if self.is_watched { ".watched" } else { "" })
    }

    /// Whether a `flag` of the user's must be left out. A traced build cannot do without the lines.
    pub(super) fn drops(self, flag: &OsStr) -> bool {
        let hides = |flag: &str| HIDING.contains(&flag.split('=').next().unwrap_or(flag));
        self.tracing.is_some() && flag.to_str().is_some_and(hides)
    }

    /// Those that `compiler` takes.
    pub(super) fn flags(self, compiler: &Compiler) -> Flags {
        let mut flags = Flags::default();
        add(&mut flags.runtime, ["-w", "-fno-sanitize=all"]);
        if compiler.language == Language::Cpp {
            add(&mut flags.runtime, ["-fexceptions", "-frtti"]);
        }
        if self.is_watched {
            add(&mut flags.code, WATCHED);
        }
        if let Some(tracing) = self.tracing {
            flags.trace(tracing, compiler);
        }
        flags
    }
}

/// With these a source that only includes the headers describes all that they have. It never runs.
pub(super) fn describing(compiler: &Compiler) -> Vec<String> {
    let mut flags = Vec::new();
    add(&mut flags, LOCATED);
    add(&mut flags, ["-g2", "-O0", "-w", "-fno-sanitize=all", "-fno-eliminate-unused-debug-types"]);
    add(&mut flags, granted(&[ALL_INLINE, DESCRIBED], compiler));
    flags
}

impl Flags {
    fn trace(&mut self, tracing: Tracing, compiler: &Compiler) {
        let mut wishes = vec![UNMERGED, UNTRACKED, GUIDED];
        add(&mut self.runtime, ["-O2", "-fno-lto"]);
        self.wrapped.extend(copies::WRAPPED);
        add(&mut self.code, LOCATED);
        match tracing {
            Tracing::Search => {}
            Tracing::Comparison => {
                wishes.extend([FILLED, DESCRIBED, CHECKED_BY_CALLS]);
                add(&mut self.code, ["-g2"]);
                self.wrapped.extend(witness::WRAPPED);
                self.macros = &PLACELESS;
            }
            Tracing::Entries => wishes.push(APART),
        }
        let granted = granted(&wishes, compiler);
        self.is_guided = GUIDED.concat().iter().any(|flag| granted.contains(flag));
        add(&mut self.code, granted);
        if self.is_guided {
            add(&mut self.code, COMPARERS.map(|name| format!("-fno-builtin-{name}")));
            self.wrapped.extend(COMPARERS);
        }
    }
}

/// Each question costs a run of the compiler, and most take all that Clang or GCC does.
fn granted(wishes: &[Wish], compiler: &Compiler) -> Vec<&'static str> {
    let all_of = |maker: usize| Vec::from_iter(wishes.iter().flat_map(|it| it[maker]).copied());
    let one = |wish: &Wish| wish.iter().copied().find(|it| !it.is_empty() && compiler.takes(it));
    [all_of(0), all_of(1)]
        .into_iter()
        .find(|all| compiler.takes(all))
        .unwrap_or_else(|| wishes.iter().filter_map(one).flatten().copied().collect())
}

fn add(flags: &mut Vec<String>, more: impl IntoIterator<Item: ToString>) {
    flags.extend(more.into_iter().map(|flag| flag.to_string()));
}
