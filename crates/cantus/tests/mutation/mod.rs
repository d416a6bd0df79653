//! A seeded mutation fuzzer. `CANTUS_FUZZ=N` runs N times as many cases.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

/// No small input may take more memory than this.
const MOST_BYTES: u64 = 64 << 20;
const PIECES: [&[u8]; 22] = [
    b"\n",
    b"\r",
    b"\t",
    b" ",
    b"\"",
    b",",
    b"(",
    b")",
    b"[",
    b"]",
    b":",
    b"-",
    b"\0",
    b"\x01",
    b"NaN",
    b"1e400",
    b"(x99)",
    b"99999999999999999999",
    b"\xff\xff\xff\xff\xff\xff\xff\xff\x7f",
    b"\0\0\xc0\x7f",
    "İß’".as_bytes(),
    "星٣".as_bytes(),
];

fn mutate(bytes: &mut Vec<u8>, random: &mut Xoshiro256PlusPlus) {
    // Sizes and kinds stand near the ends, and the middle is mostly weights.
    let length = bytes.len();
    let near = random.random_range(0..=bytes.len().min(40));
    let at = [near, length - near, random.random_range(0..=length), random.random_range(0..=length)]
        [random.random_range(0..4)];
    let piece = PIECES[random.random_range(0..PIECES.len())];
    let end = length.min(at + random.random_range(1..30));
    let (replaced, new) = match random.random_range(0..7) {
        0 => (at..at, piece.to_vec()),
        1 => (at..length.min(at + piece.len()), piece.to_vec()),
        2 => (at..end, Vec::new()),
        3 => (at..at, bytes[at..end].repeat(random.random_range(1..4))),
        4 => (at..length.min(at + 1), vec![random.random_range(0..4)]),
        _ => (at..length.min(at + 1), vec![random.random()]),
    };
    bytes.splice(replaced, new);
}

/// Hands `read` many damaged copies of `sample`. None may make it panic or take much memory.
pub fn fuzz(name: &str, sample: &[u8], cases: u64, read: impl Fn(&[u8])) {
    for case in 0..cases * std::env::var("CANTUS_FUZZ").map_or(1, |factor| factor.parse().unwrap()) {
        let mut bytes = sample.to_vec();
        let mut random = Xoshiro256PlusPlus::seed_from_u64(case);
        (0..=case % 4).for_each(|_| mutate(&mut bytes, &mut random));
        let mut survived = false;
        let memory = allocation_counter::measure(|| {
            survived = catch_unwind(AssertUnwindSafe(|| read(&bytes))).is_ok()
        });
        assert!(
            survived && memory.bytes_max < MOST_BYTES,
            "{name}, case {case}, {} bytes: {:.300}",
            memory.bytes_max,
            bytes.escape_ascii().to_string()
        );
    }
}
