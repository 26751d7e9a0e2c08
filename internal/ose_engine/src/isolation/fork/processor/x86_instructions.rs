//! What an x86-64 instruction does with memory, as far as its fault does not say.

/// Whether an instruction that writes to memory reads it first, and is not atomic. Of its `bytes`,
/// only the prefixes and the opcode are taken.
pub(super) fn reads_before_it_writes(bytes: impl Iterator<Item = u8>) -> bool {
    // `lock` is left out, so that it passes for an opcode of another kind.
    let is_a_prefix = |byte: &u8| matches!(byte, 0x26 | 0x2e | 0x36 | 0x3e | 0x40..=0x4f | 0x64..=0x67 | 0xf2 | 0xf3);
    let mut opcode = bytes.skip_while(is_a_prefix);
    match opcode.next() {
        // Arithmetic with a register or a constant.
        Some(0x00..=0x0e | 0x10..=0x3f | 0x80..=0x83) => true,
        // Shifts, `not`, `neg`, `inc` and `dec`.
        Some(0xc0 | 0xc1 | 0xd0..=0xd3 | 0xf6 | 0xf7 | 0xfe | 0xff) => true,
        // Double shifts, and changes of one bit.
        Some(0x0f) => matches!(opcode.next(), Some(0xa4 | 0xa5 | 0xab..=0xad | 0xb3 | 0xba | 0xbb)),
        _ => false,
    }
}

#[test]
fn a_store_is_told_from_an_update() {
    for (text, bytes, is_an_update) in [
        ("movb $1, (%rax)", "c60001", false),
        ("mov %rdx, (%rax)", "488910", false),
        ("movups %xmm0, (%rax)", "0f1100", false),
        ("vmovdqu %ymm0, (%rax)", "c5fe7f00", false),
        ("vmovdqu64 %zmm16, (%rax)", "62e1fe487f00", false),
        ("movbe %edx, (%rax)", "0f38f110", false),
        ("sete (%rax)", "0f9400", false),
        ("rep stosb", "f3aa", false),
        ("addb $1, (%rax)", "800001", true),
        ("or %dx, (%rax)", "660910", true),
        ("incq (%r8)", "49ff00", true),
        ("shlb (%rax)", "d020", true),
        ("lock xadd %edx, (%rax)", "f00fc110", false),
        ("lock orw $1, (%rax)", "66f0830801", false),
        ("xchg %dl, (%rax)", "8610", false),
    ] {
        let bytes = (0..bytes.len())
            .step_by(2)
            .map(|at| u8::from_str_radix(&bytes[at..at + 2], 16).unwrap());
        assert_eq!(reads_before_it_writes(bytes), is_an_update, "{text}");
    }
}
