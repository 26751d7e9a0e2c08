//! What the C compiler is asked about a case's C, to learn whether it checks anything.

use ose_c::Token::Punct;
use ose_c::Tokens;
use ose_engine::Problem;

use super::expression::{discarded, is_one_call, split_value, truth_values, unwrapped};
use super::{Action, CallPlan, Plan};
use crate::syntax::{Clause, Code, Expect, OfResult, Return};

/// Code as the preprocessor leaves it.
pub(crate) type Expand<'e> = &'e dyn Fn(&Code) -> Option<String>;

/// One piece of a case's C, and all that is asked about it.
pub(crate) struct Examination<'a> {
    pub code: &'a Code,
    /// Each is in the scope of the statements before it.
    pub questions: Vec<Question>,
}

pub(crate) struct Question {
    pub lint: Lint,
    pub text: String,
}

/// What may be wrong with a piece of C.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lint {
    /// Statements compute a value and drop it.
    Idle,
    /// An expression draws a warning.
    Misleading,
    /// The same, where `&&` may stand beside `||` with no parentheses.
    MisleadingLogic,
    /// It draws one when it is taken for true or false.
    MisleadingTest,
    AlwaysTrue,
}

impl Lint {
    fn about(self, text: &str) -> Question {
        Question { lint: self, text: text.into() }
    }
}

impl<'a> Plan<'a> {
    pub(crate) fn examinations(&self, expand: Expand<'_>) -> Vec<Examination<'a>> {
        let mut all = Vec::new();
        for (index, call) in self.calls.iter().enumerate() {
            let mut add = |code, questions| all.push(Examination { code, questions });
            match (call.action, call.value()) {
                (Action::Call(code), None) => {
                    add(code, of_effect(code, self.may_drop_value(index), expand));
                }
                (Action::Call(_), Some(OfResult::Throws(_))) => {}
                (Action::Call(code), Some(_)) | (Action::Step(Some(code)), _) => {
                    add(code, of_value(&code.text));
                }
                (Action::Nothing | Action::Step(None), _) => {}
            }
            if let Some(OfResult::Returns(Return::Bytes { length: Some(code), .. })) = call.value()
                && let ("", length) = split_value(&code.text)
            {
                add(code, vec![Lint::AlwaysTrue.about(&format!("({length}\n) == 0"))]);
            }
            call.conditions().for_each(|code| add(code, of_condition(&code.text, call)));
        }
        all.retain(|examination| !examination.questions.is_empty());
        all
    }

    /// Whether call `index` aborts, or has its value checked in another profile.
    fn may_drop_value(&self, index: usize) -> bool {
        let of_call = self.case.clauses.iter().filter(|scoped| scoped.call.unwrap_or(0) == index);
        let mut clauses = of_call.map(|scoped| &scoped.clause);
        self.calls[index].aborts()
            || clauses.any(|clause| {
                matches!(
                    clause,
                    Clause::Expect(Expect::Result(OfResult::Returns(_) | OfResult::Written(_)))
                )
            })
    }
}

fn of_effect(code: &Code, may_drop_value: bool, expand: Expand<'_>) -> Vec<Question> {
    let (statements, value) = split_value(&code.text);
    if !statements.is_empty() || Tokens::new(value).count() > 1 {
        // What a macro or a pure function does in this build is the library's business.
        let is_fine = may_drop_value || (statements.is_empty() && is_one_call(value));
        return Vec::from_iter((!is_fine).then(|| Lint::Idle.about(uncast(&code.text))));
    }
    if code.names().next().is_none() {
        return Vec::new();
    }
    // A lone name may be a macro, of whose expansion no compiler complains.
    let expanded = expand(code).unwrap_or_else(|| code.text.clone());
    let is_empty = Tokens::new(&expanded).all(|token| token == Punct(';'));
    vec![Lint::Idle.about(if is_empty { "0" } else { uncast(&expanded) })]
}

/// `f` for `(void)f`, where the cast hides that nothing happens.
fn uncast(text: &str) -> &str {
    let ("", value) = split_value(text) else { return text };
    let inner = discarded(unwrapped(value)).map(unwrapped);
    inner.filter(|inner| Tokens::new(inner).count() == 1).unwrap_or(text)
}

fn of_value(text: &str) -> Vec<Question> {
    let (statements, value) = split_value(text);
    if statements.is_empty() && (is_one_call(value) || Tokens::new(value).count() <= 1) {
        return Vec::new();
    }
    let mut questions = vec![Lint::Idle.about(statements)];
    let parts = truth_values(value);
    match parts[..] {
        [_] => questions.push(Lint::Misleading.about(value)),
        _ => questions.extend(of_truth(value, &parts, |_| true)),
    }
    questions
}

fn of_condition(text: &str, call: &CallPlan<'_>) -> Vec<Question> {
    let (statements, value) = split_value(text);
    // With no call to speak of, a constant comparison is a fact about the headers.
    let must_vary = |part: &str| {
        let tokens = Tokens::new(part);
        !matches!(call.action, Action::Nothing)
            || tokens.names().next().is_none()
            || !tokens.into_iter().any(|token| matches!(token, Punct('<' | '>' | '=')))
    };
    let of_truth = of_truth(value, &truth_values(value), must_vary);
    [Lint::Idle.about(statements)].into_iter().chain(of_truth).collect()
}

fn of_truth(whole: &str, parts: &[&str], must_vary: impl Fn(&str) -> bool) -> Vec<Question> {
    let tests = parts.iter().map(|part| Lint::MisleadingTest.about(part));
    let varying = parts.iter().chain([&whole]).filter(|part| must_vary(part));
    tests
        .chain([Lint::MisleadingLogic.about(whole)])
        .chain(varying.map(|part| Lint::AlwaysTrue.about(part)))
        .collect()
}

impl Question {
    /// Why the case fails, now that the compiler has said `warning` of this part of `code`.
    pub fn problem(&self, Code { text, file, line, .. }: &Code, warning: &str) -> Problem {
        let text = text.trim();
        let said = format!("({file}:{line})\nthe C compiler says: {warning}");
        match self.lint {
            Lint::Idle => Problem::new(format!(
                "`{text}` has no effect, or a value that nothing checks {said}"
            ))
            .help(
                "call a function as in `f(bundle)`; check a value with `expect returns`, \
                         or drop it with `(void)`",
            ),
            Lint::Misleading | Lint::MisleadingLogic | Lint::MisleadingTest => {
                Problem::new(format!("`{text}` does not check what it seems to {said}")).help(
                    "write `==` to compare, `&&` between checks, and parentheses where the order \
                     is in doubt",
                )
            }
            Lint::AlwaysTrue => {
                let part = self.text.trim().replace('\n', "");
                Problem::new(format!(
                    "`{part}` is always true, so it checks nothing ({file}:{line})"
                ))
                .help(
                    "compare what the call did; a fact about the headers can stand in a case \
                         with no call",
                )
            }
        }
    }
}
