//! What a log, a terminal or a bug report puts around the bytes. Each `9` is any digit, and `@` the
//! packet's length.

use fastrand::Rng;

use super::forms::{Form, Shape};

const STAMPS: [&str; 14] = [
    "",
    "",
    "",
    "",
    "[19:59:59] ",
    "19:59:59.999 -> ",
    "2029-09-19 19:59:59,999 ",
    "2029-09-19T19:59:59.999999Z ",
    "20290919-195959 ",
    "1799999999 ",
    "1799999999.999 ",
    "[  99.999999] ",
    "I (99999) ",
    "Mar 19 19:59:59 desk osc[999]: ",
];
const LABELS: [&str; 12] = [
    "",
    "",
    "",
    "",
    "rx: ",
    "RX ",
    "data=",
    "received @ bytes: ",
    "10.0.0.99:9999 ",
    "from 10.0.0.99:9999 len=@: ",
    "DEBUG osc.server - ",
    "packet 9: ",
];
const TAILS: [&str; 9] = [
    "",
    "",
    "",
    "",
    "",
    " (@ bytes)",
    " from 10.0.0.99",
    " // sent by the desk",
    ". Is that right?",
];
const HEADINGS: [&str; 8] = [
    "",
    "",
    "",
    "",
    "",
    "Received @ bytes from 10.0.0.99:9999",
    "--- packet ---",
    "19:59:59 UDP, length @",
];
const PROSE: [&str; 10] = [
    "",
    "",
    "",
    "",
    "",
    "Here is what the device sends:",
    "It has been a bad day, and I tried 9 things.",
    "```",
    "$ ./dump --port 9999",
    "Version 9.9.9 on a Pi 4. Could it be the padding?",
];

pub struct Surroundings<'f> {
    form: &'f Form,
    heading: &'static str,
    label: String,
    tail: &'static str,
    /// How many bytes a line holds.
    width: usize,
    has_label_on_each_line: bool,
}

fn pick(rng: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[rng.usize(..choices.len())]
}

impl<'f> Surroundings<'f> {
    pub fn draw(rng: &mut Rng, form: &'f Form) -> Self {
        let is_dump = form.shape == Shape::Dump;
        let is_wrapped = form.shape == Shape::List && rng.u8(..3) == 0;
        Self {
            form,
            heading: pick(rng, &HEADINGS),
            label: if is_dump {
                String::new()
            } else {
                [pick(rng, &STAMPS), pick(rng, &LABELS)].concat()
            },
            tail: if is_dump { "" } else { pick(rng, &TAILS) },
            width: if is_wrapped { [8, 16, 16, 32][rng.usize(..4)] } else { usize::MAX },
            has_label_on_each_line: rng.bool(),
        }
    }

    pub fn around(&self, packets: &[Vec<u8>], rng: &mut Rng) -> String {
        let mut lines = vec![fill(pick(rng, &PROSE), 0, rng)];
        for packet in packets {
            let mut fill = |pattern| fill(pattern, packet.len(), rng);
            lines.push(fill(self.heading));
            let count = packet.len().div_ceil(self.width);
            for (index, part) in packet.chunks(self.width).enumerate() {
                let label =
                    if index == 0 || self.has_label_on_each_line { &self.label } else { "" };
                let tail = if index + 1 == count { self.tail } else { "" };
                lines.push([fill(label), (self.form.write)(part), fill(tail)].concat());
            }
        }
        lines.push(fill(pick(rng, &PROSE), 0, rng));
        lines.retain(|line| !line.is_empty());
        lines.join("\n").replace('\n', pick(rng, &["\n", "\n", "\r\n", "\n\n"]))
    }
}

fn fill(pattern: &str, len: usize, rng: &mut Rng) -> String {
    let digit = |each| if each == '9' { rng.digit(10) } else { each };
    pattern.chars().map(digit).collect::<String>().replace('@', &len.to_string())
}
