//! What an arm64 instruction does with memory. A kernel may say so too, but an emulator does not.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Access {
    Reads,
    /// A store, or any part of an atomic update.
    Writes,
    /// A part of a `memset`, which may write any number of bytes.
    Fills,
    /// A part of a `memcpy`, with the numbers of its registers.
    Copies {
        to: usize,
        from: usize,
        len: usize,
    },
}

impl Access {
    /// That of an `instruction` which has faulted on data. Arm's manual, C4.1, has the groups.
    pub fn of(instruction: u32) -> Self {
        let is = |mask: u32, value: u32| instruction & mask == value;
        let bits = |lowest: u32, count: u32| (instruction >> lowest) as usize % (1 << count);
        let is_of_one_register = is(0x3800_0000, 0x3800_0000) || is(0x3b00_0000, 0x1900_0000);
        let writes = match () {
            () if is(0x3be0_0c00, 0x19c0_0400) => return Self::Fills,
            () if is(0x3b20_0c00, 0x1900_0400) => {
                return Self::Copies { to: bits(0, 5), from: bits(16, 5), len: bits(5, 5) };
            }
            // `dc zva` clears a block.
            () if is(0xffff_ffe0, 0xd50b_7420) => true,
            // The stores of SVE.
            () if is(0xfe00_0000, 0xe400_0000) => true,
            // Atomic updates, among which stands the load `ldapr`.
            () if is(0x3b20_0c00, 0x3820_0000) => bits(12, 4) != 0b1100,
            // Loads that check their pointer.
            () if is(0x3b20_0400, 0x3820_0400) => false,
            // Exclusive and ordered accesses, of which only `ldar` is a plain load.
            () if is(0x3f00_0000, 0x0800_0000) => bits(21, 3) != 0b110,
            // A vector register takes the higher of these two bits for its size.
            () if is_of_one_register => bits(22, 2 - bits(26, 1) as u32) == 0,
            // Pairs, and the structures of NEON.
            () => is(0x1a40_0000, 0x0800_0000),
        };
        if writes { Self::Writes } else { Self::Reads }
    }

    /// Whether it was writing when it faulted at `address`. `register` gives a value by its number.
    pub fn is_a_write_at(self, address: u64, register: impl Fn(usize) -> u64) -> bool {
        let Self::Copies { to, from, len } = self else { return self != Self::Reads };
        // A processor keeps either the next address of each side, or that less what is left to copy.
        let distance = |side| {
            let next = [register(side), register(side).wrapping_add(register(len))];
            next.map(|next| next.abs_diff(address)).into_iter().min()
        };
        distance(to) < distance(from)
    }
}

#[test]
fn a_store_is_told_from_a_load() {
    let stores = [
        (0x3900_0001, "strb"),
        (0xf800_8c01, "str, with a step"),
        (0x3ca2_6800, "str q0"),
        (0xfc1f_8000, "stur d0"),
        (0xa900_0801, "stp"),
        (0xac81_0400, "stp q0, q1"),
        (0x4c00_7000, "st1"),
        (0x0d00_9000, "st1, one lane"),
        (0x889f_fc01, "stlr"),
        (0x8802_7c01, "stxr"),
        (0xc823_8801, "stlxp"),
        (0x9900_4001, "stlur"),
        (0xe400_e000, "st1b"),
        (0xd50b_7420, "dc zva"),
        (0x885f_fc01, "ldaxr"),
        (0xb821_0002, "ldadd"),
        (0xb821_8002, "swp"),
        (0x88a1_7c02, "cas"),
        (0x4822_7c04, "casp"),
    ];
    let loads = [
        (0x3940_0001, "ldrb"),
        (0x3980_0001, "ldrsb"),
        (0xb8a2_6801, "ldrsw"),
        (0x3dc0_0000, "ldr q0"),
        (0x5800_0001, "ldr, of a literal"),
        (0xa940_0801, "ldp"),
        (0x6940_0801, "ldpsw"),
        (0x4c40_7000, "ld1"),
        (0x9940_0001, "ldapur"),
        (0xa400_a000, "ld1b"),
        (0xf820_0401, "ldraa"),
        (0x88df_fc01, "ldar"),
        (0xb8bf_c001, "ldapr"),
    ];
    stores.iter().for_each(|(it, text)| assert_eq!(Access::of(*it), Access::Writes, "{text}"));
    loads.iter().for_each(|(it, text)| assert_eq!(Access::of(*it), Access::Reads, "{text}"));
    assert_eq!(Access::of(0x19c1_0440), Access::Fills);
}

#[test]
fn a_copy_writes_if_it_faults_where_its_destination_has_got_to() {
    // `cpyfp` and `cpym`, to x3 from x1, with the length in x2.
    for copy in [0x1901_0443, 0x1d41_0443].map(Access::of) {
        for registers in [[0, 5000, 100, 9000], [0, 5100, -100_i64 as u64, 9100]] {
            let writes =
                [5000, 9000].map(|address| copy.is_a_write_at(address, |it| registers[it]));
            assert_eq!(writes, [false, true]);
        }
    }
}
