//! The rows of a case: each is one value for each of its names.

use std::ops::ControlFlow;

use ose_ctosc::generate::{Domain, Generator};
use ose_ctosc::names::Resolver;
use ose_ctosc::tree::Item;

use super::Plan;
use crate::limits::MAX_ROWS;
use crate::syntax::{Binder, CaseFile, Name, RowError, Swept};

/// Where the values of `any` come from.
pub enum Draw<'d> {
    New(&'d mut Generator),
    /// These, in order, in the same row of each fixed sweep as `like` is.
    Again {
        values: &'d [Item],
        like: &'d Row<'d>,
    },
    /// These, in just the one row of the sweeps that `choice` stands for.
    One {
        values: &'d [Item],
        choice: usize,
    },
}

#[derive(Clone)]
pub struct Row<'a> {
    file: &'a CaseFile,
    cells: Vec<Cell<'a>>,
}

#[derive(Clone)]
struct Cell<'a> {
    name: &'a Name,
    value: Item,
    origin: CellOrigin,
}

#[derive(Clone)]
enum CellOrigin {
    Let,
    /// With the row's index in its sweep, and what was done to a variant.
    For(usize, Option<String>),
    Any,
}

impl Row<'_> {
    pub fn value_of(&self, name: &str) -> Option<&Item> {
        let own = self.cells.iter().find(|cell| cell.name.text == name).map(|cell| &cell.value);
        own.or_else(|| self.file.values.get(name).map(|(value, _)| value))
    }

    /// Runs `resolve` with this row's values for the names.
    pub fn resolve<T>(&self, resolve: impl FnOnce(&mut Resolver<'_>) -> T) -> T {
        resolve(&mut Resolver::new(&|name| self.value_of(name), 0))
    }

    /// The values of `any`.
    pub fn drawn(&self) -> Vec<Item> {
        let drawn = self.cells.iter().filter(|cell| matches!(cell.origin, CellOrigin::Any));
        drawn.map(|cell| cell.value.clone()).collect()
    }

    /// `a = 1, b = "x"`, for the names of `for` and `any`.
    pub fn describe(&self) -> String {
        self.describe_only(|_| true)
    }

    /// The same for the sweeps that no generated value decides.
    pub fn describe_table(&self, plan: &Plan<'_>) -> String {
        let fixed = plan
            .case
            .binders
            .iter()
            .filter(|binder| matches!(binder, Binder::For { is_fixed: true, .. }));
        self.describe_only(|name| {
            fixed.clone().flat_map(Binder::names).any(|each| each.text == name.text)
        })
    }

    fn describe_only(&self, is_wanted: impl Fn(&Name) -> bool) -> String {
        let describe = |Cell { name, value, origin }: &Cell<'_>| match (origin, value) {
            (CellOrigin::Let, _) => None,
            (CellOrigin::For(_, Some(fault)), _) => {
                Some(format!("{} = {value} ({fault})", name.text))
            }
            (_, Item::Arguments(_) | Item::Elements(_)) => {
                Some(format!("{} = [{value}]", name.text))
            }
            _ => Some(format!("{} = {value}", name.text)),
        };
        self.cells
            .iter()
            .filter(|cell| is_wanted(cell.name))
            .filter_map(describe)
            .collect::<Vec<_>>()
            .join(", ")
    }
}

type Walked = Result<ControlFlow<()>, RowError>;

struct RowWalk<'a, 'w, 'd> {
    row: Row<'a>,
    draw: &'w mut Draw<'d>,
    visit: &'w mut dyn FnMut(&Row<'a>) -> ControlFlow<()>,
    /// The rows of each fixed sweep, once they are known, by its binder's index.
    fixed: Vec<Option<std::rc::Rc<Swept>>>,
    /// How often a sweep has moved on to a further row: one less than the rows so far.
    visited: usize,
}

impl<'a> Plan<'a> {
    /// Those of the values of `any`, in order.
    pub fn domains(&self) -> Vec<Domain> {
        let of_any = self.case.binders.iter().filter_map(|binder| {
            if let Binder::Any(_, domains) = binder { Some(domains) } else { None }
        });
        of_any.flatten().copied().collect()
    }

