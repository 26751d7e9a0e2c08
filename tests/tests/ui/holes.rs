use ose_fixtures::osc;

fn main() {
    let wide = 1_i64;
    let _ = osc! { "/a"(i32(wide)) };

    let address = "/a";
    let _ = osc! { str(address)() };
}
