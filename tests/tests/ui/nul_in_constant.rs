use ose_fixtures::osc;

const TEXT: &str = "a\0b";

fn main() {
    let _ = osc! { "/a"(str(TEXT)) };
}
