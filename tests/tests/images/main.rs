//! The image builder and the image rules, held to what libose really wrote.

mod builder;
mod corruption;
mod explained;

use std::fs;

use ose_ctosc::ImageBuilder;
use ose_fixtures::{Layout, osc};
use ose_validate::image::layout_of;
use ose_validate::{Report, validate_image};
use ose_verify_tests::{data, data_files};

fn layout(year: u32) -> Layout {
    Layout::builtin(&format!("libose-{year}")).unwrap()
}

fn edited(year: u32, from: &str, to: &str) -> Layout {
    assert!(layout(year).source().contains(from));
    layout(year).source().replacen(from, to, 1).parse().unwrap()
}

fn rules(report: &Report) -> Vec<&'static str> {
    let mut rules: Vec<_> = report.findings().iter().map(|finding| finding.rule.id()).collect();
    rules.sort();
    rules.dedup();
    rules
}

/// The layout of early 2023, and so of libose's own stale fixture.
fn five_registers() -> Layout {
    layout(2022).with_registers(|register| register.name.as_str() != "output")
}

#[test]
fn what_libose_wrote_is_valid() {
    for path in [data_files("images"), data_files("states")].concat() {
        let image = fs::read(&path).unwrap();
        let report = validate_image(&image, &layout_of(&image).unwrap());
        assert!(report.is_clean(), "{path:?}: {report}");
    }
}

#[test]
fn what_its_bugs_left_is_not() {
    for row in fs::read_to_string(data("faults/index.tsv")).unwrap().lines().skip(1) {
        let row: Vec<_> = row.split('\t').collect();
        let report = validate_image(
            &fs::read(data(&format!("faults/{}.bin", row[0]))).unwrap(),
            &Layout::builtin(row[1]).unwrap(),
        );
        assert!(
            !report.is_ok() && row[2].split(',').any(|rule| rules(&report).contains(&rule)),
            "{}: {report}",
            row[0]
        );
    }
}

#[test]
fn the_2023_layout_has_its_published_constants() {
    let layout = layout(2023);
    assert_eq!(
        (layout.type_tags().as_str(), layout.bundle_offset(), layout.overhead()),
        (",bbbiiiiib", 312, 332)
    );
    assert_eq!(
        (0..9).map(|index| layout.field_offset(index)).collect::<Vec<_>>(),
        [-292, -32, -28, -24, -20, -16, -12, -8, -4]
    );
    assert_eq!(
        layout.registers().collect::<Vec<_>>(),
        ["input", "stack", "env", "control", "dump"]
    );
    let image = ImageBuilder::context(&layout).build().unwrap();
    assert_eq!((image.len(), &image[680..688]), (20 + 348 + 332 + 1024, &b"#bundle\0"[..]));
}

