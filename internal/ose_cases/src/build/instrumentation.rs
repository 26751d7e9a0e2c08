//! The ways in which a profile is built besides the plain one.

use std::ffi::OsStr;

use ose_c::source::PLACELESS;
use ose_c::{Compiler, Language};

use super::memory_checks::{FILL_VARIABLES, TOLERATING_LINK_FLAGS};
use super::witness;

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

/// GCC's, and then Clang's. Code that two lines share would belong to one of them, or to neither.
const UNMERGED: [&[&str]; 2] = [
    &["-fno-crossjumping", "-fno-tree-tail-merge"],
    &["-mllvm", "-enable-tail-merge=false", "-mllvm", "-sink-common-insts=false"],
];

/// Clang's, and then GCC's. Clang would leave out the blocks that others imply.
const GUIDED: [&str; 2] =
    ["-fsanitize-coverage=trace-pc,trace-cmp,no-prune", "-fsanitize-coverage=trace-pc,trace-cmp"];

/// Each function keeps blocks of its own. Only GCC has the second.
const APART: [&str; 2] = ["-fno-inline", "-fno-ipa-icf"];

/// GCC's, and then Clang's. Each source describes all its types, also those of the C++ library.
const DESCRIBED: [&str; 2] = ["-femit-class-debug-always", "-fstandalone-debug"];

/// GCC's, and then Clang's. Every function of a header gets code, so that it has a signature.
const ALL_INLINE: [&[&str]; 2] =
    [&["-fkeep-inline-functions", "-fkeep-static-functions"], &["-femit-all-decls"]];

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
    pub link: Vec<String>,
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
    // Clang only warns of GCC's.
    let takes = |flags: &[&str]| {
        let said = compiler.with(flags).diagnose("int f(void);", "");
        said.is_ok_and(|said| !flags.iter().any(|flag| said.contains(flag)))
    };
    add(&mut flags, ALL_INLINE.into_iter().find(|it| takes(it)).unwrap_or_default());
    add(&mut flags, DESCRIBED.into_iter().find(|it| takes(&[it])));
    flags
}

impl Flags {
    fn trace(&mut self, tracing: Tracing, compiler: &Compiler) {
        let takes_all = |flags: &&[&str]| {
            compiler.with(*flags).compile("int f(int x) { return x; }", "").is_ok()
        };
        let takes = |flag: &&str| takes_all(&&[*flag][..]);
        add(&mut self.code, LOCATED);
        add(&mut self.code, UNMERGED.into_iter().find(takes_all).unwrap_or_default());
        match tracing {
            Tracing::Search => {}
            Tracing::Comparison => {
                add(&mut self.code, [FILL_VARIABLES].into_iter().filter(takes));
                add(&mut self.code, DESCRIBED.into_iter().find(takes));
                add(&mut self.code, ["-g2"]);
                add(&mut self.link, TOLERATING_LINK_FLAGS.iter().chain(witness::LINK_FLAGS));
                self.macros = &PLACELESS;
            }
            Tracing::Entries => add(&mut self.code, APART.into_iter().filter(takes)),
        }
        let Some(guided) = GUIDED.into_iter().find(takes) else { return };
        self.is_guided = true;
        add(&mut self.code, COMPARERS.map(|name| format!("-fno-builtin-{name}")));
        add(&mut self.code, [guided]);
        add(&mut self.runtime, ["-O2", "-fno-lto"]);
        if !cfg!(target_vendor = "apple") {
            add(&mut self.link, COMPARERS.map(|name| format!("-Wl,--wrap={name}")));
        }
    }
}

fn add(flags: &mut Vec<String>, more: impl IntoIterator<Item: ToString>) {
    flags.extend(more.into_iter().map(|flag| flag.to_string()));
}
