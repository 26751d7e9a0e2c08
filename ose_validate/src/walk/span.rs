/// Bytes that know where they lie in the whole input. Reading takes from the front.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span<'a> {
    pub bytes: &'a [u8],
    pub offset: usize,
}

impl<'a> Span<'a> {
    #[inline]
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, offset: 0 }
    }

    #[inline]
    pub fn len(self) -> usize {
        self.bytes.len()
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.bytes.is_empty()
    }

    #[inline]
    pub fn end(self) -> usize {
        self.offset.wrapping_add(self.len())
    }

    #[inline]
    pub fn take(&mut self, len: usize) -> Option<Self> {
        let (taken, rest) = self.bytes.split_at_checked(len)?;
        let taken = Self { bytes: taken, offset: self.offset };
        *self = Self { bytes: rest, offset: taken.end() };
        Some(taken)
    }

    /// Takes `len` bytes, or all that there are.
    #[inline]
    pub fn take_up_to(&mut self, len: usize) -> Self {
        self.take(len.min(self.len())).unwrap_or_default()
    }

    /// What follows the first `len` bytes.
    #[inline]
    pub fn after(mut self, len: usize) -> Self {
        self.take_up_to(len);
        self
    }

    /// The first `len` bytes, or all that there are.
    #[inline]
    pub fn first(mut self, len: usize) -> Self {
        self.take_up_to(len)
    }

    /// The first word.
    #[inline]
    pub fn int(self) -> Option<i32> {
        self.bytes.first_chunk().copied().map(i32::from_be_bytes)
    }

    /// The first word as a length. A negative one comes out longer than any input.
    #[inline]
    pub fn size(self) -> Option<usize> {
        usize::try_from(self.int()?.cast_unsigned()).ok()
    }
}
