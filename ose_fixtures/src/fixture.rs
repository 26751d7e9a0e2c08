use std::fmt;
use std::sync::Arc;

use ose_ctosc::ImageBuilder;
use ose_engine::{Problem, Subject};
use ose_layout::Layout;

use crate::{Failure, Rule, Transform};

/// A context or VM image that is known to match its layout. Every transform starts from a fresh
/// copy, so one fixture serves any number of tests and threads.
///
/// ```
/// use ose_fixtures::{Fixture, Layout, osc};
///
/// # unsafe fn ose_swap(bundle: *mut u8) {
/// #     unsafe { std::ptr::swap_nonoverlapping(bundle.add(16), bundle.add(32), 16) }
/// # }
/// let layout = Layout::builtin("libose-2023")?; // or `Layout::from_headers("include")`
/// Fixture::context(&layout)?
///     .given(osc! { bundle { ""(1), ""(2) } })
///     .when(|bundle| unsafe { ose_swap(bundle.as_mut_ptr()) })
///     .assert_bundle(osc! { bundle { ""(2), ""(1) } });
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Fixture {
    image: Arc<[u8]>,
    layout: Layout,
}

impl Fixture {
    /// A generated literal or any other image, once it has passed every rule.
    ///
    /// # Errors
    ///
    /// The image does not match `layout`. The error names each field that is off.
    pub fn load(image: impl AsRef<[u8]>, layout: &Layout) -> Result<Self, Failure> {
        Self::load_allowing(image, layout, &[])
    }

    /// The same for an image with a known fault: findings of `allowed` pass here. A transform of it
    /// must [allow](Transform::allow) them too.
    ///
    /// # Errors
    ///
    /// The image breaks another rule.
    pub fn load_allowing(
        image: impl AsRef<[u8]>,
        layout: &Layout,
        allowed: &[Rule],
    ) -> Result<Self, Failure> {
        Subject::load(image.as_ref(), layout, allowed)?;
        Ok(Self { image: image.as_ref().into(), layout: layout.clone() })
    }

    /// A new context with 1024 bytes of free space. [`ImageBuilder`] makes other sizes.
    ///
    /// # Errors
    ///
    /// The layout's sizes add up to more than an image may have.
    pub fn context(layout: &Layout) -> Result<Self, Failure> {
        Self::build(&ImageBuilder::context(layout), layout)
    }

    /// A new VM whose registers have the layout's fixed sizes, or else 1024 bytes of free space.
    ///
    /// # Errors
    ///
    /// The layout's sizes add up to more than an image may have.
    pub fn vm(layout: &Layout) -> Result<Self, Failure> {
        Self::build(&ImageBuilder::vm(layout), layout)
    }

    fn build(builder: &ImageBuilder, layout: &Layout) -> Result<Self, Failure> {
        Self::load(builder.build().map_err(|error| Problem::new(error.to_string()))?, layout)
    }

    /// The whole image.
    pub fn image(&self) -> &[u8] {
        &self.image
    }

    /// A transform of the image as it is.
    pub fn transform<'a>(&self) -> Transform<'a> {
        Transform::of(Subject::image(self.image.to_vec(), &self.layout))
    }

    /// Short for `transform().given(bundle)`.
    pub fn given<'a>(&self, bundle: impl AsRef<[u8]>) -> Transform<'a> {
        self.transform().given(bundle)
    }

    /// Short for `transform().given_register(name, bundle)`.
    pub fn given_register<'a>(&self, name: &str, bundle: impl AsRef<[u8]>) -> Transform<'a> {
        self.transform().given_register(name, bundle)
    }
}

impl fmt::Debug for Fixture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fixture")
            .field("layout", &self.layout.name())
            .field("len", &self.image.len())
            .finish()
    }
}
