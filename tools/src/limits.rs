//! Every limit of this crate.

/// Any input file.
pub(crate) const MAX_INPUT_LEN: usize = ose_validate::limits::MAX_INPUT_LEN;

/// Notation, case files and the manifest.
pub(crate) const MAX_NOTATION_LEN: usize = ose_ctosc::limits::MAX_NOTATION_LEN;

/// How much of a file is searched for the mark of a generated literal.
pub(crate) const MARK_SEARCH_LEN: usize = 4096;

/// How many folders deep `init` looks for headers and sources.
pub(crate) const INIT_SEARCH_DEPTH: usize = 4;

/// The most bytes that the variants of one packet may have together.
pub(crate) const MAX_VARIANTS_LEN: usize = 64 << 20;

/// How many files of one command are kept open until all are whole. macOS allows a process 256.
pub(crate) const MAX_OPEN_FILES: usize = 128;

/// How many pieces of text that a paste left out are shown, and how many are listed in the JSON.
pub(crate) const MAX_LEFT_OUT_SHOWN: usize = 10;
pub(crate) const MAX_LEFT_OUT_LISTED: usize = 10_000;
/// GitHub shows no more for one step.
pub(crate) const MAX_ANNOTATIONS: usize = 10;
