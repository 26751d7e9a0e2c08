//! Every documented item of the five libraries, as a user's program would name it.

use std::collections::HashSet;
use std::error::Error;
use std::fmt::{Debug, Display};
use std::time::Duration;

use ose_fixtures::{
    Arg, Bundle, Case, Dialect, EncodeError, Ending, Failure, Finding, Fixture, Guards, Headers,
    ImageBuilder, Layout, LayoutError, Message, OutOfBounds, Outcome, Packet, Report, Rule,
    Severity, Suite, Summary, Transform, WorkingBundle, assert_osc_eq, osc, validate,
};

include!("project/fixtures/context.rs");
#[path = "project/fixtures/vm.rs"]
mod vm;

const PROJECT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/releases/1/project");

fn layout() -> Layout {
    Layout::builtin("libose-2023").unwrap()
}

#[test]
fn traits() {
    fn data<T: Clone + Debug + Send + Sync + Unpin + std::panic::UnwindSafe + 'static>() {}
    fn error<T: Error + Send + Sync + 'static>() {}
    fn key<T: Copy + Eq + std::hash::Hash + Debug>() {}
    fn equal<T: Clone + Eq + Debug>() {}
    fn shown<T: Display + Debug>() {}
    fn debug<T: Debug>() {}
    fn default<T: Default>() {}
    (data::<Arg>(), data::<Bundle>(), data::<Message>(), data::<Packet>(), data::<ImageBuilder>());
    (data::<Layout>(), data::<Headers>(), data::<Fixture>(), data::<Failure>(), data::<Report>());
    (data::<ose_validate::Difference>(), data::<Ending<u8>>(), data::<Finding>());
    (error::<EncodeError>(), error::<LayoutError>(), error::<Failure>(), error::<ose_validate::UnknownRule>());
    (key::<Rule>(), key::<Dialect>(), key::<Severity>());
    (equal::<EncodeError>(), equal::<Report>(), equal::<Finding>(), equal::<Ending<u8>>());
    (equal::<OutOfBounds>(), equal::<Guards>(), equal::<Summary>());
    (shown::<Rule>(), shown::<Severity>(), shown::<Report>(), shown::<Ending<u8>>(), shown::<OutOfBounds>());
    (shown::<Summary>(), shown::<ose_validate::Difference>());
    (debug::<Transform<'_>>(), debug::<Outcome<u8>>(), debug::<Suite<'_>>(), debug::<Case<'_>>(), debug::<WorkingBundle<'_>>());
    (default::<Bundle>(), default::<Report>(), default::<Summary>());
    assert_eq!((Dialect::default(), Guards::default()), (Dialect::Osc, Guards::Both));
    assert!(Severity::Warning < Severity::Error);
}

#[test]
fn the_macro() {
    const ADDRESS: &str = "/a";
    const BYTES: [u8; 2] = [1, 2];
    const INNER: [u8; 8] = ose_ctosc_macros::osc! { "/b"() };
    let n = 3;
    let filled: [u8; 144] = osc! {
        bundle(if n > 2 { 3 } else { 0 }, { n + 1 }) {
            str(ADDRESS)(i32(n as i32), i64(1), u8(2), u32(n), u64(4), f32(0.5), f64(0.5), char('c'), bool(n > 2)),
            "/c"(str(ADDRESS), bytes(BYTES), blob(packet(INNER)), time(n, [n, 0][1]), rgba(1, 2, n as u8, 4)),
            packet(INNER),
        }
    };
    let written = osc! {
        bundle(3, 4) {
            "/a"(3, 1i64, 2u8, 3u32, 4u64, 0.5, 0.5f64, 'c', true),
            "/c"("/a", b"\x01\x02", blob("/b"()), time(3, 0), rgba(1, 2, 3, 4)),
            "/b"(),
        }
    };
    assert_osc_eq!(filled, written);
    assert_osc_eq!(filled.to_vec(), &written[..], "with {} message", 1);
}

