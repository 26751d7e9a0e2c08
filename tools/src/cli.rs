//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use ose_validate::Rule;

use crate::input::Form;
use crate::literal::{Format, Name};
use crate::project::FixtureKind;

/// Verify OSC bundles byte for byte
#[derive(Parser)]
#[command(
    name = "ose-verify",
    version,
    max_term_width = 100,
    after_help = "\
Exit codes: 0 all is well; 1 findings, differences or failed cases; 2 the job could not be done.
Colour is for terminals only, and NO_COLOR turns it off. `ose-verify help COMMAND` has an example."
)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Write a manifest and its first fixtures
    #[command(after_help = "Example:\n  ose-verify init --headers include")]
    Init(Init),
    /// Check that the fixtures match the C headers; writes nothing and runs no project code
    #[command(after_help = "Example:\n  ose-verify check")]
    Check(Check),
    /// Rewrite the generated fixtures that differ
    #[command(after_help = "Example:\n  ose-verify regen")]
    Regen(Regen),
    /// Write one new image
    #[command(
        after_help = "Example:\n  ose-verify emit vm --layout libose-2022 --register-size 256 -o vm.h"
    )]
    Emit(Emit),
    /// Show the layout, field by field, beside the header's macros
    #[command(after_help = "Example:\n  ose-verify layout --headers include")]
    Layout(ShowLayout),
    /// Check packets, streams or images against the rules
    #[command(after_help = "Example:\n  ose-verify validate capture.hex --strict")]
    Validate(Validate),
    /// Print bytes as notation, or word by word
    #[command(after_help = "Example:\n  ose-verify show capture.hex --hex")]
    Show(Show),
    /// Turn notation into bytes, or into a C or Rust array
    #[command(after_help = "Example:\n  ose-verify encode packet.ctosc --format c --name expected")]
    Encode(Encode),
    /// Explain how two packets or images differ
    #[command(after_help = "Example:\n  ose-verify diff packet.ctosc capture.hex")]
    Diff(Diff),
    /// Build the C library and run its case files; this runs the project's code
    #[command(after_help = "Example:\n  ose-verify test swap --profile debug")]
    Test(Test),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  ose-verify completions bash")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl Command {
    pub fn reporting(&self) -> Reporting {
        match self {
            Self::Check(Check { judging, .. })
            | Self::Regen(Regen { judging, .. })
            | Self::Validate(Validate { judging, .. })
            | Self::Test(Test { judging, .. }) => judging.reporting,
            Self::Init(Init { json, .. })
            | Self::Layout(ShowLayout { json, .. })
            | Self::Diff(Diff { json, .. }) => Reporting { json: *json, github: false },
            Self::Emit(_) | Self::Show(_) | Self::Encode(_) | Self::Completions { .. } => {
                Reporting::default()
            }
        }
    }
}

