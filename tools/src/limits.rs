//! Every limit of this crate.

/// Any input file.
pub(crate) const MAX_INPUT_LEN: usize = ose_validate::internal::MAX_INPUT_LEN;

/// Notation, case files and the manifest.
pub(crate) const MAX_NOTATION_LEN: usize = ose_ctosc::internal::MAX_NOTATION_LEN;

/// Findings shown for one file.
pub(crate) const MAX_SHOWN: usize = ose_validate::internal::MAX_LISTED;

/// The steps that a case's VM may take, unless the case sets its own limit.
pub(crate) const DEFAULT_STEP_LIMIT: usize = 10_000;

/// How much of a file is searched for the mark of a generated literal.
pub(crate) const MARK_SEARCH_LEN: usize = 4096;
