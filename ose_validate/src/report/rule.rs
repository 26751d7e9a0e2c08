use alloc::string::String;
use core::fmt;
use core::str::FromStr;

/// Whether a finding fails a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// Allowed by some receivers. It fails only a strict check.
    Warning,
    /// Malformed.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

macro_rules! rules {
    ($($severity:ident $name:ident $id:literal $meaning:literal,)*) => {
        /// What a finding is about. Its id, such as `padding`, is what [`Display`](fmt::Display)
        /// writes and [`FromStr`] reads.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Rule {
            $(#[doc = concat!("`", $id, "`: ", $meaning, ".")] $name,)*
        }

        impl Rule {
            /// Every rule.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// The rule's id, which never changes.
            pub const fn id(self) -> &'static str {
                match self { $(Self::$name => $id,)* }
            }

            pub(crate) const fn severity(self) -> Severity {
                match self { $(Self::$name => Severity::$severity,)* }
            }
        }
    };
}

rules! {
    Error PacketSize "packet-size" "the length is zero or not a multiple of 4",
    Error Address "address" "an address does not start with a slash",
    Error StringUnterminated "string-unterminated" "a string has no NUL",
    Error Padding "padding" "padding is not zero",
    Error TypetagsComma "typetags-comma" "the type tags do not start with a comma",
    Error TypetagUnknown "typetag-unknown" "a type tag is not one of the dialect's",
    Error ArrayUnbalanced "array-unbalanced" "the brackets in the type tags do not pair up",
    Error ArgumentTruncated "argument-truncated" "the message ends before an argument does",
    Error BlobSize "blob-size" "a blob's size is negative or passes the end of its message",
    Error BundleHeader "bundle-header" "a bundle's marker is wrong or its time tag is cut short",
    Error ElementSize "element-size" "an element's size is not a positive multiple of 4 that fits",
    Error TrailingBytes "trailing-bytes" "bytes follow the last argument",
    Warning TypetagsMissing "typetags-missing" "a message has only an address",
    Warning NonAscii "non-ascii" "an address, string or character is not ASCII",
    Warning AddressCharacter "address-character" "an address is not a valid pattern",
    Warning TimetagOrder "timetag-order" "a bundle is timed before the bundle around it",
    Error FrameSize "frame-size" "a stream's size word is cut short or passes its end",
    Error FrameSlip "frame-slip" "a SLIP frame has a bad escape or no end",
    Error Limit "limit" "the input is too long or too deeply nested to be checked",
    Error ImageSize "image-size" "an image's first word is not its length less 4",
    Error ContextMissing "context-missing" "a context that the layout calls for is absent or out of order",
    Error ContextUnexpected "context-unexpected" "something else lies where only contexts belong",
    Error ContextTypetags "context-typetags" "a context's type tags are not the layout's",
    Error ContextCacheLength "context-cache-length" "a context's cache is absent or of another length",
    Error ContextField "context-field" "a field lacks the value or length that the layout fixes",
    Error ContextBundleOffset "context-bundle-offset" "a context's bundle is not where the layout has it",
    Error ContextTotalSize "context-total-size" "the total is not the size word less the bundle offset",
    Error ContextParentOffset "context-parent-offset" "the parent offset does not lead to the enclosing bundle",
    Error ContextBundleSize "context-bundle-size" "a context's bundle does not fit in it",
    Error ContextFreeLength "context-free-length" "the free length is not what the bundle leaves",
    Error ContextFreeDirty "context-free-dirty" "free space is not zero",
    Error ContextStatusSize "context-status-size" "the status context is not of the layout's size",
    Warning ContextTimetag "context-timetag" "the time tag of an image or of a context's bundle is not zero",
    Error VmRegisterTable "vm-register-table" "the register table is malformed or does not lead to the registers",
    Error VmRegisterSize "vm-register-size" "a register is not of the size that the headers fix",
    Error HeaderMismatch "header-mismatch" "the C headers agree with no layout",
    Error FixtureStale "fixture-stale" "a fixture is not what the headers and the manifest call for",
    Error FixtureMissing "fixture-missing" "a file that the manifest names does not exist",
    Error FixtureOrphaned "fixture-orphaned" "a generated literal is not in the manifest",
    Error BytesDiffer "bytes-differ" "two inputs that should be equal are not",
    Error CaseFailed "case-failed" "a case in a case file failed",
    Error VectorFailed "vector-failed" "a library failed a vector of the suite",
    Error CaptureTruncated "capture-truncated" "a capture holds only the start of a packet",
    Error CaptureGap "capture-gap" "a capture lacks part of a stream or of a datagram",
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.id())
    }
}

impl FromStr for Rule {
    type Err = UnknownRule;

    fn from_str(id: &str) -> Result<Self, UnknownRule> {
        Self::ALL
            .iter()
            .copied()
            .find(|rule| rule.id().eq_ignore_ascii_case(id))
            .ok_or_else(|| UnknownRule(id.into()))
    }
}

/// The error of parsing a [`Rule`] from text that is no rule's id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownRule(String);

impl fmt::Display for UnknownRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "there is no rule {:?}; the rules are", self.0)?;
        Rule::ALL.iter().try_for_each(|rule| write!(f, " {rule}"))
    }
}

impl core::error::Error for UnknownRule {}
