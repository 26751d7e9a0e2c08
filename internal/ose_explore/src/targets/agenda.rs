//! What is to be explored.

use ose_cases::{Case, CaseFile};

use super::catalogue::Function;
use super::draft::{Draft, PublicFunction};
use super::drafted::{Drafts, Undrafted};
use super::library_function::call_of;

/// Each target is a case, known by its index counted through all `files`.
#[derive(Debug)]
pub struct Agenda {
    /// The project's case files, one with a case that calls each function, and one of drafts.
    pub(crate) files: Vec<CaseFile>,
    /// The index of the case that calls the first function.
    first_function: usize,
    /// Each is given stacks, or whole VMs.
    pub functions: Vec<Function>,
    /// The indexes of the cases with `any` that are explored, in order.
    pub(crate) cases: Vec<usize>,
    pub(crate) drafts: Vec<Draft>,
    pub(crate) undrafted: Vec<Undrafted>,
    /// Every public function that is wanted, however it is called.
    pub(crate) public: Vec<PublicFunction>,
    /// For the dictionary, besides those that the library and the cases have.
    pub(crate) words: Vec<String>,
}

impl Agenda {
    pub fn new(
        mut files: Vec<CaseFile>,
        functions: Vec<Function>,
        cases: Vec<usize>,
        Drafts { all: drafts, file, undrafted, mut public }: Drafts,
        words: Vec<String>,
    ) -> Self {
        let first_function = files.iter().map(|file| file.cases.len()).sum();
        let calling =
            |Function { name, .. }: &Function| Case::of(name.clone(), Vec::new(), [call_of(name)]);
        files.push(CaseFile::of(functions.iter().map(calling).collect()));
        files.push(file);
        let named = |Function { name, .. }: &Function| PublicFunction {
            symbol: name.clone(),
            name: name.clone(),
        };
        public.extend(functions.iter().map(named));
        Self { files, first_function, functions, cases, drafts, undrafted, public, words }
    }

    fn all_cases(&self) -> impl Iterator<Item = (&CaseFile, &Case)> {
        self.files.iter().flat_map(|file| file.cases.iter().map(move |case| (file, case)))
    }

    /// Those of its functions, and of every case whether it is explored or not.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.all_cases().map(|(_, case)| &*case.name)
    }

    /// Those of its functions, and of the cases that are explored.
    pub fn explored_names(&self) -> Vec<&str> {
        let names = Vec::from_iter(self.names());
        self.targets()
            .map(|index| self.draft(index).map_or(names[index], |it| &it.function))
            .collect()
    }

    /// Every case that a user wrote.
    pub(crate) fn users_cases(&self) -> impl Iterator<Item = (&CaseFile, &Case)> {
        self.all_cases().take(self.first_function)
    }

    /// The index of each target: the functions first, and the drafts last.
    pub(crate) fn targets(&self) -> impl Iterator<Item = usize> {
        let functions = self.first_function..self.first_draft();
        functions
            .chain(self.cases.iter().copied())
            .chain((self.first_draft()..).take(self.drafts.len()))
    }

    pub(crate) fn first_draft(&self) -> usize {
        self.first_function + self.functions.len()
    }

    /// The draft that case `index` is, if it is one.
    pub(crate) fn draft(&self, index: usize) -> Option<&Draft> {
        self.drafts.get(index.checked_sub(self.first_draft())?)
    }

    /// One for each draft.
    pub(crate) fn cases_of_drafts(&self) -> &[Case] {
        &self.files[self.files.len() - 1].cases
    }

    /// The function that case `index` calls, unless a user wrote that case.
    pub(crate) fn function(&self, index: usize) -> Option<&Function> {
        self.functions.get(index.checked_sub(self.first_function)?)
    }

    /// Whether case `index` is a target in `profile`.
    pub(crate) fn has(&self, profile: usize, index: usize) -> bool {
        match (self.function(index), self.draft(index)) {
            (Some(function), _) => function.profiles.contains(&profile),
            (_, Some(draft)) => draft.profiles.contains(&profile),
            (None, None) => self.cases.contains(&index),
        }
    }
}