#[test]
fn the_builder() -> Result<(), ose_ctosc::Error> {
    let args = [
        Arg::from(1), 1i64.into(), 1u8.into(), 1u32.into(), 1u64.into(), 1.5f32.into(), 1.5f64.into(),
        true.into(), 'c'.into(), "s".into(), String::from("s").into(), b"b".into(), b"b"[..].into(),
        vec![b'b'].into(), Arg::nil(), Arg::impulse(), Arg::string(b"\xff"), Arg::symbol("x"),
        Arg::char_bits(256), Arg::time(1, 2), Arg::rgba(1, 2, 3, 4), Arg::midi(1, 2, 3, 4),
        Arg::packet(Bundle::new()), Arg::array([1, 2]), Arg::raw(b"r"), Arg::blob(b"b").size(9).pad(b"!"),
    ];
    let notation = r#""/a"(1, 1i64, 1u8, 1u32, 1u64, 1.5, 1.5f64, true, 'c', "s", "s", b"b", b"b", b"b", nil,
        impulse, string(b"\xff"), symbol("x"), char_bits(256), time(1, 2), rgba(1, 2, 3, 4), midi(1, 2, 3, 4),
        blob(bundle {}), [1, 2], raw(b"r"), size(9) b"b" pad(b"!"))"#;
    assert_eq!(Message::new("/a").args(args).encode()?, ose_ctosc::encode(notation)?);

    let bundle = Bundle::at(3, 4)
        .element(Message::new("/a").pad(b"\0x").tags(",q").arg(1))
        .element(Packet::from(Message::new(b"/b").no_tags()).size(9))
        .elements([Packet::raw(b"x"), Bundle::immediate().into()]);
    let expected = osc! { sized bundle(3, 4) { "/a" pad(b"\0x") tags(",q") (1), size(9) "/b" tags(none) (), raw(b"x"), bundle(immediate) {} } };
    assert_eq!(bundle.clone().encode()?, expected[4..]);
    assert_eq!(Packet::from(bundle).sized().encode()?, expected);

    let error = ose_ctosc::encode("\n  nonsense").unwrap_err();
    assert_eq!((error.line(), error.column(), error.message().is_empty()), (Some(2), Some(3), false));
    Ok(())
}

#[test]
fn the_reader() {
    let dirty = osc! { "/a"("x" pad(b"\0\0!")) };
    let report = validate(&dirty, Dialect::Ose);
    assert!(!report.is_ok() && !report.is_clean() && report.count(Severity::Error) == 1);
    let Finding { rule, severity, offset, path, message, expected, found, note, help, .. } = report.findings()[0].clone();
    let _: (String, String, [Option<String>; 4]) = (path, message, [expected, found, note, help]);
    assert_eq!((rule, severity, offset), (Rule::Padding, Severity::Error, Some(10)));
    assert!(report.allow(Rule::Padding).is_clean());

    assert_eq!(ose_ctosc::encode(&ose_validate::show(&dirty).to_string()).unwrap(), dirty);
    let difference = ose_validate::diff(&osc! { "/a"(1) }, &osc! { "/a"(2) }).unwrap();
    assert_eq!((difference.offset(), difference.path().is_empty()), (8, false));
    assert!(ose_validate::validate_image(A_CONTEXT, &layout()).is_clean());
}

#[test]
fn the_rules() {
    use Rule::*;
    let rules = [
        (PacketSize, "packet-size"), (Address, "address"), (StringUnterminated, "string-unterminated"),
        (Padding, "padding"), (TypetagsComma, "typetags-comma"), (TypetagUnknown, "typetag-unknown"),
        (ArrayUnbalanced, "array-unbalanced"), (ArgumentTruncated, "argument-truncated"), (BlobSize, "blob-size"),
        (BundleHeader, "bundle-header"), (ElementSize, "element-size"), (TrailingBytes, "trailing-bytes"),
        (TypetagsMissing, "typetags-missing"), (NonAscii, "non-ascii"), (AddressCharacter, "address-character"),
        (TimetagOrder, "timetag-order"), (FrameSize, "frame-size"), (FrameSlip, "frame-slip"),
        (ImageSize, "image-size"), (ContextMissing, "context-missing"), (ContextUnexpected, "context-unexpected"),
        (ContextTypetags, "context-typetags"), (ContextCacheLength, "context-cache-length"),
        (ContextField, "context-field"), (ContextBundleOffset, "context-bundle-offset"),
        (ContextTotalSize, "context-total-size"), (ContextParentOffset, "context-parent-offset"),
        (ContextBundleSize, "context-bundle-size"), (ContextFreeLength, "context-free-length"),
        (ContextFreeDirty, "context-free-dirty"), (ContextStatusSize, "context-status-size"),
        (VmRegisterTable, "vm-register-table"), (VmRegisterSize, "vm-register-size"),
        (ContextTimetag, "context-timetag"), (HeaderMismatch, "header-mismatch"), (FixtureStale, "fixture-stale"),
        (FixtureMissing, "fixture-missing"), (FixtureOrphaned, "fixture-orphaned"), (BytesDiffer, "bytes-differ"),
        (CaseFailed, "case-failed"), (Limit, "limit"),
    ];
    let all: HashSet<_> = Rule::ALL.iter().collect();
    for (rule, id) in rules {
        assert!(all.contains(&rule) && rule.id() == id && id.parse::<Rule>().unwrap() == rule, "{id}");
    }
}

