//! Every kind of fault that a variant can have.

use std::fmt;

/// The part of a packet that a fault is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "the names say it")]
pub enum FaultyPart {
    Packet,
    Address,
    TypeTags,
    Brackets,
    Argument,
    Padding,
    BlobSize,
    Tail,
    BundleHeader,
    ElementSize,
}

/// How a size word is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "`words` says it")]
pub enum WrongSize {
    MinusOne,
    MinusFour,
    Lowest,
    PastTheEnd,
    Huge,
    LittleEndian,
    Zero,
    WordShort,
    WordLong,
    Unaligned,
}

impl WrongSize {
    /// Its id, and the rest of a sentence about the size.
    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::MinusOne => ("minus-1", "is -1"),
            Self::MinusFour => ("minus-4", "is -4"),
            Self::Lowest => ("lowest", "is the lowest int"),
            Self::PastTheEnd => ("past-end", "passes the end by a word"),
            Self::Huge => ("huge", "is nearly the highest int"),
            Self::LittleEndian => ("little-endian", "is little-endian"),
            Self::Zero => ("zero", "is 0"),
            Self::WordShort => ("short", "is a word short"),
            Self::WordLong => ("counts-itself", "counts itself"),
            Self::Unaligned => ("unaligned", "is not a multiple of 4"),
        }
    }
}

macro_rules! faults {
    ($($part:ident $name:ident $id:literal $sentence:literal,)*) => {
        /// What was done to a packet. It prints as a sentence.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Fault {
            $(#[doc = $sentence] $name,)*
            /// A blob's size is wrong.
            BlobSize(WrongSize),
            /// An element's size is wrong.
            ElementSize(WrongSize),
        }

        impl Fault {
            /// Its share of a vector's name, which users store and so never changes.
            pub fn id(self) -> String {
                match self {
                    $(Self::$name => $id.into(),)*
                    Self::BlobSize(how) => format!("blob-size-{}", how.words().0),
                    Self::ElementSize(how) => format!("element-size-{}", how.words().0),
                }
            }

            /// Where it is.
            pub fn part(self) -> FaultyPart {
                match self {
                    $(Self::$name => FaultyPart::$part,)*
                    Self::BlobSize(_) => FaultyPart::BlobSize,
                    Self::ElementSize(_) => FaultyPart::ElementSize,
                }
            }
        }

        impl fmt::Display for Fault {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    $(Self::$name => f.write_str($sentence),)*
                    Self::BlobSize(how) => write!(f, "the blob's size {}", how.words().1),
                    Self::ElementSize(how) => write!(f, "the element's size {}", how.words().1),
                }
            }
        }
    };
}

faults! {
    Packet Empty "packet-empty" "the packet is empty",
    Packet SizePrefix "packet-size-prefix" "a stream's size word is left in front",
    Packet SlipFrame "packet-slip-frame" "the ends of a SLIP frame are left around it",
    Tail OneNul "tail-nul" "one NUL follows the packet",
    Tail TwoNuls "tail-two-nuls" "two NULs follow the packet",
    Tail LineFeed "tail-line-feed" "a line feed follows the packet",
    Tail ZeroWord "tail-zero-word" "a word of zeros follows the last field",
    Tail UntaggedInt "tail-untagged-int" "an int with no type tag follows the last argument",
    Tail SecondMessage "tail-second-message" "a second message follows, with no bundle",
    Address AddressCut "address-cut" "the message ends within its address",
    Address NoSlash "address-no-slash" "the address has no slash",
    Address LeadingSpace "address-leading-space" "a space comes before the address",
    Address IntegerAddress "address-integer" "an int stands in place of the address",
    Padding AddressUnpadded "address-unpadded" "the address has no padding",
    Padding AddressNoNul "address-no-nul" "the address has no NUL",
    Padding AddressDirty "address-dirty" "the address's padding is not zero",
    TypeTags TagsCut "tags-cut" "the message ends within its type tags",
    TypeTags NoTags "tags-absent" "the arguments have no type tags",
    TypeTags EmptyTags "tags-empty" "an empty string stands in place of the type tags",
    TypeTags NoComma "tags-no-comma" "the type tags have no comma",
    TypeTags Semicolon "tags-semicolon" "the type tags start with a semicolon",
    TypeTags SecondComma "tags-second-comma" "the type tags have a second comma",
    TypeTags UnknownFirstTag "tags-unknown-first" "the first type tag is unknown",
    TypeTags UnknownLastTag "tags-unknown-last" "the last type tag is unknown",
    Argument PromisedInt "tags-promise-int" "the type tags promise one more int",
    Argument PromisedString "tags-promise-string" "the type tags promise one more string",
    Argument PromisedBlob "tags-promise-blob" "the type tags promise one more blob",
    Padding TagsUnpadded "tags-unpadded" "the type tags have no padding",
    Padding TagsNoNul "tags-no-nul" "the type tags have no NUL",
    Padding TagsDirty "tags-dirty" "the padding of the type tags is not zero",
    Brackets NeverClosed "array-not-closed" "an array is never closed",
    Brackets NeverOpened "array-not-opened" "an array is never opened",
    Brackets Reversed "array-reversed" "an array is closed before it is opened",
    Argument Absent "absent" "the message ends where the argument should start",
    Argument Cut "cut" "the message ends within the argument",
    Padding Unpadded "unpadded" "the argument has no padding",
    Padding UnpaddedAtEnd "unpadded-at-end" "the last argument has no padding",
    Padding NoNul "no-nul" "the string fills its last word, and has no NUL",
    Padding Overpadded "overpadded" "the argument has a word of padding too many",
    Padding Dirty "dirty" "the argument's padding is not zero",
    BundleHeader MarkerMisspelt "marker-misspelt" "the marker is misspelt",
    BundleHeader MarkerInCapitals "marker-capitals" "the marker is in capitals",
    BundleHeader MarkerRunsOn "marker-runs-on" "a letter stands in place of the marker's NUL",
    BundleHeader MarkerNoNul "marker-no-nul" "the marker has no NUL",
    BundleHeader NoTimeTag "time-tag-absent" "the bundle has no time tag",
    BundleHeader TimeTagCut "time-tag-cut" "the time tag is cut short",
    ElementSize EndsAfterSize "element-absent" "the bundle ends after a size word",
    ElementSize EndsWithinSize "element-size-cut" "the bundle ends within a size word",
}

impl Fault {
    /// Whether the packet still has one plain meaning, which is the one that it had.
    pub fn is_harmless(self) -> bool {
        matches!(
            self,
            Self::OneNul
                | Self::TwoNuls
                | Self::LineFeed
                | Self::ZeroWord
                | Self::AddressDirty
                | Self::TagsDirty
                | Self::UnpaddedAtEnd
                | Self::Dirty
        )
    }
}
