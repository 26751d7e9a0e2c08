//! What each fault in an image is told. `explained.txt` has every finding, with its values.

use ose_ctosc::{Arg, Bundle, ImageBuilder, Message, Packet};
use ose_fixtures::{Layout, osc};
use ose_validate::image::{Image, ImageKind};
use ose_validate::validate_image;

use crate::{edited, five_registers, layout, rules};

fn patched(image: &[u8], patches: &[(usize, &[u8])]) -> Vec<u8> {
    let mut image = image.to_vec();
    for (offset, bytes) in patches {
        image[*offset..][..bytes.len()].copy_from_slice(bytes);
    }
    image
}

/// A libose-2022 context whose size word is `at` bytes into its parent's bundle.
fn context(address: &str, at: i32, bundle: impl AsRef<[u8]>, free: usize) -> Message {
    let total = (bundle.as_ref().len() + free) as i32;
    let blobs = [bundle.as_ref().to_vec(), vec![0; free]].map(Arg::from);
    Message::new(address).args([0, 0, at + 36, total]).args(blobs)
}

/// A libose-2022 image with this for `/cx`.
fn roots(working: Message) -> Vec<u8> {
    let roots = [context("/sx", 16, osc! { bundle {} }, 16), working];
    Packet::from(Bundle::new().elements(roots)).sized().encode().unwrap()
}

fn holding(elements: impl IntoIterator<Item: Into<Packet>>) -> Vec<u8> {
    roots(context("/cx", 88, Bundle::new().elements(elements).encode().unwrap(), 0))
}

fn ints(count: usize) -> Vec<u8> {
    Bundle::new().element(Message::new("").args(vec![0; count])).encode().unwrap()
}

fn table(bundle: impl AsRef<[u8]>, free: usize) -> Vec<u8> {
    holding([context("/_0", 16, bundle, free)])
}

