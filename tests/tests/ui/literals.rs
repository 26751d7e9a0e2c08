use ose_fixtures::osc;

fn main() {
    osc! { "/a"(2147483648) };
    osc! { "/a"("a\0b") };
    osc! { "/a"(1 2) };
    osc! { bundle { "/a"() "/b"() } };
    osc! { "/a"(frequency) };
    osc! { "/a" };
    osc! { "/a"(i32()) };
    osc! { "/a" tags(",T") ([bool(true)]) };
    osc! { "/a"(blob(zeros(268435456))) };
    osc! {};
    osc! { "/a"(i32::MAX) };
    osc! { "/a"(1 + 2) };
    osc! { "/a"(int(1)) };
    osc! { "/a"(blob(samples)) };
}
