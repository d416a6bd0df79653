//! Model files are checked on load.
#![cfg(all(feature = "align", feature = "models"))]

use cantus::Stored;
use cantus::acoustic::AcousticModel;
use cantus::lyrics::Lexicon;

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
    assert!(message(&newer).contains("version 2"));
}
