//! A field's bytes as short rows, with long runs of zeros left out.

use ose_validate::print::Region;

/// The fewest zeros that are worth leaving out.
const RUN_LEN: usize = 16;

pub(super) enum Piece<'a> {
    Row { offset: usize, bytes: &'a [u8] },
    Zeros { offset: usize, len: usize },
}

pub(super) fn pieces<'a>(region: &Region<'a>, row_len: usize) -> impl Iterator<Item = Piece<'a>> {
    let (mut next, mut rest) = (region.offset, region.bytes);
    std::iter::from_fn(move || {
        let zeros = rest.iter().take_while(|&&byte| byte == 0).count() / 4 * 4;
        let (offset, bytes) = (
            next,
            rest.split_off(..if zeros >= RUN_LEN { zeros } else { row_len.min(rest.len()) })?,
        );
        next += bytes.len();
        match bytes.len() {
            0 => None,
            len if zeros >= RUN_LEN => Some(Piece::Zeros { offset, len }),
            _ => Some(Piece::Row { offset, bytes }),
        }
    })
}

/// The comment for a field: its offset, and its meaning indented by its depth.
pub(super) fn comment(region: &Region<'_>) -> String {
    let indent = region.depth.min(8);
    let len = if region.meaning.contains(':') || region.is_text {
        String::new()
    } else {
        format!(": {} bytes", region.bytes.len())
    };
    format!("{:5} {:indent$}{}{len}", region.offset, "", region.meaning)
}
