//! The writer of ose-verify: notation, a packet builder and libose images, to bytes.
//!
//! It shares no encoding or size arithmetic with the reader, `ose_validate`, or with any OSC
//! library, so its bytes can serve as a test's expected value.
//!
//! ```
//! use ose_ctosc::{Bundle, Message};
//!
//! let built = Bundle::new().element(Message::new("/a").arg(1).arg("two")).encode()?;
//! # #[cfg(feature = "text")]
//! assert_eq!(built, ose_ctosc::encode(r#"bundle { "/a"(1, "two") }"#)?);
//! # Ok::<(), ose_ctosc::Error>(())
//! ```

//!
//! A test needs only the items at the top and `strategy`. The other modules are what the macro and
//! the command are built from, and may change with them.
#![forbid(unsafe_code)]
#![warn(missing_docs, missing_debug_implementations)]

mod error;
#[cfg(feature = "generate")]
pub mod generate;
#[cfg(feature = "images")]
pub mod image;
pub mod limits;
#[cfg(any(feature = "tokens", feature = "generate"))]
pub mod names;
#[cfg(feature = "tokens")]
pub mod notation;
pub mod slip;
#[cfg(feature = "proptest")]
pub mod strategy;
pub mod tree;
pub mod variants;

pub use error::Error;
#[cfg(feature = "images")]
pub use image::ImageBuilder;
pub use tree::{Arg, Blob, Bundle, Message, Other, Packet, Text, Value};
pub use variants::Variant;

/// The bytes that `notation` stands for: what `osc!` gives, at run time.
///
/// ```
/// assert_eq!(ose_ctosc::encode(r#""/a"(1)"#)?, b"/a\0\0,i\0\0\0\0\0\x01");
/// # Ok::<(), ose_ctosc::Error>(())
/// ```
///
/// # Errors
///
/// The notation has a mistake or passes a limit. The error has its line and column.
#[cfg(feature = "text")]
pub fn encode(notation: &str) -> Result<Vec<u8>, Error> {
    notation::text::parse_text(notation, |tokens| {
        Ok(notation::Parser::for_text().stream(tokens)?.bytes)
    })
}

/// One packet in the notation.
#[cfg(feature = "text")]
impl std::str::FromStr for Packet {
    type Err = Error;

    fn from_str(notation: &str) -> Result<Self, Error> {
        notation::text::parse_text(notation, |mut tokens| {
            let packet = notation::Parser::for_text().packet(&mut tokens)?;
            if tokens.is_empty() {
                Ok(packet)
            } else {
                Err(tokens.error("expected the end of the packet"))
            }
        })
    }
}
