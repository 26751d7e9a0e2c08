//! The ways in which a profile is built besides the plain one.

use ose_c::{Compiler, Language};

use super::memory_checks::{FILL_VARIABLES, TOLERATING_LINK_FLAGS};

/// Each function calls a hook as it starts and as it returns, and keeps its symbol.
const WATCHED: [&str; 2] = ["-finstrument-functions", "-fno-lto"];

/// Every line and every caller can be told from an address.
const LOCATED: [&str; 7] = [
    "-g",
    "-gno-split-dwarf",
    "-fno-lto",
    "-fno-optimize-sibling-calls",
    "-fasynchronous-unwind-tables",
    "-ffunction-sections",
    "-fdata-sections",
];

/// GCC's, and then Clang's. Code that two lines share would belong to one of them, or to neither.
const UNMERGED: [&[&str]; 2] = [
    &["-fno-crossjumping", "-fno-tree-tail-merge"],
    &["-mllvm", "-enable-tail-merge=false", "-mllvm", "-sink-common-insts=false"],
];

/// Clang's, and then GCC's. Clang would leave out the blocks that others imply.
const GUIDED: [&str; 2] =
    ["-fsanitize-coverage=trace-pc,trace-cmp,no-prune", "-fsanitize-coverage=trace-pc,trace-cmp"];

/// The tracer stands in for these.
const COMPARERS: [&str; 7] =
    ["strcmp", "strcasecmp", "strncmp", "strncasecmp", "memcmp", "bcmp", "strstr"];

#[derive(Clone, Copy, Default)]
pub struct Instrumentation {
    pub is_watched: bool,
    pub tracing: Option<Tracing>,
}

/// What a traced build is for. Either can name a line.
#[derive(Clone, Copy, PartialEq)]
pub enum Tracing {
    Search,
    Comparison,
}

#[derive(Clone)]
pub(super) struct Flags {
    /// For the sources and the cases.
    pub code: Vec<String>,
    pub runtime: Vec<String>,
    pub link: Vec<String>,
    /// The code calls the tracer.
    pub is_guided: bool,
}

impl Instrumentation {
    /// For the names of its files.
    pub(super) fn suffix(self) -> String {
        let tracing = self
            .tracing
            .map_or("", |tracing| if tracing == Tracing::Search { ".traced" } else { ".compared" });
        format!("{}{tracing}", if self.is_watched { ".watched" } else { "" })
    }

    /// Those that `compiler` takes.
    pub(super) fn flags(self, compiler: &Compiler) -> Flags {
        let takes_all = |flags: &&[&str]| {
            compiler.with(*flags).compile("int f(int x) { return x; }", "").is_ok()
        };
        let takes = |flag: &&str| takes_all(&&[*flag][..]);
        let mut flags = Flags {
            code: Vec::new(),
            runtime: vec!["-w".into(), "-fno-sanitize=all".into()],
            link: Vec::new(),
            is_guided: false,
        };
        flags.runtime.extend(
            ["-fexceptions", "-frtti"]
                .into_iter()
                .filter(|_| compiler.language == Language::Cpp)
                .map(String::from),
        );
        flags.code.extend(WATCHED.iter().filter(|_| self.is_watched).map(|&flag| flag.into()));
        let Some(tracing) = self.tracing else { return flags };
        flags.code.extend(
            LOCATED
                .into_iter()
                .chain(UNMERGED.into_iter().find(takes_all).into_iter().flatten().copied())
                .chain(
                    Some(FILL_VARIABLES)
                        .filter(|flag| tracing == Tracing::Comparison && takes(flag)),
                )
                .map(String::from),
        );
        if tracing == Tracing::Comparison {
            flags.link.extend(TOLERATING_LINK_FLAGS.iter().map(|&flag| flag.into()));
        }
        if let Some(guided) = GUIDED.into_iter().find(takes) {
            flags.is_guided = true;
            flags.code.extend(
                COMPARERS
                    .map(|name| format!("-fno-builtin-{name}"))
                    .into_iter()
                    .chain([guided.into()]),
            );
            flags.runtime.extend(["-O2", "-fno-lto"].map(String::from));
            flags.link.extend(
                COMPARERS
                    .iter()
                    .filter(|_| !cfg!(target_vendor = "apple"))
                    .map(|name| format!("-Wl,--wrap={name}")),
            );
        }
        flags
    }
}
