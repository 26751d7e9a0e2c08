//! Work on several threads, with the results in order.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;

/// Runs `work` on each of `items` and gives the results to `take` in their order. Once either
/// breaks, no more work starts.
pub fn for_each<T: Sync, R: Send>(
    items: &[T],
    threads: usize,
    work: impl Fn(&T) -> ControlFlow<R, R> + Sync,
    mut take: impl FnMut(&T, R) -> ControlFlow<()>,
) {
    let next = AtomicUsize::new(0);
    let stop = || next.store(items.len(), Ordering::SeqCst);
    let do_next = || {
        let index = next.fetch_add(1, Ordering::SeqCst);
        Some(match work(items.get(index)?) {
            ControlFlow::Continue(result) => (index, result),
            ControlFlow::Break(result) => {
                stop();
                (index, result)
            }
        })
    };
    let mut deliver = |index: usize, result| {
        if take(&items[index], result).is_break() {
            stop();
        }
    };

    // With one thread, a debugger finds the work where it expects it.
    if threads == 1 {
        return std::iter::from_fn(do_next).for_each(|(index, result)| deliver(index, result));
    }
    thread::scope(|scope| {
        let (sender, results) = mpsc::channel();
        for sender in std::iter::repeat_n(sender, threads.min(items.len())) {
            scope.spawn(move || {
                std::iter::from_fn(do_next).try_for_each(|result| sender.send(result))
            });
        }
        let mut early = BTreeMap::new();
        let mut due = 0;
        for (index, result) in results {
            early.insert(index, result);
            while let Some(result) = early.remove(&due) {
                deliver(due, result);
                due += 1;
            }
        }
    });
}

/// The result of `work` on each of `items`, in their order.
pub fn map<T: Sync, R: Send>(items: &[T], threads: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let mut results = Vec::new();
    for_each(
        items,
        threads,
        |item| ControlFlow::Continue(work(item)),
        |_, result| {
            results.push(result);
            ControlFlow::Continue(())
        },
    );
    results
}
