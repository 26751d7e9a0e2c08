//! A target in a C library, whose inputs can be written as cases.

use ose_cases::Case;
use ose_engine::Failure;
use serde::Serialize;

use super::Target;
use crate::inputs::Input;

/// A function, or a case with `any`.
pub(crate) trait LibraryTarget: Target + Sync {
    fn name(&self) -> &str;

    fn takes(&self) -> Takes;

    /// For each of its own profiles, the index of that among the project's.
    fn profiles(&self) -> &[usize];

    /// The case, under the target's name, that runs `input` and can stand in any file.
    fn plain_case(&self, input: &Input, failure: Option<&Failure>) -> Case;

    /// A case that, once edited, would give it more inputs like `example`.
    fn steering_case(&self, _example: Option<&Input>) -> Option<Case> {
        None
    }
}

/// What a target's inputs are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Takes {
    /// Stacks in a context.
    Context,
    /// The registers of a VM.
    Vm,
    /// The values of a case's `any`.
    Values,
}
