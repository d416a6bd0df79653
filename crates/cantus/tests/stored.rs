//! Stored files: those of each format version must open, damage must be named, and no content may cause a panic.
#![cfg(feature = "default")]

mod mutation;

use cantus::acoustic::{AcousticModel, MidSide};
use cantus::language::{LanguageIdentifier, Languages};
use cantus::lyrics::{Lexicon, Pronouncer};
use cantus::search::Index;
use cantus::separate::{Spectrogram, VoiceModel};
use cantus::singer::{Singers, TimbreExtractor};
use cantus::{Audio, Detector, Error, Listener, Method, Separator, Stored, lm};

fn file(name: &str) -> Vec<u8> {
    std::fs::read(format!("tests/stored/{name}")).unwrap()
}

/// Loads a file and uses it, and returns a figure that depends on its content. The networks in these files are tiny,
/// and hear a voice everywhere.
fn try_out(bytes: &[u8]) -> Result<f64, Error> {
    let audio = Audio::new(
        (0..6000).map(|n| (0.1 * n as f32).sin() + 0.3 * (1e-4 * (n * n) as f32).sin()).collect(),
        1,
        16_000,
    )?;
    let sound = MidSide::from_interleaved(audio.samples(), 1);
    let detector = || Detector::from_bytes(&file("network.1.detector"));
    let first = |ranking: cantus::Ranking| ranking.0.first().map_or(0.0, |best| best.score);
    Ok(match bytes.get(6..8).unwrap_or_default() {
        b"AM" => AcousticModel::from_bytes(bytes)?.score(&sound)?[[5, 0]].into(),
        b"LX" => Pronouncer::new(Lexicon::from_bytes(bytes)?).pronounce("la-lala")?[0]
            .iter()
            .map(|phone| phone.index() as f64)
            .sum(),
        b"VM" => VoiceModel::from_bytes(bytes)?.estimate(&sound, &Spectrogram::new(&sound)?)?.share_logits()
            [[5, 40]]
        .into(),
        b"LM" => lm::Model::from_bytes(bytes)?.pruned(1e-9)?.sentence("row your dream"),
        b"DT" => Detector::from_bytes(bytes)?
            .detect(&audio)?
            .0
            .iter()
            .map(|own| own.end * if own.vocal { 1.0 } else { -1.0 })
            .sum(),
        b"SG" => {
            let singers = Singers::from_bytes(bytes)?;
            let separator = Separator::from_parts(VoiceModel::from_bytes(&file("1.voice"))?, Method::Neural);
            first(singers.identify(
                &TimbreExtractor::from_parts(separator, detector()?).timbre(&audio, singers.preparation())?,
            )?)
        }
        b"LG" => {
            let listener = Listener::from(AcousticModel::from_bytes(&file("network.1.acoustic"))?)
                .with_detector(detector()?)?;
            first(LanguageIdentifier::from_parts(listener, Languages::from_bytes(bytes)?)?.identify(&audio)?)
        }
        _ => {
            let index = Index::from_bytes(bytes)?;
            let query = cantus::Lyrics::parse("down a stream")?;
            let found = [
                index.query_text(&query, &Pronouncer::new(Lexicon::default()))?,
                index.query_words(["boat"]),
            ]
            .concat();
            found.iter().map(|own| own.score + own.line.len() as f64).sum()
        }
    })
}

/// Each file's name holds its format version. None of them may ever be changed or removed.
const FILES: [(&str, f64); 18] = [
    ("1.index", 44.8182),
    ("1.lexicon", 74.0),
    ("1.ngrams", -3.6901),
    ("1.voice", 0.9518),
    ("2.index", 46.8889),
    ("adapted.1.singers", 3.1191),
    ("adapted.2.singers", -62.98),
    ("cepstra.1.languages", 0.5),
    ("kl.1.singers", -18.66),
    ("knn.1.singers", 0.0),
    ("mixtures.1.acoustic", -66.71),
    ("network.1.acoustic", -2.0881),
    ("network.1.detector", 0.375),
    ("network.2.acoustic", -2.0881),
    ("phones.1.languages", 0.5421),
    ("svm.1.singers", -0.1213),
    ("textures.1.detector", 0.375),
    ("trained.1.detector", 0.375),
];

#[test]
fn files_of_every_version_open_and_give_what_they_gave() {
    for (name, expected) in FILES {
        let found = try_out(&file(name)).unwrap();
        assert!((found - expected).abs() < 2e-3 * expected.abs().max(1.0), "{name}: {found}");
    }
    assert_eq!(std::fs::read_dir("tests/stored").unwrap().count(), FILES.len());
}

#[test]
fn no_content_behind_a_right_checksum_panics_or_takes_much_memory() {
    for (name, _) in FILES {
        let bytes = file(name);
        let (header, content) = bytes[..bytes.len() - 4].split_at(12);
        mutation::fuzz(name, content, 150, |content| {
            let mut bytes = [header, content].concat();
            bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
            assert!(!try_out(&bytes).is_ok_and(f64::is_nan));
        });
    }
}

#[test]
fn a_model_survives_saving_and_damage_is_named() {
    let bytes = AcousticModel::gmm().unwrap().to_bytes().unwrap();
    assert_eq!(AcousticModel::from_bytes(&bytes).unwrap().to_bytes().unwrap(), bytes);
    let message = |bytes: &[u8]| AcousticModel::from_bytes(bytes).unwrap_err().to_string();
    let mut flipped = bytes.clone();
    flipped[bytes.len() / 2] ^= 1;
    assert!(
        [&flipped[..], &bytes[..bytes.len() - 1], &bytes[..10]]
            .iter()
            .all(|bytes| message(bytes).contains("damaged"))
    );
    assert!(message(&Lexicon::default().to_bytes().unwrap()).contains("not a Cantus acoustic model"));

    let mut newer = bytes[..bytes.len() - 4].to_vec();
    newer[8] += 1;
    newer.extend(crc32fast::hash(&newer).to_le_bytes());
    assert!(message(&newer).contains("version 3"));
}