/// Which layout applies. Each option overrides the manifest's, or adds to it.
#[derive(Args)]
#[command(next_help_heading = "Layout")]
pub(crate) struct LayoutArgs {
    /// The project's manifest [default: the nearest ose-verify.toml upwards]
    #[arg(long, value_name = "FILE")]
    pub manifest: Option<PathBuf>,
    /// libose-2021, libose-2022, libose-2023, or a layout file
    #[arg(long, value_name = "NAME|FILE")]
    pub layout: Option<String>,
    /// The folder with the library's C headers, which select and size the layout
    #[arg(long, value_name = "DIR")]
    pub headers: Option<PathBuf>,
    /// Define a macro for the C compiler
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    pub defines: Vec<String>,
    /// Add a folder to the C compiler's search path
    #[arg(short = 'I', value_name = "DIR")]
    pub includes: Vec<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Findings")]
pub(crate) struct Judging {
    /// Let the findings of this rule pass
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    pub allow: Vec<Rule>,
    /// Fail on warnings too
    #[arg(long)]
    pub strict: bool,
    #[command(flatten)]
    pub reporting: Reporting,
}

#[derive(Args, Clone, Copy, Default)]
pub(crate) struct Reporting {
    /// Print one JSON object to standard output, in place of text
    #[arg(long)]
    pub json: bool,
    /// Also print annotations for GitHub Actions
    #[arg(long, conflicts_with = "json")]
    pub github: bool,
}

#[derive(Args)]
pub(crate) struct Packets {
    /// The input's form [default: by its extension]
    #[arg(long, value_name = "FORM", ignore_case = true)]
    pub from: Option<Form>,
    /// Leave out the first N bytes, such as network headers; offsets count from there
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    pub skip: usize,
    /// Which packets are well-formed; images are always `ose`
    #[arg(long, default_value = "osc", ignore_case = true)]
    pub dialect: Dialect,
    /// How the input is cut into packets; `none` reads even an image as one packet
    #[arg(long, ignore_case = true)]
    pub framing: Option<Framing>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Dialect {
    /// OSC 1.0, with the tags of 1.1 and the common optional ones
    Osc,
    /// Also any address, and libose's tags
    Ose,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Framing {
    /// One packet, as in a UDP datagram
    None,
    /// Each packet after its size, as on TCP
    Size,
    /// SLIP, as on a serial line
    Slip,
}

#[derive(Args)]
pub(crate) struct Writing {
    /// What to write [default: by the output's extension, or else bin]
    #[arg(long, ignore_case = true)]
    pub format: Option<Format>,
    /// The array's name in C or Rust
    #[arg(long)]
    pub name: Option<Name>,
    /// Where to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
#[command(mut_arg("headers", |arg| arg.required_unless_present("layout")))]
#[command(mut_arg("manifest", |arg| arg.help("The manifest to write [default: ose-verify.toml]")))]
pub(crate) struct Init {
    /// Print one JSON object to standard output, in place of text
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub layout: LayoutArgs,
}

#[derive(Args)]
pub(crate) struct Check {
    #[command(flatten)]
    pub layout: LayoutArgs,
    #[command(flatten)]
    pub judging: Judging,
}

#[derive(Args)]
pub(crate) struct Regen {
    /// Only these fixtures; a captured one that is named is captured again
    #[arg(value_name = "FIXTURE")]
    pub names: Vec<String>,
    #[command(flatten)]
    pub layout: LayoutArgs,
    #[command(flatten)]
    pub judging: Judging,
}

#[derive(Args)]
pub(crate) struct Emit {
    /// What the image holds
    #[arg(ignore_case = true)]
    pub kind: FixtureKind,
    /// The whole image's length [default: just enough for a VM; 1024 free bytes in a context]
    #[arg(long, value_name = "N")]
    pub size: Option<usize>,
    /// Each register's free space [default: what the headers fix, or else 1024]
    #[arg(long, value_name = "N")]
    pub register_size: Option<usize>,
    #[command(flatten)]
    pub writing: Writing,
    #[command(flatten)]
    pub layout: LayoutArgs,
}

#[derive(Args)]
pub(crate) struct ShowLayout {
    /// Print the layout's file, to start one of your own from
    #[arg(long, conflicts_with = "json")]
    pub source: bool,
    /// Print one JSON object to standard output, in place of text
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub layout: LayoutArgs,
}

const NAMED_MANIFEST: &str = "Take the layout from this manifest";

#[derive(Args)]
#[command(mut_arg("manifest", |arg| arg.help(NAMED_MANIFEST)))]
pub(crate) struct Validate {
    /// Raw bytes, .hex, .h or .c (FILE:SYMBOL if it has several arrays), .rs or .ctosc; - is standard input
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub packets: Packets,
    #[command(flatten)]
    pub layout: LayoutArgs,
    #[command(flatten)]
    pub judging: Judging,
}

#[derive(Args)]
#[command(mut_arg("manifest", |arg| arg.help(NAMED_MANIFEST)))]
pub(crate) struct Show {
    /// Any form that `validate` takes
    pub file: PathBuf,
    /// Print offset, word and meaning, with the faults marked
    #[arg(long)]
    pub hex: bool,
    #[command(flatten)]
    pub packets: Packets,
    #[command(flatten)]
    pub layout: LayoutArgs,
}

#[derive(Args)]
pub(crate) struct Encode {
    /// Notation; - is standard input
    pub file: PathBuf,
    #[command(flatten)]
    pub writing: Writing,
}

#[derive(Args)]
#[command(mut_arg("manifest", |arg| arg.help(NAMED_MANIFEST)))]
pub(crate) struct Diff {
    /// The right bytes, in any form that `validate` takes
    pub expected: PathBuf,
    /// The bytes under test
    pub actual: PathBuf,
    /// Print one JSON object to standard output, in place of text
    #[arg(long)]
    pub json: bool,
    /// The form of both inputs, or of the one whose extension names none
    #[arg(long, value_name = "FORM", ignore_case = true)]
    pub from: Option<Form>,
    #[command(flatten)]
    pub layout: LayoutArgs,
}

#[derive(Args)]
pub(crate) struct Test {
    /// Run only the cases whose name or file has one of these
    #[arg(value_name = "FILTER")]
    pub filters: Vec<String>,
    /// Run only this profile
    #[arg(long = "profile", value_name = "NAME")]
    pub profiles: Vec<String>,
    /// List the cases, and run none
    #[arg(long, conflicts_with_all = ["json", "junit"])]
    pub list: bool,
    /// How many cases or compilers run at once [default: the number of cores]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Start no case after one has failed
    #[arg(long)]
    pub fail_fast: bool,
    /// Run the cases in this process, one by one, for a debugger; a crash ends the run
    #[arg(long, conflicts_with = "jobs")]
    pub in_process: bool,
    /// Also write a JUnit XML report
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    #[command(flatten)]
    pub layout: LayoutArgs,
    #[command(flatten)]
    pub judging: Judging,
}
