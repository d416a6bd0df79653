//! Scores anyone's predictions, from files.

mod pairing;
mod read;

use std::path::{Path, PathBuf};

use cantus_eval::{Confusion, Edits, melody_scores, onset_errors, sdr, si_sdr, top_n};
use cantus_lyrics::{Phone, fold, plain_word};

use self::pairing::{matched, same_song};
use crate::read_labels;
use crate::{Error, Lyrics, parallel};

/// Singing is compared every this many seconds.
const FRAME_SECONDS: f64 = 0.01;

/// What was predicted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Task {
    /// Word onsets, as `cantus-align`'s JSON or a table such as JamendoLyrics's. Songs are averaged.
    Align,
    /// Rows of time and hertz. Songs are averaged.
    Melody,
    /// Audio of the same rate and length, compared in mono. Songs are averaged.
    Separate,
    /// Audacity labels, compared every 10 ms up to the last label's end. Frames are pooled.
    Detect,
    /// Rows of path and label, for singers or languages, matched by the files' names.
    Identify,
    /// Lyrics, compared without letter case and punctuation. Words are pooled.
    Transcribe,
    /// ARPAbet phones; other tokens are passed over.
    Phones,
    /// Rows of query and right song, against rows of query and found song, best first; matched by the files' names.
    Search,
}

impl std::str::FromStr for Task {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Ok(match name.to_lowercase().as_str() {
            "align" | "alignment" => Self::Align,
            "melody" => Self::Melody,
            "separate" | "separation" => Self::Separate,
            "detect" | "detection" => Self::Detect,
            "singer" | "language" => Self::Identify,
            "transcribe" | "transcription" => Self::Transcribe,
            "phones" => Self::Phones,
            "search" | "retrieval" => Self::Search,
            _ => {
                return Err(Error::Labels(
                    "use align, melody, separate, detect, singer, language, transcribe, phones or search"
                        .into(),
                ));
            }
        })
    }
}

/// Metrics and their values.
pub type Figures = Vec<(String, f64)>;

fn named<const N: usize>(figures: [(&str, f64); N]) -> Figures {
    figures.map(|(name, value)| (name.into(), value)).into()
}

fn class_figures(reference: &[String], estimate: &[String]) -> Result<Figures, Error> {
    let confusion = Confusion::new(reference, estimate)?;
    let of_class = |class: &String| {
        let figures = [
            ("precision", confusion.precision(class)),
            ("recall", confusion.recall(class)),
            ("f_score", confusion.f_score(class)),
        ];
        figures.map(|(name, value)| (format!("{name}_{class}"), value))
    };
    Ok(named([("accuracy", confusion.accuracy())])
        .into_iter()
        .chain(confusion.classes().iter().flat_map(of_class))
        .collect())
}

