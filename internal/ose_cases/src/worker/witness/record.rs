//! The values that one run has had, in the order in which they were seen.

use std::collections::HashMap;

use ose_c::debug::TypeId;
use ose_engine::Exception;
use ose_engine::screening::{PartContent, ResultPart};

use super::LoadedData;
use super::places::{GivenArea, Object, Places};
use super::values::ValueReader;
use crate::build::Event;
use crate::limits::MAX_WITNESSED_LEN;

pub(super) struct Record {
    places: Places,
    /// Each name with every value that it has had, without repeats.
    histories: Vec<History>,
    by_name: HashMap<String, usize>,
    /// How many more bytes may be read.
    budget: usize,
}

struct History {
    name: String,
    values: Vec<PartContent>,
}

impl Record {
    pub fn new(data: &'static LoadedData, areas: Vec<GivenArea>) -> Self {
        Self {
            places: Places { data, areas, variables: Vec::new() },
            histories: Vec::new(),
            by_name: HashMap::new(),
            budget: MAX_WITNESSED_LEN,
        }
    }

    pub fn see(&mut self, event: Event, object: Object, errno: i32) {
        match event {
            Event::CallBegins => {}
            Event::CallEnds => {
                self.read_all();
                self.add(ResultPart::text("errno", errno));
            }
            Event::Value => self.read(vec![object]),
            Event::Declared => self.places.variables.push(object),
            // The next call may overwrite them. But half of the budget is kept for the last values.
            Event::Returned if self.budget > MAX_WITNESSED_LEN / 2 => {
                self.read(self.places.variables.clone());
            }
            Event::Returned => {}
            Event::Left => {
                let variables = &self.places.variables;
                if let Some(index) = variables.iter().rposition(|it| it.address == object.address) {
                    self.read(variables[index..].to_vec());
                    self.places.variables.truncate(index);
                }
            }
        }
    }

    pub fn see_exception(&mut self, exception: &Exception, object: usize) {
        self.add(ResultPart::text(ResultPart::EXCEPTION, exception));
        let mut reader = ValueReader::new(&self.places, &mut self.budget);
        reader.follow("what was thrown".into(), object, TypeId::UNKNOWN);
        reader.finish().into_iter().for_each(|part| self.add(part));
        self.read_all();
    }

    fn read_all(&mut self) {
        self.read([&self.places.variables[..], &self.places.data.globals].concat());
    }

    fn read(&mut self, objects: Vec<Object>) {
        let mut reader = ValueReader::new(&self.places, &mut self.budget);
        objects.into_iter().for_each(|object| reader.read(object));
        reader.finish().into_iter().for_each(|part| self.add(part));
    }

    fn add(&mut self, ResultPart { name, content }: ResultPart) {
        let index = *self.by_name.entry(name).or_insert_with_key(|name| {
            self.histories.push(History { name: name.clone(), values: Vec::new() });
            self.histories.len() - 1
        });
        let values = &mut self.histories[index].values;
        if values.last() != Some(&content) {
            values.push(content);
        }
    }

    /// The last value of each name comes first, and then each that it had before.
    pub fn take_parts(&mut self) -> Vec<ResultPart> {
        self.by_name.clear();
        let mut last = Vec::new();
        let mut earlier = Vec::new();
        for History { name, mut values } in self.histories.drain(..) {
            last.extend(values.pop().map(|content| ResultPart { name: name.clone(), content }));
            earlier.extend((1..).zip(values).map(|(number, content)| ResultPart {
                name: format!("{name} (value {number})"),
                content,
            }));
        }
        [last, earlier].concat()
    }
}
