//! Adapts a model of Gaussian mixtures to singing, to a gender or to one singer (Mesaros, 2012, chapter 4.2).

mod sung;

pub use cantus_hmm::Shape;
use cantus_hmm::{Adaptation, AdaptationData, Classes, Graph, PhoneModels};
use cantus_lyrics::Phone;

pub use self::sung::Sung;
use crate::acoustic::AcousticModel;
use crate::{Error, parallel};

/// Which states share a transform. The phonetic classes are those of the thesis's table 4.2.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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

/// One pass of adaptation.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Pass {
    /// Transforms the means.
    Mllr(Grouping, Shape),
    /// Transforms the means and the covariances alike.
    Cmllr(Grouping, Shape),
    /// Moves each mean by its own frames, against this many at the old one.
    Map(f64),
}

/// The passes, in order. The frames are aligned anew before each.
#[derive(Debug, Clone, PartialEq)]
pub struct AdaptationParams(pub Vec<Pass>);

impl Default for AdaptationParams {
    fn default() -> Self {
        Self(vec![
            Pass::Cmllr(Grouping::Global, Shape::Full),
            Pass::Cmllr(Grouping::Eight, Shape::Full),
            Pass::Map(20.0),
        ])
    }
}

/// Takes `map`, or `mllr` or `cmllr` with a grouping and a shape after colons, as in `cmllr:8:block`.
impl std::str::FromStr for Pass {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let unknown = || {
            Error::Training(format!(
                "{text:?} is not a pass; write map, or mllr or cmllr[:global|3|8|22|tree][:full|block|diagonal]"
            ))
        };
        let (lower, mut grouping, mut shape) = (text.to_lowercase(), Grouping::Global, Shape::Full);
        for part in lower.split(':').skip(1) {
            match part {
                "global" => grouping = Grouping::Global,
                "3" => grouping = Grouping::Three,
                "8" => grouping = Grouping::Eight,
                "22" => grouping = Grouping::TwentyTwo,
                "tree" => grouping = Grouping::Tree,
                "full" => shape = Shape::Full,
                "block" => shape = Shape::Block(13),
                "diagonal" => shape = Shape::Diagonal,
                _ => return Err(unknown()),
            }
        }
        match lower.split(':').next() {
            Some("mllr") => Ok(Self::Mllr(grouping, shape)),
            Some("cmllr") => Ok(Self::Cmllr(grouping, shape)),
            _ if lower == "map" => Ok(Self::Map(20.0)),
            _ => Err(unknown()),
        }
    }
}

fn manner(phone: Phone) -> usize {
    let manners = ["AW AY EY OW OY", "L R W Y", "M N NG", "DH F HH S SH TH V Z ZH", "B D G K P T", "CH JH"];
    manners
        .iter()
        .position(|names| names.split(' ').any(|name| name == phone.name()))
        .unwrap_or(manners.len())
}

impl Grouping {
    fn classes(self, models: &PhoneModels) -> Result<Classes, Error> {
        let levels: [fn(Phone) -> usize; 3] = [
            |phone| phone.is_vowel().into(),
            manner,
            |phone| if phone.is_vowel() { phone.index() } else { 0 },
        ];
        let depth = match self {
            Self::Tree => return Ok(Classes::tree(models, 5)?),
            phonetic => phonetic as usize,
        };
        let divide = |classes: Classes, level: &fn(Phone) -> usize| {
            classes.divided(models, |unit| Phone::from_index(unit).map_or(usize::MAX, level))
        };
        Ok(levels[..depth].iter().fold(Classes::global(), divide))
    }
}

/// Gives each frame to the state on the best path through its line. A line that cannot hold its phones is left out.
fn aligned(models: &PhoneModels, singing: &[&Sung]) -> Result<AdaptationData, Error> {
    let (scorer, units, grammar) = (models.scorer()?, models.units(), models.plain_grammar());
    let lines = singing.iter().flat_map(|sung| &sung.lines).map(Ok::<_, Error>);
    let labelled = parallel::map_stream(lines, |(frames, script)| {
        let graph = Graph::new(script, &units, &grammar)?;
        let path = graph.best_path(&scorer.log_likelihoods(frames.view())?).ok();
        Ok(path.map(|path| {
            (
                frames,
                path.states.iter().map(|&state| Some(graph.columns()[state] as usize)).collect::<Vec<_>>(),
            )
        }))
    })?;
    let mut data = AdaptationData::default();
    labelled
        .into_iter()
        .flatten()
        .try_for_each(|(frames, columns)| data.add_labelled(models, frames.view(), &columns))?;
    if data.frames() == 0 {
        Err(Error::Training("no singing was found to adapt to; give recordings with a voice".into()))
    } else {
        Ok(data)
    }
}

impl AdaptationParams {
    /// The paper's two passes: constrained MLLR by 8 phonetic classes, and then by a regression tree.
    pub fn paper() -> Self {
        Self([Grouping::Eight, Grouping::Tree].map(|grouping| Pass::Cmllr(grouping, Shape::Full)).into())
    }

    /// The adapted model, which works wherever the original does.
    pub fn fit(&self, model: &AcousticModel, singing: &[&Sung]) -> Result<AcousticModel, Error> {
        let mixtures = model
            .mixtures()
            .ok_or_else(|| Error::Model("only mixtures can be adapted; start from the model gmm".into()));
        let mut models = mixtures?.clone();
        for &pass in &self.0 {
            let adaptation = match pass {
                Pass::Map(relevance) => Adaptation::Map { relevance },
                Pass::Mllr(grouping, shape) | Pass::Cmllr(grouping, shape) => Adaptation::Mllr {
                    constrained: matches!(pass, Pass::Cmllr(..)),
                    classes: grouping.classes(&models)?,
                    shape,
                },
            };
            models = models.adapted(&aligned(&models, singing)?, &adaptation)?;
        }
        AcousticModel::from_mixtures(models)
    }
}
