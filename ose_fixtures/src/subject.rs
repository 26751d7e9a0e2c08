//! The bytes that a call is given, and the names by which a test speaks of their parts.

use ose_layout::Layout;
use ose_validate::internal::{Context, Image, Kind, Part, validate_vm};
use ose_validate::{Report, validate_image};

use crate::judge::Terms;

/// The name of `/cx`'s bundle, or of a bare one.
pub const WORKING_BUNDLE: &str = "bundle";

#[derive(Clone)]
pub(crate) struct Subject {
    pub bytes: Vec<u8>,
    /// Where the call's pointer points. `None` makes it null.
    pub pointer: Option<usize>,
    /// `None` for a bare bundle or none at all.
    pub layout: Option<Layout>,
    /// Then it must stay one.
    pub is_vm: bool,
}

impl Subject {
    pub fn without_context(bytes: Vec<u8>, pointer: Option<usize>) -> Self {
        Self { bytes, pointer, layout: None, is_vm: false }
    }

    /// The findings on `image`, a state of this subject, if they are more than `terms` let pass.
    pub fn faults(&self, image: &[u8], terms: &Terms) -> Option<Report> {
        let layout = self.layout.as_ref()?;
        let report =
            if self.is_vm { validate_vm(image, layout) } else { validate_image(image, layout) };
        let report = report.allow_all(&terms.allowed);
        let passes = if terms.is_strict { report.is_clean() } else { report.is_ok() };
        (!passes).then_some(report)
    }

    /// Replaces the bundle of the context `name`, and moves the border of its free space to match.
    pub fn fill(&mut self, name: &str, bundle: &[u8]) -> Result<(), String> {
        let layout = self.layout.as_ref().ok_or("only a fixture has a context to fill")?;
        let image = Image::read(&self.bytes, layout, None);
        let context = find(&image, layout, name)?;
        if image.kind == Kind::Vm && context.is(&Part::Working) {
            return Err(format!(
                "a VM's working bundle holds its registers; fill one of those: {}",
                registers(layout)
            ));
        }
        if !bundle.starts_with(b"#bundle\0") {
            return Err(format!("{context} must be given a bundle: write `bundle {{ … }}`"));
        }
        let (start, room) = context
            .bundle_start
            .zip(context.room())
            .ok_or_else(|| format!("{context} holds no bundle"))?;
        let free = room.checked_sub(bundle.len()).ok_or_else(|| {
            format!("the given bundle has {} bytes, and {context} has room for {room}; use a larger fixture", bundle.len())
        })?;

        let word = |len: usize| (len as u32).to_be_bytes();
        let contents = [&word(bundle.len()), bundle, &word(free), &vec![0; free]].concat();
        self.bytes[start - 4..][..contents.len()].copy_from_slice(&contents);
        Ok(())
    }
}

/// The context that a test means by `name`: `bundle`, a register's name, or an address.
pub(crate) fn find<'i>(
    image: &'i Image<'_>,
    layout: &Layout,
    name: &str,
) -> Result<&'i Context, String> {
    let found = match name {
        WORKING_BUNDLE => image.part(&Part::Working),
        _ => image
            .contexts
            .iter()
            .find(|context| context.address == name.as_bytes() || name_of(context) == name),
    };
    found.ok_or_else(|| match image.kind {
        _ if name == WORKING_BUNDLE => "the image has no readable context /cx".into(),
        Kind::Vm => {
            format!("the VM has no register {name:?}; it should have {}", registers(layout))
        }
        Kind::Context => format!("there is no register {name:?}: the image is a context, not a VM"),
    })
}

/// The name that [`find`] takes for `context`.
pub(crate) fn name_of(context: &Context) -> String {
    match &context.part {
        Some(Part::Working) => WORKING_BUNDLE.into(),
        Some(Part::Status | Part::Table) | None => context.address.escape_ascii().to_string(),
        Some(Part::Register(register)) => register.to_string(),
    }
}

fn registers(layout: &Layout) -> String {
    layout.registers().collect::<Vec<_>>().join(", ")
}
