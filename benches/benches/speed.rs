//! Each stage on the demo song. Throughput counts seconds of audio, so it reads as times real time.
#![allow(missing_docs)] // Criterion's macros make public items.

use cantus::acoustic::{AcousticModel, Cepstra, RATE};
use cantus::audio::Decoder;
use cantus::classify::GmmParams;
use cantus::features::{Extract, Mfcc, MfccConfig, Stft, StftConfig};
use cantus::{Aligner, Language, Lyrics, Method, Options, Separator};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};

const SONG: &[u8] = include_bytes!("../../examples/demo/song.mp3");
const LYRICS: &str = include_str!("../../examples/demo/lyrics.txt");

fn stages(criterion: &mut Criterion) {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global().unwrap();
    let decode = || Decoder::from_reader(SONG).unwrap().read_to_end().unwrap();
    let song = decode();
    let lyrics = Lyrics::parse(LYRICS).unwrap();
    let resampled = song.resampled(RATE).unwrap();
    let mono = resampled.to_mono();
    criterion.bench_function("load", |timer| timer.iter(|| Aligner::new(Language::English).unwrap()));

    let mut group = criterion.benchmark_group("demo");
    group.throughput(Throughput::Elements(song.seconds().round() as u64)).sample_size(20);
    group.bench_function("decode", |timer| timer.iter(decode));
    group.bench_function("resample", |timer| timer.iter(|| song.resampled(RATE).unwrap()));
    let mut stft = Stft::new(StftConfig::new(512, 160)).unwrap();
    group.bench_function("stft", |timer| timer.iter(|| stft.forward(&mono).unwrap()));
    let mut mfcc = Mfcc::new(&MfccConfig::kaldi(RATE)).unwrap();
    group.bench_function("mfcc", |timer| timer.iter(|| mfcc.compute(&mono).unwrap()));
    let cepstra = Cepstra::new().unwrap().compute(&mono).unwrap();
    group.bench_function("gmm-fit", |timer| timer.iter(|| GmmParams::new(16).fit(cepstra.view()).unwrap()));
    for name in ["neural", "gmm"] {
        let aligner = Aligner::with_model(AcousticModel::named(name).unwrap(), Language::English).unwrap();
        let listen = || aligner.listen(&resampled, Options::default()).unwrap();
        group.bench_function(format!("listen-{name}"), |timer| timer.iter(listen));
        let heard = listen();
        group.bench_function(format!("place-{name}"), |timer| {
            timer.iter(|| aligner.place(&heard, &lyrics, Options::default()).unwrap())
        });
    }
    for (name, method) in Method::ALL {
        let separator = Separator::new(method).unwrap();
        group.bench_function(format!("separate-{name}"), |timer| {
            timer.iter(|| separator.separate(&song).unwrap())
        });
    }
    let separator = Separator::new(Method::default()).unwrap();
    group.bench_function("melody", |timer| timer.iter(|| separator.melody(&resampled).unwrap()));
    group.bench_function("pyin", |timer| timer.iter(|| cantus::solo_melody(&resampled).unwrap()));
    group.finish();
}

criterion_group!(benches, stages);
criterion_main!(benches);
