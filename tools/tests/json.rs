//! The manual names every member that any command prints.
#![cfg(unix)]

mod common;

use std::collections::BTreeSet;

use serde_json::Value;

const SCRIPT: &str = r#"
cp -r "$REPO"/tests/sample/. .
printf '/a\0\0,s\0\0on\0f' >dirty.bin
ose-verify validate dirty.bin missing.bin --json
ose-verify show dirty.bin --json
ose-verify regen --json
ose-verify layout --json
ose-verify vectors --json
ose-verify test swap --profile debug --count 1 --unreached --json
ose-verify explore sample_push_count --count 500 -DSAMPLE_FAULT=SAMPLE_OVERRUNS_END --json
ose-verify grade --json -- sed -u s/.*/reject/
ose-verify grade --vector int-one --json -- sed -u s/.*/reject/
git init -q . && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a
sed -i 's/sample_push_int(bundle, sample_count(bundle))/sample_push_int(bundle, 1 + sample_count(bundle))/' src/*.c
ose-verify explore sample_push_count --against HEAD --count 500 --json
"#;

fn collect<'v>(value: &'v Value, names: &mut BTreeSet<&'v str>) {
    for (name, member) in value.as_object().into_iter().flatten() {
        names.insert(name);
        // Its members are named by the layout.
        if name != "macros" {
            collect(member, names);
        }
    }
    value.as_array().into_iter().flatten().for_each(|item| collect(item, names));
}

#[test]
fn every_member_is_documented() {
    let output = common::shell(SCRIPT, tempfile::tempdir().unwrap().path());
    let objects = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    let objects: Vec<Value> = objects.map(Result::unwrap).collect();
    let mut names = BTreeSet::new();
    objects.iter().for_each(|object| collect(object, &mut names));
    assert_eq!(objects.len(), 10);
    assert!(
        names.is_superset(
            &[
                "meant",
                "set_aside",
                "function",
                "short_of_room",
                "groups",
                "printed",
                "changed",
                "old"
            ]
            .into()
        )
    );

    let manual = std::fs::read_to_string(common::repository().join("docs/json.md")).unwrap();
    names.retain(|name| !manual.contains(&format!("`{name}`")));
    assert!(names.is_empty(), "{names:?}");
}
