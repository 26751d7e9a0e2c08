//! What a call is given, and the rules that it must keep to.

use ose_ctosc::image::{Refill, RefillError};
use ose_layout::Layout;
use ose_validate::image::{ContextPart, Image, ImageKind, validate_vm};
use ose_validate::{Report, Rule, validate_image};
use serde::{Deserialize, Serialize};

use crate::failure::{Evidence, Failure, Problem};
use crate::memory::{Area, Memory};
use crate::place::{Place, registers};

/// The memory that a call starts from, and what makes its image valid.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Subject {
    /// Before any set-up.
    pub memory: Memory,
    /// The name of each [`Area::Variable`].
    pub variable_names: Vec<String>,
    /// Findings that do not make the image invalid.
    pub tolerance: Tolerance,
    /// Where in the image the call's pointer points. `None` makes it null.
    pub(crate) pointer: Option<usize>,
    /// `None` for a bare bundle or none at all.
    pub(crate) layout: Option<PortableLayout>,
    /// An image that starts as a VM is validated as one, whatever the call leaves of it.
    pub(crate) is_vm: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tolerance {
    /// Those of these rules do.
    #[serde(with = "rule_ids")]
    pub allowed: Vec<Rule>,
    /// Other warnings do not.
    pub is_strict: bool,
}

impl Tolerance {
    /// What is left of `report`, if that does not pass.
    pub(crate) fn faults(&self, report: Report) -> Option<Report> {
        let report = report.allow_all(&self.allowed);
        let passes = if self.is_strict { report.is_clean() } else { report.is_ok() };
        (!passes).then_some(report)
    }
}

impl Subject {
    /// A size word and the bytes that the pointer points to, with no context around them.
    pub fn bare(sized_bundle: Vec<u8>) -> Self {
        let mut subject = Self { pointer: Some(4), ..Self::default() };
        subject.memory.set(Area::Image, sized_bundle);
        subject
    }

    /// An image of `layout`, with the pointer at its working bundle.
    pub fn image(bytes: Vec<u8>, layout: &Layout) -> Self {
        let image = Image::read(&bytes, layout, None);
        let mut subject = Self {
            pointer: image.part(&ContextPart::Working).and_then(|context| context.bundle_start),
            layout: Some(PortableLayout(layout.clone())),
            is_vm: image.kind == ImageKind::Vm,
            ..Self::default()
        };
        subject.memory.set(Area::Image, bytes);
        subject
    }

    /// The same for a stored image, once it has passed every rule but the `allowed`.
    pub fn load(image: &[u8], layout: &Layout, allowed: &[Rule]) -> Result<Self, Failure> {
        let report = validate_image(image, layout).allow_all(allowed);
        if !report.is_ok() {
            let title = format!("the fixture does not match {}:", layout.name());
            let help = "if the fixture is generated, run `ose-verify regen`";
            return Err(Problem::finding(title, report).help(help).into());
        }
        Ok(Self::image(image.into(), layout))
    }

    /// `None` for a bare bundle or none at all.
    pub fn layout(&self) -> Option<&Layout> {
        self.layout.as_ref().map(|layout| &layout.0)
    }

    /// The findings on `image`, a state of this subject, if they do not pass.
    pub(crate) fn faults(&self, image: &[u8]) -> Option<Report> {
        let layout = self.layout()?;
        self.tolerance.faults(if self.is_vm {
            validate_vm(image, layout)
        } else {
            validate_image(image, layout)
        })
    }

    /// Refuses an image that no call should be blamed for.
    pub fn ensure_valid(&self) -> Result<(), Failure> {
        self.refuse(self.memory.image(), "the image is malformed before the call:")
            .map_or(Ok(()), |problem| Err(problem.into()))
    }

    /// What is wrong with `image`, from which a call is to start.
    pub(crate) fn refuse(&self, image: &[u8], title: &str) -> Option<Problem> {
        let problem = Problem::with(title, Evidence::Findings(self.faults(image)?));
        Some(problem.help("if that is what the test is about, allow the rule"))
    }

    /// Whether the context at `place`, if there is one, is large enough for `bundle`.
    pub fn has_room(&self, place: &Place, bundle: &[u8]) -> bool {
        let room = |layout| {
            place.find(&Image::read(self.memory.image(), layout, None), layout).ok()?.room()
        };
        self.layout().and_then(room).is_none_or(|room| bundle.len() <= room)
    }

    /// Has the writer put `bundle` in a context. The reader only tells which address `place` means.
    pub fn give(&mut self, place: &Place, bundle: &[u8]) -> Result<(), Failure> {
        let layout =
            self.layout().ok_or_else(|| Problem::new("only a fixture has a context to fill"))?;
        let image = Image::read(self.memory.image(), layout, None);
        let context = place.find(&image, layout).map_err(Problem::new)?.clone();
        if *place == Place::Status {
            return Err(Problem::new("a status cannot hold a bundle").into());
        }
        if self.is_vm && context.is(&ContextPart::Working) {
            let why = format!(
                "a VM's working bundle holds its registers; fill one of those: {}",
                registers(layout)
            );
            return Err(Problem::new(why).into());
        }
        let refill = Refill::find(self.memory.image(), layout, &context.address)
            .ok_or_else(|| Problem::new(format!("{context} holds no bundle")))?;
        refill.put(self.memory.image_mut(), bundle).map_err(|error| {
            Failure::from(Problem::new(match error {
                RefillError::NotABundle => {
                    format!("{context} must be given a bundle: write `bundle {{ … }}`")
                }
                RefillError::TooLong(room) => format!(
                    "the given bundle has {} bytes, and {context} has room for {room}; use a \
                     larger fixture",
                    bundle.len()
                ),
            }))
        })
    }
}

/// A layout that can be sent to the process that runs the call.
#[derive(Clone, Debug)]
pub struct PortableLayout(pub Layout);

impl Serialize for PortableLayout {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.declaration().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for PortableLayout {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Deserialize::deserialize(deserializer).map(Layout::from_declaration).map(Self)
    }
}

/// For `#[serde(with)]`: rules by their ids.
pub mod rule_ids {
    use ose_validate::Rule;
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(rules: &[Rule], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(rules.iter().map(|rule| rule.id()))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Rule>, D::Error> {
        let ids = Vec::<String>::deserialize(deserializer)?;
        ids.iter().map(|id| id.parse().map_err(de::Error::custom)).collect()
    }
}
