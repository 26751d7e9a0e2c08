//! The rows of tables, sweeps and generated values.

use std::ops::ControlFlow;

use ose_ctosc::generate::{Domain, Generator};
use ose_ctosc::tree::Item;

use super::*;
use crate::syntax::RowError;

fn rows<'a>(plan: &Plan<'a>, mut draw: Draw<'_>) -> Result<Vec<Row<'a>>, RowError> {
    let mut rows = Vec::new();
    let mut keep = |row: &Row<'a>| {
        rows.push(row.clone());
        ControlFlow::Continue(())
    };
    plan.for_each_row(&mut draw, &mut keep).map(|_| rows)
}

#[test]
fn rows_are_every_combination() {
    let described = |binders: &str| {
        let file = case(binders);
        let rows = rows(&plan(&file, "debug"), Draw::New(&mut Generator::new(0, false)))?;
        Ok::<_, RowError>(Vec::from_iter(rows.iter().map(Row::describe)).join("; "))
    };
    assert_eq!(
        described("for a in 1..3 let c = a for b in 0..c").unwrap(),
        "a = 1, b = 0; a = 2, b = 0; a = 2, b = 1"
    );
    assert!(
        described(r#"for v in variants("/a"())"#)
            .unwrap()
            .contains(r#"; v = raw(b"") (the packet is empty); "#)
    );
    assert!(described("any list: elements").unwrap().starts_with("list = ["));
    assert!(
        described("for n in [1000001] for k in 0..n")
            .unwrap_err()
            .to_string()
            .contains("a sweep passes the limit")
    );

    let kinds = ["let a = 1", "for a in [1]", "any a: int"].map(case);
    let kinds = kinds
        .each_ref()
        .map(|file| plan(file, "debug"))
        .map(|plan| (plan.has_rows(), plan.case.has_any()));
    assert_eq!(kinds, [(false, false), (true, false), (true, true)]);
}

#[test]
fn a_row_can_be_made_again_with_other_values() {
    let file = case("any a: int for k in 0..3 any b: int, c: int");
    let plan = plan(&file, "debug");
    let like = &rows(&plan, Draw::New(&mut Generator::new(0, false))).unwrap()[1];
    assert_eq!((like.drawn().len(), like.describe_table(&plan).as_str()), (3, "k = 1"));
    let values = [7, 8, 9].map(|int| Item::Argument(int.into()));
    let again = rows(&plan, Draw::Again { values: &values, like }).unwrap();
    assert_eq!(Vec::from_iter(again.iter().map(Row::describe)), ["a = 7, k = 1, b = 8, c = 9"]);
}

#[test]
fn sweeps_that_depend_on_values_keep_to_the_limit_too() {
    let count = |binders| {
        let file = case(binders);
        let mut rows = 0;
        let mut visit = |_: &Row<'_>| {
            rows += 1;
            ControlFlow::Continue(())
        };
        let walked = plan(&file, "debug")
            .for_each_row(&mut Draw::New(&mut Generator::new(0, false)), &mut visit);
        (rows, walked.is_ok())
    };
    assert_eq!(count("for n in [1000000] for k in 0..n"), (1_000_000, true));
    assert_eq!(count("for n in [1000000, 1] for k in 0..n"), (1_000_000, false));
}

fn ints(ints: &[i32]) -> Vec<Item> {
    ints.iter().map(|&int| Item::Argument(int.into())).collect()
}

fn new_rows<'a>(plan: &Plan<'a>) -> Vec<Row<'a>> {
    rows(plan, Draw::New(&mut Generator::new(0, false))).unwrap()
}

fn described(rows: &[Row<'_>]) -> Vec<String> {
    rows.iter().map(Row::describe).collect()
}

#[test]
fn a_case_with_no_names_has_one_row_and_an_empty_sweep_none() {
    assert_eq!(described(&new_rows(&plan(&case(""), "debug"))), [""]);
    let file = case("for n in [0, 1] for k in 0..n");
    assert_eq!(described(&new_rows(&plan(&file, "debug"))), ["n = 1, k = 0"]);
}

#[test]
fn a_row_has_its_own_values_and_those_of_its_file() {
    let file = parse(r#"let outer = 1 case "a" { for (a, b) in [(2, 3)] let sum = outer + b }"#);
    let row = &new_rows(&plan(&file, "debug"))[0];
    let values = ["outer", "a", "b", "sum"].map(|name| row.value_of(name).unwrap().to_string());
    assert_eq!(values, ["1", "2", "3", "4"]);
    assert!(row.value_of("other").is_none());
}

#[test]
fn the_walk_stops_at_the_row_that_breaks() {
    let file = case("for a in 0..3 for b in 0..2");
    let visits = |last| {
        let mut count = 0;
        let mut visit = |_: &Row<'_>| {
            count += 1;
            if count == last { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let walked = plan(&file, "debug")
            .for_each_row(&mut Draw::New(&mut Generator::new(0, false)), &mut visit);
        (count, walked.unwrap().is_break())
    };
    assert_eq!([3, 6, 7].map(visits), [(3, true), (6, true), (6, false)]);
}

#[test]
fn the_domains_are_those_of_each_any_in_order() {
    let file = case("any a: int in 1..4, b: pattern for k in [1] any c: bytes");
    assert!(matches!(
        plan(&file, "debug").domains()[..],
        [Domain::Ints(1, 3), Domain::Pattern, Domain::Bytes]
    ));
}

#[test]
fn a_sweep_over_a_generated_value_is_walked_anew_and_is_no_table() {
    let file = case("for t in [5, 6] any n: int in 1..=1 for k in 0..n");
    let plan = plan(&file, "debug");
    let like = &new_rows(&plan)[1];
    assert_eq!(like.describe_table(&plan), "t = 6");
    assert_eq!(Vec::from_iter(like.drawn().iter().map(Item::to_string)), ["1"]);
    let again = rows(&plan, Draw::Again { values: &ints(&[2]), like }).unwrap();
    assert_eq!(described(&again), ["t = 6, n = 2, k = 0", "t = 6, n = 2, k = 1"]);
}

#[test]
fn each_choice_stands_for_one_row_and_they_wrap_around() {
    let file = case("for a in 0..2 any n: int for b in 0..n");
    let plan = plan(&file, "debug");
    let chosen = |n, choice| {
        described(&rows(&plan, Draw::One { values: &ints(&[n]), choice }).unwrap()).join("; ")
    };
    let pairs = [(0, 0), (1, 0), (0, 1), (1, 1), (0, 2), (1, 2), (0, 0)];
    for (choice, (a, b)) in pairs.into_iter().enumerate() {
        assert_eq!(chosen(3, choice), format!("a = {a}, n = 3, b = {b}"));
    }
    assert_eq!(chosen(0, 1), "");
    // The limit on a sweep's length is no matter where only one row of it runs.
    assert_eq!(chosen(2_000_000, 7), "a = 1, n = 2000000, b = 3");
}

#[test]
fn two_sweeps_of_one_length_give_different_strings() {
    let file = case("for a in strings(4..=4) let n = 4 for b in strings(n..=n)");
    let row = &new_rows(&plan(&file, "debug"))[0];
    let [a, b] = ["a", "b"].map(|name| row.value_of(name).unwrap().to_string());
    assert_ne!(a, b);
}
