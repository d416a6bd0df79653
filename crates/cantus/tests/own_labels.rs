//! The labels of other people's models become the right classes, or are refused by name.

use approx::assert_abs_diff_eq;
use cantus::acoustic::{Classes, Emissions};
use cantus::lyrics::Phone;
use cantus::ndarray::{Array2, s};
use cantus::{AcousticError, Error, Heard, Stored};

const FRAME: f64 = 0.02;

fn alphabet(special: &[&str]) -> Vec<String> {
    special.iter().map(|&label| label.into()).chain(('a'..='z').map(String::from)).collect()
}

fn phones(others: &[&'static str]) -> Vec<String> {
    others.iter().copied().chain(Phone::all().map(Phone::name)).map(String::from).collect()
}

/// Log probabilities that differ in every cell.
fn varied(columns: usize) -> Array2<f32> {
    Array2::from_shape_fn((50, columns), |(frame, column)| -(((frame * 31 + column * 17) % 23) as f32))
}

#[test]
fn a_wildcard_that_wins_every_frame_changes_nothing() {
    let mut labels = alphabet(&["-", "|"]);
    let plain = Heard::from_ctc(varied(28).view(), FRAME, &labels, 0).unwrap();
    for wildcard in ["*", "<star>", "<unk>"] {
        labels.truncate(28);
        labels.push(wildcard.into());
        let mut scores = Array2::from_elem((50, 29), 70.0);
        scores.slice_mut(s![.., ..28]).assign(&varied(28));
        let heard = Heard::from_ctc(scores.view(), FRAME, &labels, 0).unwrap();
        assert_eq!(heard.emissions().scores(), plain.emissions().scores());
        assert_eq!(heard.voice_odds(), plain.voice_odds());
    }
}

#[test]
fn the_columns_of_one_sound_add_up() {
    let cases = [(phones(&["<pad>", "AH1", "ah2"]), "AH"), (alphabet(&["<pad>", "E", "E"]), "e")];
    for (labels, sound) in cases {
        let mut probabilities = Array2::from_elem((1, labels.len()), 0.0_f32);
        probabilities[[0, 0]] = 0.4;
        for column in [1, 2, labels.iter().position(|label| label == sound).unwrap()] {
            probabilities[[0, column]] = 0.2;
        }
        let heard = Heard::from_ctc(probabilities.ln().view(), FRAME, &labels, 0).unwrap();
        assert_eq!(heard.emissions().best_label(0), Some(sound));
        assert_abs_diff_eq!(heard.voice_odds()[0], (0.6_f32 / 0.4).ln(), epsilon = 1e-4);
    }
}

#[test]
fn labels_of_another_kind_are_refused_by_their_cause() {
    let refusal = |labels: Vec<String>| match Classes::from_ctc_labels(&labels, 0) {
        Err(Error::Acoustic(error)) => error,
        other => panic!("{labels:?} gave {other:?}"),
    };
    let unmarked = ["<pad>", "th", "he", "in", "er", "an", "ing", "ou", "the", "ed"];
    for pieces in [&["<pad>", "▁the"][..], &["[PAD]", "##ing"], &["<s>", "Ġlove"], &unmarked] {
        assert!(matches!(refusal(alphabet(pieces)), AcousticError::Subwords(_)), "{pieces:?}");
    }
    let mut most_phones = phones(&["<pad>"]);
    most_phones.retain(|label| label != "ZH");
    assert!(matches!(refusal(most_phones), AcousticError::MissingPhones(missing) if missing == ["ZH"]));
    assert!(matches!(refusal(vec!["<pad>".into(), "dog".into()]), AcousticError::UnknownLabels));
    assert!(matches!(refusal(Vec::new()), AcousticError::Rest(0)));
    assert!(Classes::from_ctc_labels(&alphabet(&["<pad>", "▁", "unk", "ch", "ll", "'"]), 0).is_ok());
}

#[test]
fn scores_of_any_stride_are_read_and_survive_being_stored() {
    let labels = phones(&["sil"]);
    let scores = varied(40);
    let by_columns = scores.t().as_standard_layout().into_owned();
    let heard = Heard::from_scores(scores.view(), FRAME, &labels, 0).unwrap();
    assert_eq!(Heard::from_scores(by_columns.t(), FRAME, &labels, 0).unwrap().emissions(), heard.emissions());

    let stored = Heard::from_bytes(&heard.to_bytes().unwrap()).unwrap();
    assert_eq!(stored, heard);
    let json = serde_json::to_string(heard.emissions()).unwrap();
    assert_eq!(serde_json::from_str::<Emissions>(&json).unwrap().scores(), heard.emissions().scores());
    assert!(serde_json::from_str::<Emissions>(&json.replace("\"pause\":39", "\"pause\":99")).is_err());
}
