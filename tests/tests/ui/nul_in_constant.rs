use ose_fixtures::osc;

const TEXT: &str = "a\0b";
const BYTES: &[u8] = b"a\0b";

fn main() {
    let _ = osc! { "/a"(str(TEXT)) };
    let _ = osc! { "/a"(string(bytes(BYTES))) };
}