    pub fn has_rows(&self) -> bool {
        self.case.binders.iter().any(|binder| !matches!(binder, Binder::Let(..)))
    }

    /// Visits each row until `visit` breaks. An `any` gives new values each time that it is reached.
    pub fn for_each_row(
        &self,
        draw: &mut Draw<'_>,
        visit: &mut dyn FnMut(&Row<'a>) -> ControlFlow<()>,
    ) -> Walked {
        let row = Row { file: self.file, cells: Vec::new() };
        let binders = &self.case.binders;
        RowWalk { row, draw, visit, fixed: vec![None; binders.len()], visited: 0 }.enter(binders, 0)
    }
}

impl<'a> RowWalk<'a, '_, '_> {
    fn enter(&mut self, binders: &'a [Binder], index: usize) -> Walked {
        match binders.get(index) {
            None => Ok((self.visit)(&self.row)),
            Some(Binder::Let(name, item)) => {
                let value = self.row.resolve(|resolver| resolver.item(item))?;
                self.with(binders, index, std::slice::from_ref(name), vec![value], CellOrigin::Let)
            }
            Some(Binder::Any(names, domains)) => {
                let values = match self.draw {
                    Draw::New(generator) => generator.draw(domains),
                    Draw::Again { values, .. } | Draw::One { values, .. } => {
                        let earlier = self
                            .row
                            .cells
                            .iter()
                            .filter(|cell| matches!(cell.origin, CellOrigin::Any))
                            .count();
                        values[earlier..][..names.len()].to_vec()
                    }
                };
                self.with(binders, index, names, values, CellOrigin::Any)
            }
            Some(Binder::For { names, sweep, is_fixed }) => {
                let swept = match self.fixed[index].clone() {
                    Some(swept) => swept,
                    None => self.row.resolve(|resolver| sweep.resolve(resolver))?.into(),
                };
                let takes_one = matches!(self.draw, Draw::One { .. });
                if !is_fixed && !takes_one && swept.len() > MAX_ROWS {
                    return Err(RowError::LongSweep(self.row.describe()));
                }
                self.fixed[index] = is_fixed.then(|| swept.clone());
                let only = match (&mut *self.draw, is_fixed) {
                    (Draw::Again { like, .. }, true) => {
                        match like.cells.get(self.row.cells.len()) {
                            Some(&Cell { origin: CellOrigin::For(only, _), .. }) => Some(only),
                            _ => None,
                        }
                    }
                    (Draw::One { choice, .. }, _) => {
                        let len = swept.len().max(1);
                        Some(std::mem::replace(choice, *choice / len) % len)
                    }
                    _ => None,
                };
                let (first, count) = only.map_or((0, usize::MAX), |only| (only, 1));
                let variety = binders[..index]
                    .iter()
                    .filter(|binder| matches!(binder, Binder::For { .. }))
                    .count();
                for (number, row) in (first..).zip(swept.rows(first, variety).take(count)) {
                    self.visited += usize::from(number > 0);
                    if self.visited >= MAX_ROWS {
                        return Err(RowError::TooMany);
                    }
                    if self
                        .with(
                            binders,
                            index,
                            names,
                            row.values,
                            CellOrigin::For(number, row.fault),
                        )?
                        .is_break()
                    {
                        return Ok(ControlFlow::Break(()));
                    }
                }
                Ok(ControlFlow::Continue(()))
            }
        }
    }

    /// Goes on after binder `index`, whose `names` have `values`.
    fn with(
        &mut self,
        binders: &'a [Binder],
        index: usize,
        names: &'a [Name],
        values: Vec<Item>,
        origin: CellOrigin,
    ) -> Walked {
        let outer = self.row.cells.len();
        let cell = |(name, value)| Cell { name, value, origin: origin.clone() };
        self.row.cells.extend(names.iter().zip(values).map(cell));
        let walked = self.enter(binders, index + 1);
        self.row.cells.truncate(outer);
        walked
    }
}
