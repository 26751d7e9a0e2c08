//! Options that several commands have.

use ose_validate::Rule;

use crate::report::Reporting;

/// The help of `--manifest` for a command that needs no project.
pub(super) const NAMED_MANIFEST: &str = "Take the layout from this manifest";

#[derive(clap::Args)]
#[command(next_help_heading = "Findings")]
pub(super) struct Judging {
    /// Let the findings of this rule pass
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    pub allow: Vec<Rule>,
    /// Fail on warnings too
    #[arg(long)]
    pub strict: bool,
    #[command(flatten)]
    pub reporting: Reporting,
}
