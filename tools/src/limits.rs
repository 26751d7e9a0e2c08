//! Every limit of this crate.

/// Any input file.
pub(crate) const MAX_INPUT_LEN: usize = ose_validate::internal::MAX_INPUT_LEN;

/// Notation, case files and the manifest.
pub(crate) const MAX_NOTATION_LEN: usize = ose_ctosc::internal::MAX_NOTATION_LEN;

/// Findings shown for one file.
pub(crate) const MAX_SHOWN: usize = ose_validate::internal::MAX_LISTED;

/// How much of a file is searched for the mark of a generated literal.
pub(crate) const MARK_SEARCH_LEN: usize = 4096;

/// How many folders deep `init` looks for headers and sources.
pub(crate) const INIT_SEARCH_DEPTH: usize = 4;
