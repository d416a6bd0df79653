//! Once a stream's buffers have grown to its block size, it allocates nothing.

use cantus::audio::Resampler;
use cantus::features::*;

fn assert_no_allocation(name: &str, mut push: impl FnMut(&[f32], &mut Vec<f32>)) {
    let block: Vec<f32> = (0..780).map(|n| (n as f32 * 0.1).sin()).collect();
    let mut out = Vec::with_capacity(1 << 16);
    let mut run = || {
        for _ in 0..100 {
            out.clear();
            push(&block, &mut out);
        }
    };
    run();
    assert_eq!(allocation_counter::measure(run).count_total, 0, "{name}");
}

#[test]
fn streams_allocate_nothing_after_set_up() {
    let mut resampler = Resampler::new(2, 44_100, 16_000).unwrap();
    assert_no_allocation("resampler", |block, out| resampler.push(block, out).unwrap());
    let mut mel = Mel::new(&MelConfig::htk(16_000)).unwrap().stream().unwrap();
    assert_no_allocation("mel", |block, out| mel.push(block, out).unwrap());
    let mut mfcc = Mfcc::new(&MfccConfig::kaldi(16_000)).unwrap().stream().unwrap();
    assert_no_allocation("MFCC", |block, out| mfcc.push(block, out).unwrap());
    let wanted =
        [Descriptor::Flux, Descriptor::Hpcp(24), Descriptor::LpcCepstra(12), Descriptor::RollOff(0.85)];
    let mut descriptors =
        Descriptors::new(16_000, StftConfig::new(512, 160), &wanted).unwrap().stream().unwrap();
    assert_no_allocation("descriptors", |block, out| descriptors.push(block, out).unwrap());
    let mut deltas = Deltas::new(2, 2).unwrap().stream(13).unwrap();
    assert_no_allocation("deltas", |block, out| deltas.push(block, out).unwrap());
    let mut norm = SlidingNorm::new(150, Moments::MeanAndVariance).stream(13).unwrap();
    assert_no_allocation("normalisation", |block, out| norm.push(block, out).unwrap());
    let mut yin = Yin::new(&YinConfig::singing(16_000)).unwrap().stream().unwrap();
    assert_no_allocation("YIN", |block, out| yin.push(block, out).unwrap());
    let mut pyin = Pyin::new(&YinConfig::singing(16_000)).unwrap().stream().unwrap();
    let mut pitches = Vec::with_capacity(4096);
    assert_no_allocation("pYIN", |block, _| pyin.push(block, &mut pitches).unwrap());
}
