//! Whether a bundle that a call has returned lies in a valid image.

use ose_layout::Layout;
use ose_validate::validate_image;

use crate::failure::Problem;
use crate::memory::{Area, Memory};
use crate::{Harm, Subject};

const BUNDLE_ID: &[u8] = b"#bundle\0";

impl Subject {
    /// What is wrong with a bundle at `offset` in the memory that a call has left. That counts from
    /// the start of the buffer if there is one, and otherwise from the call's own pointer.
    pub fn stray_bundle(&self, after: &Memory, layout: &Layout, offset: i128) -> Option<Problem> {
        let buffer = after.get(Area::Buffer);
        let (bytes, start) =
            buffer.map_or((after.image(), self.pointer.unwrap_or(0)), |it| (it, 0));
        let at = usize::try_from(start as i128 + offset).ok();
        let Some(at) = at.filter(|&at| bytes.get(at..).is_some_and(|it| it.starts_with(BUNDLE_ID)))
        else {
            let why = "the `ose_bundle` that the call returned points to no bundle";
            return Some(Problem::new(why).harm(Harm::InvalidImage));
        };
        // The call's own image is checked like any other.
        let image = outermost(buffer?, at);
        let faults = self.tolerance.faults(validate_image(image, layout))?;
        let title =
            format!("the call returned a bundle whose image does not match {}:", layout.name());
        Some(Problem::finding(title, faults).harm(Harm::InvalidImage))
    }
}

/// The image in `buffer`, from its size word on. A constructor may align it, and leave bytes over.
/// The bundle at `inner` is taken to be in it, even if the size says otherwise.
fn outermost(buffer: &[u8], inner: usize) -> &[u8] {
    let first = (0..inner).find(|&at| buffer[at..].starts_with(BUNDLE_ID)).unwrap_or(inner);
    let image = &buffer[first.saturating_sub(4)..];
    let size = image.first_chunk().map_or(0, |&word| u32::from_be_bytes(word) as usize);
    image.get(..size.saturating_add(4)).filter(|_| first + size > inner).unwrap_or(image)
}
