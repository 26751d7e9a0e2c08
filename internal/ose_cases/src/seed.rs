//! Seeds that depend on a name, so that adding a case or a function changes no other's inputs.

pub fn seed_of(parts: &[&[u8]]) -> u64 {
    let mut seed = [0; 8];
    blake3::Hasher::new().update(&parts.concat()).finalize_xof().fill(&mut seed);
    u64::from_le_bytes(seed)
}