#[test]
fn each_fault_is_explained() {
    let new = |layout: &Layout| ImageBuilder::context(layout).free_space(32).build().unwrap();
    let vm = |layout: &Layout| ImageBuilder::vm(layout).register_size(8).build().unwrap();
    let (of_2022, of_2023) = (layout(2022), layout(2023));
    let (old, young) = (new(&of_2022), new(&of_2023));
    let with_blob = |role: &str, size: usize| {
        let field = format!("role = \"{role}\"\nsize = {size}");
        edited(2023, "role = \"constant\"\nsize = 0", &field)
    };
    let (constant, scratch) = (with_blob("constant", 8), with_blob("scratch", 8));
    let no_registers = of_2022.with_registers(|_| false);
    let larger_cache = edited(2023, "size = 256", "size = 260");
    let small_cache = edited(2023, "size = 256", "size = 92");
    let constant_int = edited(2023, "role = \"scratch\"", "role = \"constant\"");
    let beside_table = |message| holding([context("/_0", 16, ints(30), 0), message]);

    let faults = [
        ("a wrong size word", patched(&old, &[(3, b"\x10")]), &of_2022),
        ("no marker", patched(&old, &[(4, b"!")]), &of_2022),
        ("time tags", patched(&old, &[(19, b"\x01"), (143, b"\x01")]), &of_2022),
        ("dirt after the type tags", patched(&young, &[(39, b"!")]), &of_2023),
        ("a damaged type tag", patched(&young, &[(29, b"f")]), &of_2023),
        ("a cache length that moved nothing", patched(&young, &[(42, b"\x02")]), &of_2023),
        ("a cache where none belongs", young.clone(), &of_2022),
        ("dirt in a constant blob", patched(&new(&constant), &[(305, b"!")]), &constant),
        ("dirt in a scratch blob", patched(&new(&scratch), &[(305, b"!")]), &scratch),
        ("a scratch blob's length", patched(&new(&scratch), &[(303, b"\x04")]), &scratch),
        ("a bundle too short", patched(&old, &[(127, b"\x0c")]), &of_2022),
        ("a bundle over the free length", patched(&old, &[(127, b"\x34")]), &of_2022),
        ("free lengths", patched(&old, &[(75, b"\x0c"), (147, b"\x1c")]), &of_2022),
        ("dirty free space", patched(&old, &[(150, b"a\0b")]), &of_2022),
        ("dirt far into the free space", far_dirt(), &of_2022),
        ("a stranger among the roots", patched(&old, &[(25, b"t")]), &of_2022),
        ("a second /sx", patched(&old, &[(97, b"s")]), &of_2022),
        ("a nested context", holding([context("/ab", 20, osc! { bundle {} }, 0)]), &of_2022),
        ("a context cut short", roots(context("/cx", 88, [0; 12], 0)), &of_2022),
        ("parent offsets", patched(&old, &[(47, b"\0"), (119, b"\0")]), &of_2022),
        ("another cache size", young.clone(), &larger_cache),
        ("a cache that would start with the image", old.clone(), &small_cache),
        ("a constant int", patched(&new(&constant_int), &[(311, b"\x01")]), &constant_int),
        (
            "a host's context",
            beside_table(context("/_h", 232, osc! { bundle {} }, 0)),
            &no_registers,
        ),
        ("a host's context with older tags", vm(&of_2022), &of_2023),
        ("a message among the registers", beside_table(Message::new("/_h")), &no_registers),
        ("a register with other tags", patched(&vm(&of_2022), &[(369, b"f")]), &of_2022),
        ("a table that leads astray", patched(&vm(&of_2022), &[(247, b"\0")]), &of_2022),
        ("a register too many", vm(&of_2022), &five_registers()),
        ("a table of two messages", table(osc! { bundle { ""(), ""() } }, 0), &no_registers),
        ("a table with an address", table(osc! { bundle { "/a"(1) } }, 0), &no_registers),
        ("a table with a float", table(osc! { bundle { ""(1, 2.0) } }, 0), &no_registers),
        ("a table with a slot too few", table(ints(29), 0), &no_registers),
        ("a table with free space", table(ints(30), 4), &no_registers),
        ("a table and no more", table(ints(30), 0), &no_registers),
    ];
    let mut text = String::new();
    for (what, image, layout) in faults {
        let report = validate_image(&image, layout);
        text += &format!("## {what}\n{report}");
        for finding in report.findings() {
            let values = [&finding.expected, &finding.found].map(|value| value.clone().unwrap());
            text +=
                &format!("{:#x}: expected {}\n", finding.offset.unwrap(), values.join(", found "));
        }
        text += "\n";
    }
    snapbox::assert_data_eq!(text, snapbox::IntoData::raw(snapbox::file!["explained.txt"]));
}

fn far_dirt() -> Vec<u8> {
    let image = ImageBuilder::context(&layout(2022)).free_space(10_000).build().unwrap();
    patched(&image, &[(148 + 9000, b"!")])
}

#[test]
fn contexts_count_towards_the_limit_of_nesting() {
    // The outer bundle and the working bundle are the first two levels.
    let rules_at = |levels: usize| {
        let innermost = osc! { bundle {} }.to_vec();
        let around = |inner: Vec<u8>, _| {
            Bundle::new().element(context("/ab", 16, inner, 0)).encode().unwrap()
        };
        let image = holding([context("/ab", 16, (3..levels).fold(innermost, around), 0)]);
        rules(&validate_image(&image, &layout(2022)))
    };
    assert_eq!((rules_at(128), rules_at(129)), (vec![], vec!["limit"]));
}

#[test]
fn a_vm_is_not_taken_for_a_context() {
    let layout = layout(2022);
    let as_context = |builder: ImageBuilder| {
        rules(&Image::read(&builder.build().unwrap(), &layout, Some(ImageKind::Context)).report)
    };
    assert_eq!(as_context(ImageBuilder::vm(&layout)), ["context-unexpected"]);
    assert_eq!(as_context(ImageBuilder::context(&layout)), [""; 0]);
}
