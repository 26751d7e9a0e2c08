//! The image builder.

use std::fs;

use ose_ctosc::ImageBuilder;
use ose_fixtures::osc;
use ose_verify_tests::data_files;

use crate::{edited, layout};

#[test]
fn the_builder_writes_what_libose_wrote() {
    for path in data_files("images") {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let parts: Vec<_> = name.split('-').collect();
        let (layout, number) =
            (layout(parts[1].parse().unwrap()), |index: usize| parts[index].parse().unwrap());
        let builder = if parts[2] == "vm" {
            ImageBuilder::vm(&layout).register_size(number(4))
        } else {
            ImageBuilder::context(&layout)
        };
        assert!(builder.size(number(3)).build().unwrap() == fs::read(&path).unwrap(), "{name}");
    }
}

#[test]
fn the_builder_says_what_is_wrong_with_a_request() {
    let (context, vm) =
        (ImageBuilder::context(&layout(2022)), ImageBuilder::vm(&layout(2022)).register_size(16));
    assert_eq!(context.clone().size(148).build().unwrap().len(), 148);
    assert!(vm.clone().contents("stack", osc! { bundle { ""(1) } }).build().is_ok());
    let fixed = ImageBuilder::vm(&edited(2022, "name = \"stack\"", "name = \"stack\"\nsize = 64"));
    assert!(fixed.clone().register_size(64).build().is_ok());
    let errors = [
        context.clone().size(144),
        context.clone().size(150),
        context.clone().size(usize::MAX - 3),
        context.clone().free_space(256 << 20),
        context.clone().register_size(16),
        context.clone().contents("stack", osc! { bundle {} }),
        context.contents("context", osc! { "/a/long/address"(1) }),
        vm.clone().size(400),
        vm.contents("stack", osc! { bundle { ""(1, 2) } }),
        fixed.register_size(32),
    ];
    let errors: String =
        errors.iter().map(|builder| format!("{}\n", builder.build().unwrap_err())).collect();
    snapbox::assert_data_eq!(
        errors,
        snapbox::str![[r#"
a size of 144 is too small: this libose-2022 context needs at least 148 bytes
the size is 150, which is not a multiple of 4
the bytes pass the limit of 256 MiB
the bytes pass the limit of 256 MiB
a context has no registers, so it takes no register size
there is no "stack" to hold contents; this image has context
the contents of context must be a bundle: write `bundle { … }`
a size of 400 is too small: this libose-2022 VM needs at least 796 bytes
the contents of stack need 20 bytes of free space, and it has 16
the register size is 32, but OSEVM_STACK_SIZE fixes stack at 64; leave the register size out

"#]]
    );
}
