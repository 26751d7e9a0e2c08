//! Every documented item that the fourth release added, as a user's program would name it.

use ose_fixtures::{Explorer, Layout};

#[test]
#[cfg(unix)]
fn an_explorer_need_not_be_confined() {
    let layout = Layout::builtin("libose-2023").unwrap();
    let refused: usize = Explorer::context(&layout).inputs(200).confine(false).assert(|_| {}).refused;
    assert_eq!(refused, 0);
}
