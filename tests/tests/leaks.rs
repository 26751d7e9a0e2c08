//! It counts what the whole process holds, so it has a test binary to itself.

#![cfg(target_os = "linux")]

use std::fs;
use std::time::Duration;

use ose_fixtures::{Ending, Guards, osc};
use ose_verify_tests::sample::CONTEXT;

/// Children, open descriptors, and shared mappings, which only the harness makes.
fn held() -> [usize; 3] {
    let parent = format!("\nPPid:\t{}\n", std::process::id());
    let statuses = fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .flat_map(|process| fs::read_to_string(process.path().join("status")));
    let maps = fs::read_to_string("/proc/self/maps").unwrap();
    [
        statuses.filter(|status| status.contains(&parent)).count(),
        fs::read_dir("/proc/self/fd").unwrap().count(),
        maps.lines()
            .filter(|line| line.split(' ').nth(1).is_some_and(|access| access.ends_with('s')))
            .count(),
    ]
}

fn case(number: i32) {
    let transform = CONTEXT.given(osc! { bundle { ""(i32(number)) } });
    match number % 500 {
        0 => {
            let hangs = transform
                .timeout(Duration::from_millis(20))
                .when(|_| std::thread::sleep(Duration::MAX));
            assert!(matches!(hangs.ending(), Ending::TimedOut(_)));
        }
        1..50 => transform.when(|_| -> () { std::process::abort() }).assert_abort(""),
        _ => transform
            .guards(Guards::End)
            .when(|_| number)
            .expect_result(number)
            .assert_bundle(osc! { bundle { ""(i32(number)) } }),
    }
}

#[test]
fn ten_thousand_cases_on_eight_threads_leave_nothing_behind() {
    std::sync::LazyLock::force(&CONTEXT);
    let before = held();
    std::thread::scope(|scope| {
        for thread in 0..8 {
            scope.spawn(move || (thread * 1250..(thread + 1) * 1250).for_each(case));
        }
    });
    assert_eq!(held(), before);

    let in_a_child = CONTEXT.transform().when(|_| held());
    assert!(
        matches!(in_a_child.ending(), Ending::Returned(held) if held[1] > before[1] && held[2] > before[2]),
        "the counts can change"
    );
}
