//! The kinds of pass, and how they are applied.

use cantus_hmm::{Adaptation, AdaptationData, Classes, Graph, PhoneModels, Shape};
use cantus_lyrics::Phone;
use cantus_math::parallel;
use serde::{Deserialize, Serialize};

use super::sung::SungLine;
use crate::progress::Progress;
use crate::{Error, RecognitionError};

/// The frames that an old mean counts as in MAP: 0.2 s.
pub(super) const RELEVANCE: f64 = 20.0;
/// A block holds the cepstra, their deltas or their accelerations.
const BLOCK_SIZE: usize = 13;
/// A regression tree has up to 32 leaves.
const TREE_DEPTH: usize = 5;
/// The thesis's classes by manner: diphthongs, approximants, nasals, fricatives, plosives and affricates. The rest are
/// monophthongs.
const MANNERS: [&str; 6] =
    ["AW AY EY OW OY", "L R W Y", "M N NG", "DH F HH S SH TH V Z ZH", "B D G K P T", "CH JH"];

/// Which states share a transform. The phonetic classes are those of the thesis's table 4.2.
#[doc(alias = "regression classes")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Grouping {
    /// All.
    Global,
    /// Vowels, consonants, and silence.
    Three,
    /// Monophthongs, diphthongs, approximants, nasals, fricatives, plosives, affricates, and silence.
    Eight,
    /// The same with a class for each vowel. The thesis counts 22; these 39 phones make 21.
    TwentyTwo,
    /// A regression tree with up to 32 leaves.
    Tree,
}

fn vowel_or_consonant(phone: Phone) -> usize {
    phone.is_vowel().into()
}

fn manner(phone: Phone) -> usize {
    let holds_it = |names: &&str| names.split(' ').any(|name| name == phone.name());
    MANNERS.iter().position(holds_it).unwrap_or(MANNERS.len())
}

fn each_vowel(phone: Phone) -> usize {
    if phone.is_vowel() { phone.index() } else { 0 }
}

impl Grouping {
    fn classes(self, models: &PhoneModels) -> Result<Classes, Error> {
        // Each level divides the classes of the one before.
        let levels: &[fn(Phone) -> usize] = match self {
            Self::Global => &[],
            Self::Three => &[vowel_or_consonant],
            Self::Eight => &[vowel_or_consonant, manner],
            Self::TwentyTwo => &[vowel_or_consonant, manner, each_vowel],
            Self::Tree => return Ok(Classes::tree(models, TREE_DEPTH)?),
        };
        let silence_class = usize::MAX;
        let mut classes = Classes::global();
        for class_of in levels {
            classes = classes.divided(models, |unit| Phone::from_index(unit).map_or(silence_class, class_of));
        }
        Ok(classes)
    }
}

/// One pass of adaptation.
///
/// ```
/// use cantus::adapt::{Grouping, Pass, Shape};
///
/// assert_eq!("cmllr:8:diagonal".parse::<Pass>()?, Pass::Cmllr(Grouping::Eight, Shape::Diagonal));
/// # Ok::<(), cantus::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Pass {
    /// Maximum likelihood linear regression, which transforms the means.
    Mllr(Grouping, Shape),
    /// Constrained MLLR, which transforms the means and the covariances alike.
    Cmllr(Grouping, Shape),
    /// Maximum a posteriori: moves each mean by its own frames, against this many at the old one.
    Map(f64),
}

/// Takes `map`, or `mllr` or `cmllr` with a grouping and a shape after colons, as in `cmllr:8:block`.
impl std::str::FromStr for Pass {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let unknown = || RecognitionError::UnknownPass { text: text.into() }.into();
        let lower = text.to_lowercase();
        let mut grouping = Grouping::Global;
        let mut shape = Shape::Full;
        for option in lower.split(':').skip(1) {
            match option {
                "global" => grouping = Grouping::Global,
                "3" => grouping = Grouping::Three,
                "8" => grouping = Grouping::Eight,
                "22" => grouping = Grouping::TwentyTwo,
                "tree" => grouping = Grouping::Tree,
                "full" => shape = Shape::Full,
                "block" => shape = Shape::Block(BLOCK_SIZE),
                "diagonal" => shape = Shape::Diagonal,
                _ => return Err(unknown()),
            }
        }
        match lower.split(':').next() {
            Some("mllr") => Ok(Self::Mllr(grouping, shape)),
            Some("cmllr") => Ok(Self::Cmllr(grouping, shape)),
            _ if lower == "map" => Ok(Self::Map(RELEVANCE)),
            _ => Err(unknown()),
        }
    }
}

impl Pass {
    fn adaptation(self, models: &PhoneModels) -> Result<Adaptation, Error> {
        let (constrained, grouping, shape) = match self {
            Self::Map(relevance) => return Ok(Adaptation::Map { relevance }),
            Self::Mllr(grouping, shape) => (false, grouping, shape),
            Self::Cmllr(grouping, shape) => (true, grouping, shape),
        };
        Ok(Adaptation::Mllr { constrained, classes: grouping.classes(models)?, shape })
    }
}

/// Makes the passes in order, and aligns the lines anew before each. The result has no fallback.
pub(super) fn apply(
    passes: &[Pass],
    models: &PhoneModels,
    lines: &[&SungLine],
    progress: Progress,
) -> Result<PhoneModels, Error> {
    let mut models = models.clone().without_fallback();
    for (done, pass) in passes.iter().enumerate() {
        progress.report(done as f32 / passes.len() as f32)?;
        models = models.adapted(&aligned(&models, lines)?, &pass.adaptation(&models)?)?;
    }
    Ok(models)
}

/// Gives each frame to the state on the best path through its line.
fn aligned(models: &PhoneModels, lines: &[&SungLine]) -> Result<AdaptationData, Error> {
    let scorer = models.scorer()?;
    let units = models.units();
    let grammar = models.plain_grammar();
    let labels = parallel::map_stream(lines.iter().map(Ok::<_, Error>), |line| {
        let graph = Graph::new(&line.script, &units, &grammar)?;
        let path = graph.best_path(&scorer.log_likelihoods(line.sung_frames())?)?;
        Ok(path.states.iter().map(|&state| Some(graph.columns()[state] as usize)).collect::<Vec<_>>())
    })?;
    let mut data = AdaptationData::default();
    for (line, columns) in lines.iter().zip(labels) {
        data.add_labelled(models, line.sung_frames(), &columns)?;
    }
    Ok(data)
}
