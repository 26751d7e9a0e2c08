//! New context and VM images.

use std::collections::BTreeMap;

use ose_layout::Layout;
use ose_layout::declaration::Register;

use super::writer::ImageWriter;
use crate::limits::MAX_PACKET_LEN;
use crate::{Bundle, Error, Message};

/// The free space of a new context or register, unless the user says.
pub const DEFAULT_FREE_SPACE: usize = 1024;
const WORKING_CONTEXT: &str = "context";

/// A new image, as libose would initialise it.
///
/// ```
/// let layout = ose_layout::Layout::builtin("libose-2022")?;
/// let image = ose_ctosc::ImageBuilder::vm(&layout).size(4096).register_size(256).build()?;
/// assert_eq!(image[..12], *b"\0\0\x0f\xfc#bundle\0");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ImageBuilder {
    layout: Layout,
    is_vm: bool,
    size: Option<usize>,
    free_space: Option<usize>,
    register_size: Option<usize>,
    contents: BTreeMap<String, Vec<u8>>,
}

impl ImageBuilder {
    /// An image with one working bundle.
    pub fn context(layout: &Layout) -> Self {
        Self {
            layout: layout.clone(),
            is_vm: false,
            size: None,
            free_space: None,
            register_size: None,
            contents: BTreeMap::new(),
        }
    }

    /// An image with the layout's register table and registers.
    pub fn vm(layout: &Layout) -> Self {
        Self { is_vm: true, ..Self::context(layout) }
    }

    /// The length of the whole image. Without it a VM is just long enough, and a context has 1024
    /// bytes of free space.
    pub fn size(self, size: usize) -> Self {
        Self { size: Some(size), ..self }
    }

    /// The free space of the working bundle, in place of a [`size`](Self::size): in a context before
    /// any contents, and in a VM after the registers.
    pub fn free_space(self, size: usize) -> Self {
        Self { free_space: Some(size), size: None, ..self }
    }

    /// The free space of each register when it is empty. Without it, a register has the size that
    /// the layout fixes, or else 1024.
    pub fn register_size(self, size: usize) -> Self {
        Self { register_size: Some(size), ..self }
    }

    /// The bundle that a register holds, or, under the name `context`, the working bundle.
    pub fn contents(mut self, name: impl Into<String>, bundle: impl AsRef<[u8]>) -> Self {
        self.contents.insert(name.into(), bundle.as_ref().to_vec());
        self
    }

    /// The image's bytes.
    ///
    /// # Errors
    ///
    /// A size is unusable or too small, or some contents have no place or do not fit.
    pub fn build(&self) -> Result<Vec<u8>, Error> {
        self.check_request()?;
        let mut image = ImageWriter { layout: &self.layout, bytes: vec![0; 4] };
        let outer = image.empty_bundle()?;
        let status_size = self.layout.declaration().context.status_size;
        image.context("/sx", outer, |image| image.empty_bundle().map(|_| status_size))?;
        image.context("/cx", outer, |image| {
            if self.is_vm {
                self.registers(image)?;
                self.space_left(image, 0)
            } else {
                self.fill(image, WORKING_CONTEXT, |image| {
                    self.space_left(image, DEFAULT_FREE_SPACE)
                })
            }
        })?;
        image.set(0, image.bytes.len() - 4);
        Ok(image.bytes)
    }

    fn check_request(&self) -> Result<(), Error> {
        for (what, size) in [
            ("size", self.size),
            ("free space", self.free_space),
            ("register size", self.register_size),
        ] {
            match size {
                Some(size) if size > MAX_PACKET_LEN => return Err(Error::too_long()),
                Some(size) if size % 4 != 0 => {
                    return Err(Error::new(format!(
                        "the {what} is {size}, which is not a multiple of 4"
                    )));
                }
                _ => {}
            }
        }
        if !self.is_vm && self.register_size.is_some() {
            return Err(Error::new("a context has no registers, so it takes no register size"));
        }
        let places =
            if self.is_vm { self.layout.registers().collect() } else { vec![WORKING_CONTEXT] };
        match self.contents.keys().find(|name| !places.contains(&name.as_str())) {
            Some(name) => Err(Error::new(format!(
                "there is no {name:?} to hold contents; this image has {}",
                places.join(", ")
            ))),
            None => Ok(()),
        }
    }

    /// What remains of the requested size once the last free length is written.
    fn space_left(&self, image: &ImageWriter<'_>, default: usize) -> Result<usize, Error> {
        let least = image.bytes.len() + 4;
        let Some(size) = self.size else { return Ok(self.free_space.unwrap_or(default)) };
        size.checked_sub(least).ok_or_else(|| {
            let (kind, layout) = (if self.is_vm { "VM" } else { "context" }, self.layout.name());
            Error::new(format!(
                "a size of {size} is too small: this {layout} {kind} needs at least {least} bytes"
            ))
        })
    }

    /// Writes the working bundle of a VM.
    fn registers(&self, image: &mut ImageWriter<'_>) -> Result<(), Error> {
        let declaration = self.layout.declaration();
        let table = &declaration.vm.table;
        let parent = image.empty_bundle()?;

        let slots = table.leading.iter().copied().chain(std::iter::repeat(0)).take(table.slots);
        let slots = Bundle::new().element(Message::new("").args(slots)).encode()?;
        let table_start =
            image.context(table.address.as_str(), parent, |image| image.put(&slots).map(|_| 0))?;
        let first_slot = table_start + slots.len() - 4 * table.slots;

        for (slot, register) in (table.leading.len()..).zip(declaration.registers()) {
            let room = self.room_of(register)?;
            let start = image.context(register.address.as_str(), parent, |image| {
                self.fill(image, register.name.as_str(), |_| Ok(room))
            })?;
            image.set(first_slot + 4 * slot, start - parent);
        }
        Ok(())
    }

    fn room_of(&self, register: &Register) -> Result<usize, Error> {
        match (register.size, self.register_size) {
            (Some(fixed), Some(asked)) if fixed != asked => {
                let source =
                    register.size_macro.as_ref().map_or(self.layout.name(), |name| name.as_str());
                Err(Error::new(format!(
                    "the register size is {asked}, but {source} fixes {} at {fixed}; leave the register size out",
                    register.name
                )))
            }
            (fixed, asked) => Ok(fixed.or(asked).unwrap_or(DEFAULT_FREE_SPACE)),
        }
    }

    /// Writes the bundle of `name`, and returns what is left of the `room` that an empty one has.
    fn fill(
        &self,
        image: &mut ImageWriter<'_>,
        name: &str,
        room: impl FnOnce(&ImageWriter<'_>) -> Result<usize, Error>,
    ) -> Result<usize, Error> {
        let start = image.empty_bundle()?;
        let room = room(image)?;
        let Some(bundle) = self.contents.get(name) else { return Ok(room) };

        let header_len = image.bytes.len() - start;
        if bundle.len() < header_len || !bundle.starts_with(b"#bundle\0") || bundle.len() % 4 != 0 {
            return Err(Error::new(format!(
                "the contents of {name} must be a bundle: write `bundle {{ … }}`"
            )));
        }
        image.bytes.truncate(start);
        image.put(bundle)?;
        let needed = bundle.len() - header_len;
        room.checked_sub(needed).ok_or_else(|| {
            Error::new(format!(
                "the contents of {name} need {needed} bytes of free space, and it has {room}"
            ))
        })
    }
}