impl Task {
    /// The metrics over all pairs.
    pub fn score(self, pairs: &[[PathBuf; 2]]) -> Result<Figures, Error> {
        fn each<T: Send>(
            pairs: &[[PathBuf; 2]],
            score: impl Fn(&[PathBuf; 2]) -> Result<T, Error> + Sync,
        ) -> Result<Vec<T>, Error> {
            parallel::map_stream(pairs.iter().map(Ok), |pair| {
                score(pair).map_err(|error| error.in_file(&pair[1]))
            })
        }
        match self {
            Self::Align | Self::Melody | Self::Separate => {
                let all = each(pairs, |pair| self.song_figures(pair))?;
                let mean = |(row, (name, _)): (usize, &(String, f64))| {
                    (name.clone(), all.iter().map(|own| own[row].1).sum::<f64>() / all.len() as f64)
                };
                Ok(all.first().ok_or(cantus_eval::Error::Empty)?.iter().enumerate().map(mean).collect())
            }
            Self::Detect => {
                let (reference, estimate): (Vec<_>, Vec<_>) = each(pairs, sung_frames)?.into_iter().unzip();
                let confusion = Confusion::new(&reference.concat(), &estimate.concat())?;
                let [precision, recall, f_score] =
                    [Confusion::precision, Confusion::recall, Confusion::f_score]
                        .map(|figure| figure(&confusion, &true));
                Ok(named([
                    ("accuracy", confusion.accuracy()),
                    ("precision", precision),
                    ("recall", recall),
                    ("f_score", f_score),
                ]))
            }
            Self::Identify => {
                let labels = |(truth, found): (String, Vec<String>)| {
                    (
                        fold(&truth),
                        found.first().map_or("missing".into(), |label| {
                            fold(label.strip_prefix('\'').filter(|rest| *rest == truth).unwrap_or(label))
                        }),
                    )
                };
                let (reference, estimate): (Vec<_>, Vec<_>) =
                    each(pairs, matched)?.concat().into_iter().map(labels).unzip();
                class_figures(&reference, &estimate)
            }
            Self::Search => {
                let place = |(truth, found): &(String, Vec<String>)| {
                    found.iter().position(|song| same_song(song, truth))
                };
                let places: Vec<_> = each(pairs, matched)?.concat().iter().map(place).collect();
                [1, 5, 10].into_iter().map(|n| Ok((format!("top_{n}"), top_n(&places, n)?))).collect()
            }
            Self::Transcribe | Self::Phones => {
                let edits: Edits = each(pairs, |[a, b]| Ok(Edits::new(&self.tokens(a)?, &self.tokens(b)?)?))?
                    .into_iter()
                    .sum();
                let Edits { tokens: tokens @ 1.., substitutions, deletions, insertions } = edits else {
                    return Err(cantus_eval::Error::Empty.into());
                };
                let counts = [
                    ("tokens", tokens),
                    ("substitutions", substitutions),
                    ("deletions", deletions),
                    ("insertions", insertions),
                ];
                let rates = [
                    ("correct", edits.correct()),
                    ("accuracy", edits.accuracy()),
                    ("error_rate", edits.error_rate()),
                ];
                Ok([named(rates), named(counts.map(|(name, count)| (name, count as f64)))].concat())
            }
        }
    }

    fn tokens(self, path: &Path) -> Result<Vec<String>, Error> {
        read::text(path, |text| match self {
            Self::Phones => Ok(Phone::sequence(text).into_iter().map(|phone| phone.name().into()).collect()),
            _ if !text.contains(char::is_alphanumeric) => Ok(Vec::new()),
            _ => Ok(Lyrics::parse(text)?.words().map(|word| plain_word(&word.text)).collect()),
        })
    }

    fn song_figures(self, pair: &[PathBuf; 2]) -> Result<Figures, Error> {
        if self == Self::Align {
            let [reference, estimate] = pair.each_ref().map(|path| read::text(path, read::onsets));
            let errors = onset_errors(&reference?, &estimate?)?;
            return Ok(named([
                ("within_0.3_s", errors.within_tolerance),
                ("mean_error", errors.mean),
                ("median_error", errors.median),
            ]));
        } else if self == Self::Melody {
            let rows = |text: &str| {
                Ok(read::numbers::<2>(text)?.into_iter().map(Into::into).collect::<Vec<(f64, f64)>>())
            };
            let [reference, estimate] = pair.each_ref().map(|path| read::text(path, rows));
            let scores = melody_scores(&reference?, &estimate?)?;
            return Ok(named([
                ("overall_accuracy", scores.overall),
                ("raw_pitch_accuracy", scores.raw_pitch),
                ("raw_chroma_accuracy", scores.raw_chroma),
                ("voicing_recall", scores.voicing_recall),
                ("voicing_false_alarm", scores.voicing_false_alarm),
            ]));
        }
        let [reference, estimate] = pair
            .each_ref()
            .map(|path| cantus::audio::read(path).map_err(|error| Error::from(error).in_file(path)));
        let (reference, estimate) = (reference?, estimate?);
        let (estimate, reference) = (estimate.resampled(reference.rate())?.to_mono(), reference.to_mono());
        Ok(named([("sdr", sdr(&reference, &estimate)?), ("si_sdr", si_sdr(&reference, &estimate)?)]))
    }
}

fn sung_frames([reference, estimate]: &[PathBuf; 2]) -> Result<(Vec<bool>, Vec<bool>), Error> {
    let both = [read_labels(reference)?, read_labels(estimate)?];
    let end = both.iter().flat_map(|segments| &segments.0).map(|segment| segment.end).fold(0.0, f64::max);
    cantus::audio::check_seconds(end)?;
    Ok(both
        .map(|segments| {
            segments.sampled(FRAME_SECONDS / 2.0, FRAME_SECONDS, (end / FRAME_SECONDS).round() as usize)
        })
        .into())
}
