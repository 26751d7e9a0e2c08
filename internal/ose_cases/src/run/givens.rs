//! The memory that a row's calls are given.

use std::path::Path;

use ose_ctosc::limits::MAX_PACKET_LEN;
use ose_ctosc::tree::Item;
use ose_ctosc::{Arg, Packet};
use ose_engine::screening::Placement;
use ose_engine::{Area, Failure, Place, Subject, Tolerance};
use ose_layout::Layout;

use super::results;
use super::row::{CaseRun, mistake};
use crate::plan::{Row, Variable};
use crate::syntax::Start;
use crate::worker::ScriptValue;

/// What a buffer holds before the call. It is not zero, so that padding that is not written shows.
const UNWRITTEN: u8 = 0xa5;

impl<'a> CaseRun<'a> {
    pub(super) fn layout(&self) -> Result<&'a Layout, Failure> {
        self.context.layout.ok_or_else(|| mistake("the project has no layout"))
    }

    /// Whether a new image for the case is a context or a VM.
    pub(super) fn placement(&self) -> Placement {
        if self.plan.givens.iter().all(|(place, _)| **place == Place::WorkingBundle) {
            Placement::Context
        } else {
            Placement::Vm(0)
        }
    }

    /// The case's own `space`, if it has one.
    fn stated_space(&self, row: &Row<'_>) -> Result<Option<usize>, Failure> {
        self.plan.space.map(|space| length(row, space, "space")).transpose()
    }

    /// The image before anything is given.
    pub(super) fn start(&self, row: &Row<'_>, space: Option<usize>) -> Result<Subject, Failure> {
        match self.plan.start {
            Some(Start::Bare(packet)) => Ok(Subject::bare(encode(row, packet)?)),
            Some(start @ (Start::Fixture(_) | Start::File(_))) => {
                self.stored.get_or_init(|| self.load(start)).clone()
            }
            None if !self.plan.givens.is_empty() => {
                let new = |space| self.placement().new_subject(self.layout()?, space);
                match self.stated_space(row)?.or(space) {
                    None => self.stored.get_or_init(|| new(None)).clone(),
                    space => new(space),
                }
            }
            Some(Start::Null) | None => Ok(Subject::default()),
        }
    }

    pub(super) fn subject(&self, row: &Row<'_>, space: Option<usize>) -> Result<Subject, Failure> {
        let mut subject = self.start(row, space)?;
        subject.tolerance = self.tolerance();
        for (place, packet) in &self.plan.givens {
            subject.give(place, &encode(row, packet)?)?;
        }
        if let Some(packet) = self.plan.packet {
            subject.memory.set(Area::Packet, encode(row, packet)?);
        }
        if let Some(len) = self.plan.buffer {
            subject.memory.set(Area::Buffer, vec![UNWRITTEN; length(row, len, "buffer's length")?]);
        }
        subject.ensure_valid().map(|()| subject)
    }

    fn tolerance(&self) -> Tolerance {
        let mut tolerance = self.context.settings.tolerance.clone();
        tolerance.allowed.extend(&self.plan.allowed);
        if let Some(Start::Fixture(name)) = self.plan.start {
            tolerance.allowed.extend(
                self.context
                    .settings
                    .fixtures
                    .get(name)
                    .iter()
                    .flat_map(|fixture| &fixture.allowed),
            );
        }
        tolerance
    }

    fn load(&self, start: &Start) -> Result<Subject, Failure> {
        let layout = self.layout()?;
        let settings = self.context.settings;
        let load = |image: &[u8]| Subject::load(image, layout, &self.tolerance().allowed);
        match start {
            Start::File(path) => {
                let folder = self
                    .plan
                    .file
                    .source
                    .path
                    .parent()
                    .filter(|folder| !folder.as_os_str().is_empty());
                let image = (settings.read_image)(&folder.unwrap_or(Path::new(".")).join(path));
                load(&image.map_err(|error| mistake(format!("{error:#}")))?)
            }
            Start::Fixture(name) => {
                let fixture = settings
                    .fixtures
                    .get(name)
                    .ok_or_else(|| mistake(format!("the fixture {name} has no image")))?;
                // The fixtures have been checked, so only the profile can be at odds with them.
                let help = "this profile's flags change the layout; fixtures follow only `defines` under [headers]";
                load(&fixture.bytes).map_err(|failure| failure.with_help(help))
            }
            Start::Bare(_) | Start::Null => Ok(Subject::default()),
        }
    }

    /// The values of the C's variables. It gives `subject` the bytes of those that have any.
    pub(super) fn values(
        &self,
        row: &Row<'_>,
        subject: &mut Subject,
    ) -> Result<Vec<ScriptValue>, ose_ctosc::Error> {
        let mut guarded = |name: &str, bytes: Vec<u8>, end: &[u8]| {
            let area = Area::Variable(subject.variable_names.len());
            subject.variable_names.push(name.into());
            subject.memory.set(area, [&bytes, end].concat());
            ScriptValue::Bytes { area, len: bytes.len() }
        };
        let value = |Variable { name, .. }| {
            Ok(match row.value_of(name) {
                Some(Item::Packet(packet)) => guarded(name, packet.encode()?, b""),
                Some(Item::Argument(arg)) => match (results::integer(arg), results::real(arg)) {
                    (Some(int), _) => ScriptValue::Integer(int as i64),
                    (_, Some(real)) => ScriptValue::Real(real),
                    _ => guarded(name, results::bytes(arg)?, b"\0"),
                },
                Some(Item::Arguments(_) | Item::Elements(_)) | None => ScriptValue::Integer(0),
            })
        };
        self.plan.variables().into_iter().map(value).collect()
    }
}

pub(super) fn encode(row: &Row<'_>, packet: &Packet) -> Result<Vec<u8>, Failure> {
    row.resolve(|resolver| resolver.packet(packet))
        .and_then(|packet| packet.encode())
        .map_err(mistake)
}

pub(super) fn length(row: &Row<'_>, len: &Arg, what: &str) -> Result<usize, Failure> {
    let len = row.resolve(|resolver| resolver.argument(len)).map_err(mistake)?;
    let bytes = results::integer(&len)
        .and_then(|len| usize::try_from(len).ok())
        .filter(|&len| len <= MAX_PACKET_LEN);
    bytes.ok_or_else(|| {
        mistake(format!("the {what} is {len}; it must lie from 0 to {MAX_PACKET_LEN}"))
    })
}
