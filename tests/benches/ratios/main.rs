//! Each figure beside its peer, in one run: `cargo bench --bench ratios [-- SECTION…]`.

mod compiling;
mod exploring;
mod fuzzing;
mod measure;
mod reading;
mod running;
mod scaling;
mod validating;
mod workloads;

/// Scaling comes first, because a child's peak memory starts from that of this process.
const SECTIONS: [(&str, fn()); 7] = [
    ("scaling", scaling::run),
    ("validating", validating::run),
    ("reading", reading::run),
    ("compiling", compiling::run),
    ("running", running::run),
    ("exploring", exploring::run),
    ("fuzzing", fuzzing::run),
];

fn main() {
    let named: Vec<_> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    if named.iter().any(|name| name == running::RUSTY_FORK_CHILD) {
        return running::rusty_fork();
    }
    for (name, run) in SECTIONS
        .into_iter()
        .filter(|(name, _)| named.is_empty() || named.iter().any(|wanted| wanted == name))
    {
        println!("\n## {name}\n");
        run();
    }
}
