//! What is known of a case that was drafted from a signature, besides its text.

use ose_ctosc::generate::Domain;

/// One way to call one function. A function may have several.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    /// As reports name it.
    pub(crate) function: String,
    pub(crate) code: PublicFunction,
    /// The indexes of the profiles that can build it.
    pub(crate) profiles: Vec<usize>,
    pub(crate) values: Vec<Generated>,
    pub(crate) terms: Terms,
    /// The names of all the functions that it calls.
    pub(crate) calls: Vec<String>,
    /// Those that it calls first, as a stack names them.
    pub(crate) earlier: Vec<String>,
}

/// How a function is known in a build.
#[derive(Clone, Debug, Default)]
pub(crate) struct PublicFunction {
    pub symbol: String,
    pub name: String,
}

/// One name of a draft's `any`.
#[derive(Clone, Debug)]
pub(crate) struct Generated {
    pub name: String,
    pub domain: Domain,
    /// It says how much room the call has to write in.
    pub is_room: bool,
}

/// What a draft tells the library, and so what it may hold it to.
#[derive(Clone, Debug, Default)]
pub(crate) struct Terms {
    /// The names of the memory whose length the drafted function is given.
    pub told: Vec<String>,
    /// Those of the buffers and packets whose length no call is given.
    pub untold: Vec<String>,
    /// One such buffer is an array of the case's own.
    pub has_untold_room: bool,
    pub has_an_image: bool,
    pub suits: Suits,
    /// OSC itself says what it must take, as of a function that matches a pattern with an address.
    pub has_no_precondition: bool,
    /// It passes a handler that ignores what it is given.
    pub hides_results: bool,
    /// It passes values in a way that the library may not share.
    pub is_a_guess: bool,
}

/// The packets that a draft's calls are for, by their names. To give them others is the caller's fault.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Suits {
    #[default]
    All,
    Bundles,
    /// Messages whose first argument has this tag.
    Tag(u8),
}

impl Draft {
    pub fn can_blame_despite_a_precondition(&self) -> bool {
        let Terms { told, suits, .. } = &self.terms;
        !told.is_empty() || *suits != Suits::All || self.gets_only_room()
    }

    /// A constructor that gets nothing but a buffer has no precondition to hide behind.
    pub fn gets_only_room(&self) -> bool {
        self.values.iter().all(|value| value.is_room)
    }
}
