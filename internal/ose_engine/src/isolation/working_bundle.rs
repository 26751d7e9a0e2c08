use std::fmt;

use ose_layout::Layout;
use ose_validate::image::Image;

use super::lent::Lent;
use crate::place::Place;
use crate::subject::Subject;

/// The bundle that a call works on: `/cx`'s in a fixture.
pub struct WorkingBundle<'m> {
    pub(super) image: Lent<'m>,
    offset: Option<usize>,
    layout: Option<&'m Layout>,
}

impl<'m> WorkingBundle<'m> {
    pub(crate) fn new(image: &'m mut [u8], subject: &'m Subject) -> Self {
        Self { image: Lent::new(image), offset: subject.pointer, layout: subject.layout() }
    }

    /// The pointer that libose's functions take: to the bundle's `#`. It is valid for the whole
    /// image, so the library may read below it.
    pub fn as_mut_ptr(&mut self) -> *mut u8 {
        self.offset.map_or(std::ptr::null_mut(), |offset| self.pointer_to(offset))
    }

    fn pointer_to(&self, offset: usize) -> *mut u8 {
        self.image.pointer().cast::<u8>().wrapping_add(offset)
    }

    /// The same pointer for a register, named as in `"stack"` or by its address.
    ///
    /// # Panics
    ///
    /// There is no such register.
    #[track_caller]
    pub fn register_ptr(&mut self, name: &str) -> *mut u8 {
        let layout = self.layout.expect("only a fixture has registers");
        let image = Image::read(&self.image, layout, None);
        let start = Place::named(name)
            .find(&image, layout)
            .unwrap_or_else(|why| panic!("{why}"))
            .bundle_start;
        self.pointer_to(start.expect("the register holds no bundle"))
    }

    /// The whole image, for code that works on a slice.
    pub fn image(&mut self) -> &mut [u8] {
        &mut self.image
    }

    /// Where the bundle starts in the [`image`](Self::image).
    pub fn offset(&self) -> usize {
        self.offset.unwrap_or(0)
    }
}

impl fmt::Debug for WorkingBundle<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WorkingBundle").field("offset", &self.offset).finish_non_exhaustive()
    }
}