#[test]
fn a_stale_vm_is_reported_field_by_field() {
    let stale = ImageBuilder::vm(&five_registers()).size(5768).build().unwrap();
    assert!(validate_image(&stale, &five_registers()).is_clean());
    assert!(validate_image(&stale, &layout_of(&stale).unwrap()).is_clean());
    assert_eq!(rules(&validate_image(&stale, &layout(2022))), ["context-missing"]);

    let report = validate_image(&stale, &layout(2023));
    assert_eq!(report.findings().len(), 5 * 8);
    snapbox::assert_data_eq!(
        report.to_string(),
        snapbox::str![[r#"
error[context-typetags]: the type tags are ",iiiibb"; libose-2023 declares ",bbbiiiiib"
  --> at 0x64, context /cx, type tags (and 7 more)
error[context-cache-length]: there is no cache blob; OSE_CONTEXT_CACHE_SIZE is 256
  --> at 0x6c, context /cx, cache (and 7 more)
  = note: /cx's bundle is at 128, so OSE_CONTEXT_CACHE_OFFSET (-292) points 164 bytes before the image
error[context-parent-offset]: the parent offset is 124; in libose-2023 it is 400 here
  --> at 0x74, context /cx, parent offset (and 7 more)
error[context-total-size]: the total size is 5636; the size word (5672) less the bundle offset (312) is 5360
  --> at 0x78, context /cx, total size (and 7 more)
error[context-bundle-offset]: the bundle offset is 36; OSE_CONTEXT_BUNDLE_OFFSET is 312
  --> at 0x80, context /cx, bundle (and 7 more)

"#]]
    );
}

/// Fields are read by another layout, by their declared places, or back from the last bundle.
#[test]
fn a_context_with_other_tags_is_still_read() {
    let against_2023 = |writer: &Layout| {
        let report = validate_image(&ImageBuilder::context(writer).build().unwrap(), &layout(2023));
        let of_cx =
            report.findings().iter().filter(|finding| finding.path.starts_with("context /cx"));
        of_cx
            .map(|finding| {
                format!(
                    "{} {:?} {}",
                    finding.rule,
                    finding.offset.unwrap(),
                    finding.found.as_ref().unwrap()
                )
            })
            .collect::<Vec<_>>()
    };
    let moved_nothing = edited(
        2023,
        "name = \"second blob\"\ntag = \"b\"\nrole = \"constant\"\nsize = 0",
        "name = \"x\"\ntag = \"i\"\nrole = \"scratch\"",
    );
    assert_eq!(against_2023(&moved_nothing), ["context-typetags 376 \",bibiiiiib\""]);

    let field_added = |year| {
        edited(
            year,
            "name = \"memory usage\"",
            "name = \"x\"\ntag = \"i\"\nrole = \"scratch\"\n[[context.field]]\nname = \"y\"",
        )
    };
    assert_eq!(
        against_2023(&field_added(2023)),
        [
            "context-typetags 380 \",bbbiiiiiib\"",
            "context-parent-offset 676 684",
            "context-total-size 680 1040",
            "context-bundle-offset 688 316"
        ]
    );
    assert_eq!(
        against_2023(&field_added(2022)),
        [
            "context-typetags 108 \",iiiiibb\"",
            "context-cache-length 120 no cache",
            "context-parent-offset 132 140",
            "context-total-size 136 1040",
            "context-bundle-offset 144 44"
        ]
    );
}

#[test]
fn other_sizes_are_named() {
    let rules_of = |writer: &Layout, reader: &Layout| {
        rules(&validate_image(&ImageBuilder::vm(writer).build().unwrap(), reader))
    };
    let moved = [
        "context-bundle-offset",
        "context-cache-length",
        "context-parent-offset",
        "context-total-size",
    ];
    assert_eq!(rules_of(&layout(2023), &edited(2023, "size = 256", "size = 512")), moved);
    assert_eq!(rules_of(&layout(2023), &five_registers())[..4], moved);
    assert_eq!(
        rules_of(&layout(2023), &edited(2023, "status-size = 16", "status-size = 32")),
        ["context-status-size"]
    );
    assert_eq!(
        rules_of(&layout(2023), &edited(2023, "slots = 30", "slots = 31")),
        ["vm-register-table"]
    );
    assert_eq!(rules_of(&layout(2022), &five_registers()), ["vm-register-table"]);

    let fixed =
        |size| edited(2023, "name = \"stack\"", &format!("name = \"stack\"\nsize = {size}"));
    assert_eq!(rules_of(&layout(2023), &fixed(512)), ["vm-register-size"]);
    assert_eq!(rules_of(&fixed(512), &fixed(512)), [""; 0]);

    let reordered = edited(2023, "address = \"/_i\"", "address = \"/_x\"")
        .source()
        .replace("\"/_s\"", "\"/_i\"")
        .replace("\"/_x\"", "\"/_s\"");
    assert_eq!(
        rules_of(&reordered.parse().unwrap(), &layout(2023)),
        ["context-missing", "vm-register-table"]
    );
}

#[test]
fn a_message_with_a_contexts_tags_is_not_taken_for_one() {
    let lookalike = osc! { bundle { "/ab"(1, 2, 3, 4, b"no bundle here, just bytes", b"") } };
    assert!(
        validate_image(
            &ImageBuilder::context(&layout(2022)).contents("context", lookalike).build().unwrap(),
            &layout(2022)
        )
        .is_clean()
    );
}

#[test]
fn a_context_in_a_working_bundle_is_checked() {
    let with_parent = |parent| {
        let nested =
            osc! { bundle { "/_a"(0, 0, i32(parent), 20, blob(bundle {}), blob(zeros(4))) } };
        rules(&validate_image(
            &ImageBuilder::context(&layout(2022)).contents("context", nested).build().unwrap(),
            &layout(2022),
        ))
    };
    assert_eq!((with_parent(52), with_parent(56)), (vec![], vec!["context-parent-offset"]));
}

#[test]
fn what_is_no_image_says_so() {
    let image = ImageBuilder::context(&layout(2022)).build().unwrap();
    for len in [0, 3, 16, 21] {
        assert_eq!(rules(&validate_image(&image[..len], &layout(2022))), ["image-size"]);
    }
    assert_eq!(
        rules(&validate_image(&osc! { sized bundle {} }, &layout(2022))),
        ["context-missing"]
    );
    assert_eq!(rules(&validate_image(&vec![0; (256 << 20) + 4], &layout(2022))), ["limit"]);
    assert_eq!(
        rules(&validate_image(&vec![0; 256 << 20], &layout(2022))),
        ["bundle-header", "image-size"]
    );
    let swapped = [&image[..20], &image[92..], &image[20..92]].concat();
    assert_eq!(
        rules(&validate_image(&swapped, &layout(2022))),
        ["context-missing", "context-parent-offset"]
    );
}
