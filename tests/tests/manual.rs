//! The manual's examples of the notation and of the rules.

use ose_fixtures::{ImageBuilder, Layout};
use ose_validate::{Dialect, Framing, Rule, validate, validate_image, validate_stream};

#[test]
fn each_line_of_notation_has_the_bytes_in_its_comment() {
    let blocks = include_str!("../../docs/notation.md").split("```ctosc\n").skip(1);
    let lines: Vec<_> =
        blocks.flat_map(|block| block.lines().take_while(|line| *line != "```")).collect();
    assert!(lines.len() > 25);
    for line in lines {
        let bytes = hex::decode(line.split_once("// ").unwrap().1.replace(' ', "")).unwrap();
        assert_eq!(ose_ctosc::encode(line).unwrap(), bytes, "{line}");
    }
}

fn number(text: &str) -> u32 {
    text.strip_prefix("0x")
        .map_or_else(|| text.parse(), |digits| u32::from_str_radix(digits, 16))
        .unwrap()
}

#[test]
fn each_rule_has_a_row_and_its_example_breaks_it() {
    let layout = Layout::builtin("libose-2023").unwrap();
    let (mut listed, mut run) = (Vec::new(), 0);
    let (mut section, mut severity) = ("", "");
    for line in include_str!("../../docs/rules.md").lines() {
        section = line.strip_prefix("## ").unwrap_or(section);
        let [_, first, _, example, _] = line.split('|').map(str::trim).collect::<Vec<_>>()[..]
        else {
            continue;
        };
        let Ok(rule) = first.trim_matches('`').parse::<Rule>() else {
            severity = if first.starts_with('-') { severity } else { first };
            continue;
        };
        listed.push(rule);
        let bytes = |notation| ose_ctosc::encode(notation).unwrap();
        let report = match (section, &example.split('`').collect::<Vec<_>>()[..]) {
            ("Packets", ["", notation, ""]) => validate(&bytes(notation), Dialect::Osc),
            ("Streams", ["", notation, ""]) => validate_stream(
                &mut bytes(notation),
                if rule == Rule::FrameSize { Framing::Size } else { Framing::Slip },
                Dialect::Osc,
            ),
            ("Images", ["", word, " at ", offset, ""]) => {
                let mut image = ImageBuilder::vm(&layout).build().unwrap();
                image[number(offset) as usize..][..4].copy_from_slice(&number(word).to_be_bytes());
                validate_image(&image, &layout)
            }
            _ => continue,
        };
        assert!(
            report
                .findings()
                .iter()
                .any(|finding| finding.rule == rule && finding.severity.to_string() == severity),
            "{line}\n{report}"
        );
        run += 1;
    }
    assert!(listed.len() == Rule::ALL.len() && Rule::ALL.iter().all(|rule| listed.contains(rule)));
    assert_eq!(run, 31);
}