#[test]
fn layouts_and_images() -> Result<(), Box<dyn Error>> {
    let include = format!("{PROJECT}/include");
    let mine = ose_layout::Layout::from_file(format!("{PROJECT}/layout.toml"))?;
    assert_eq!((mine.name(), mine.type_tags(), mine.bundle_offset()), ("mine", ",bbbiiiiib".into(), 312));
    assert!(mine.registers().eq(["input", "stack", "env", "control", "dump"]));
    assert_eq!(include_str!("project/layout.toml").parse::<Layout>()?.name(), "mine");
    assert_eq!(Layout::from_headers(&include)?.name(), "libose-2023");
    let headers = ose_layout::Headers::new(&include).include(PROJECT).define("A=1");
    assert_eq!((headers.layout()?.name(), headers.select(&mine)?.name()), ("libose-2023", "mine"));

    let vm = ImageBuilder::vm(&mine).register_size(256).contents("env", osc! { bundle { "/x"(10), "/y"(20) } });
    assert_eq!(vm.build()?, vm::A_VM);
    assert_eq!(vm::A_VM[vm::a_vm_offsets::STACK_MESSAGE_WORKINGBUNDLE_ID_OFFSET], b'#');
    let context = ose_ctosc::ImageBuilder::context(&mine).contents("context", osc! { bundle { "/a"(1, "*/", b"\xff") } });
    assert_eq!(context.clone().size(2048).build()?, A_CONTEXT);
    assert_eq!(context.free_space(1348).build()?.len(), a_context_offsets::MAIN_BUNDLE_SIZE + 4);
    assert_eq!(Fixture::load(A_CONTEXT, &mine)?.image(), A_CONTEXT);
    Ok(())
}

/// Sets the int of a working bundle that is `bundle { ""(N) }`.
fn set(bundle: &mut WorkingBundle<'_>, int: u8) -> u8 {
    let offset = bundle.offset();
    assert_eq!(bundle.as_mut_ptr(), &raw mut bundle.image()[offset]);
    std::mem::replace(&mut bundle.image()[offset + 31], int)
}

#[test]
fn transforms() -> Result<(), Failure> {
    let (one, two) = (osc! { bundle { ""(1) } }, osc! { bundle { ""(2) } });
    let (context, vm) = (Fixture::context(&layout())?, Fixture::vm(&layout())?);
    context.given(one).when(|bundle| set(bundle, 2)).assert_bundle(two);
    context.given(one).may_change("bundle").when(|bundle| set(bundle, 2)).assert_result(1);
    context.transform().when(|_| ()).assert_status(0);
    context.transform().when(|_| -> () { std::process::abort() }).assert_abort("");
    vm.given_register("stack", one).when(|vm| vm.register_ptr("stack").is_null()).assert_register("/_s", one);

    let outcome = Transform::from(&context)
        .given(one)
        .allow(Rule::Padding)
        .timeout(Duration::from_secs(60))
        .guards(Guards::End)
        .set_up(|bundle| _ = set(bundle, 7))
        .tear_down(|_| print!("done"))
        .when(|bundle| set(bundle, 2));
    assert_eq!((outcome.ending(), outcome.output(), outcome.image().len()), (&Ending::Returned(7), "done", 1724));
    outcome.expect_bundle(two).expect_status(0).expect_result(7).verify()?;

    vm.transform().given_register("env", one).run(3, |_| true)
        .expect_unfinished().expect_register("env", one).expect_register_status("env", 0).expect_result(3).assert();
    Transform::bare(osc! { sized bundle { ""(1) } }).in_process().when(|bundle| set(bundle, 2)).assert_bundle(two);
    assert!(Transform::null().guards(Guards::Start).when(|_| ()).expect_abort("").verify().is_err());

    match Transform::bare([0; 8]).when(|bundle| unsafe { bundle.as_mut_ptr().wrapping_sub(5).read_volatile() }).ending() {
        Ending::OutOfBounds(access) => assert!(access.offset() == -1 && access.is_write() != Some(true)),
        Ending::Returned(_) | Ending::Panicked(_) | Ending::Aborted | Ending::Signalled(_)
        | Ending::Exited(_) | Ending::TimedOut(_) | Ending::NotRun(_) | _ => panic!(),
    }
    Ok(())
}

#[test]
fn suites() {
    let (vm, one) = (Fixture::vm(&layout()).unwrap(), osc! { bundle { ""(1) } });
    let mut suite = Suite::new(&vm);
    suite.case("a", |case: &Case<'_>| case.assert_osc_eq(case.name(), "a"));
    suite.case("b", |case| case.given_register("stack", one).when(|_| ()).assert());
    suite.case("c", |case| case.transform().when(|_| ()).assert());
    assert_eq!(suite.verify().unwrap().cases, 3);
    let mut suite = Suite::new(Fixture::context(&layout()).unwrap().transform());
    let Summary { cases, assertions, .. } = suite.case("d", |case| case.given(one).when(|_| ()).assert()).finish();
    assert_eq!((cases, assertions), (1, 1));
}
