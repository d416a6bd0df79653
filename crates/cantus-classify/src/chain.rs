//! Preparation and any classifier, fitted and stored together.

use cantus_math::Real;
use ndarray::{Array1, Array2, ArrayView2, Axis, CowArray, Ix2};
use serde::{Deserialize, Serialize};

use crate::classifier::{Classifier, Fit, Predict};
use crate::divergence::Divergence;
use crate::error::{Error, check_setting};
use crate::frames::check_frames;
use crate::gaussian::Densities;
use crate::knn::Knn;
use crate::label::{Classes, Label};
use crate::method::Method;
use crate::svm::Svm;
use crate::thin::thinned_rows;
use crate::transform::{Step, Transform};

/// Steps, and the classifier after them.
///
/// ```
/// use cantus_classify::{ChainParams, Fit, Predict, Step};
/// use ndarray::array;
///
/// let frames = array![[0.0, 900.0], [0.2, 100.0], [5.0, 800.0], [5.2, 200.0]];
/// let params = ChainParams { steps: vec![Step::Standardise, Step::Irmfsp(1)], method: "lda".parse()? };
/// let chain = params.fit(frames.view(), &[1, 1, 2, 2])?;
/// assert_eq!(chain.predict(array![[4.0, 900.0]].view())?, [2]);
/// # Ok::<(), cantus_classify::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[doc(alias = "Pipeline")]
pub struct ChainParams {
    /// In order.
    pub steps: Vec<Step>,
    /// The classifier.
    pub method: Method,
}

/// The order of the variants is part of the stored format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(bound(serialize = "T: Real + Serialize", deserialize = "T: Real + Deserialize<'de>"))]
enum Model<T> {
    Densities(Densities<T>),
    Knn(Knn<T>),
    Svm(Svm<T>),
    Divergence(Divergence<T>),
}

/// Fitted steps and their classifier.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(bound(serialize = "T: Real + Serialize", deserialize = "T: Real + Deserialize<'de>"))]
pub struct Chain<T> {
    transforms: Vec<Transform<T>>,
    classifier: Model<T>,
}

impl ChainParams {
    /// Fits with a group for each row, such as its song. Only [`Method::GroupDivergence`] reads the groups.
    ///
    /// # Errors
    ///
    /// As [`Fit::fit`].
    pub fn fit_groups<T: Real, L: Label>(
        &self,
        frames: ArrayView2<T>,
        labels: &[L],
        groups: &[usize],
    ) -> Result<Classifier<Chain<T>, L>, Error> {
        Classifier::fit_with(frames, labels, |classes| self.fit_classes(frames, classes, groups))
    }

    /// Fits to recordings, each with a label for each of its rows. A recording is a group.
    ///
    /// All classes are thinned evenly until they have at most `rows_per_class` on average, which bounds the time
    /// of kNN and SVM. No class is thinned to under a tenth of that.
    ///
    /// ```
    /// use cantus_classify::{ChainParams, Predict};
    /// use ndarray::array;
    ///
    /// let ann = array![[0.0], [0.2], [0.1]];
    /// let bo = array![[5.0], [5.2]];
    /// let recordings = [(ann.view(), vec!["Ann"; 3]), (bo.view(), vec!["Bo"; 2])];
    /// let params = ChainParams { steps: Vec::new(), method: "svm".parse()? };
    /// let chain = params.fit_recordings(&recordings, 1000)?;
    /// assert_eq!(chain.predict(array![[4.9]].view())?, ["Bo"]);
    /// # Ok::<(), cantus_classify::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`Fit::fit`], and [`Error::Dimensions`] if the recordings differ in width.
    pub fn fit_recordings<T: Real, L: Label>(
        &self,
        recordings: &[(ArrayView2<T>, Vec<L>)],
        rows_per_class: usize,
    ) -> Result<Classifier<Chain<T>, L>, Error> {
        check_setting(rows_per_class > 0, "rows_per_class", "at least 1")?;
        let width = recordings.first().ok_or(Error::NoData)?.0.ncols();
        let mut labels = Vec::new();
        let mut places = Vec::new();
        for (recording, (frames, own_labels)) in recordings.iter().enumerate() {
            check_frames(*frames, width)?;
            if own_labels.len() != frames.nrows() {
                return Err(Error::Labels { rows: frames.nrows(), labels: own_labels.len() });
            }
            labels.extend(own_labels);
            places.extend((0..frames.nrows()).map(|row| (recording, row)));
        }

        let (classes, _) = Classes::of_labels(&labels)?;
        let kept = thinned_rows(&classes, rows_per_class);
        let mut kept_frames = Array2::zeros((kept.len(), width));
        let mut kept_labels = Vec::new();
        let mut groups = Vec::new();
        for (mut frame, index) in kept_frames.axis_iter_mut(Axis(0)).zip(kept) {
            let (recording, row) = places[index];
            frame.assign(&recordings[recording].0.row(row));
            kept_labels.push(labels[index].clone());
            groups.push(recording);
        }
        self.fit_groups(kept_frames.view(), &kept_labels, &groups)
    }

    fn fit_classes<T: Real>(
        &self,
        frames: ArrayView2<T>,
        classes: &Classes,
        groups: &[usize],
    ) -> Result<Chain<T>, Error> {
        let labels = &classes.of_row;
        let mut prepared = CowArray::from(frames);
        let mut transforms = Vec::new();
        for step in &self.steps {
            let transform = step.fit(prepared.view(), labels)?;
            prepared = transform.apply(prepared.view())?.into();
            transforms.push(transform);
        }
        let frames = prepared.view();
        let classifier = match &self.method {
            Method::Mixtures(params) => Model::Densities(params.fit(frames, labels)?.into_model()),
            Method::Discriminant(params) => Model::Densities(params.fit(frames, labels)?.into_model()),
            Method::Knn(params) => Model::Knn(params.fit(frames, labels)?.into_model()),
            Method::Svm(params) => Model::Svm(params.fit(frames, labels)?.into_model()),
            Method::Divergence(params) => Model::Divergence(params.fit(frames, labels)?.into_model()),
            Method::GroupDivergence(params) => {
                Model::Divergence(params.fit_groups(frames, labels, groups)?.into_model())
            }
        };
        Ok(Chain { transforms, classifier })
    }
}

impl<T: Real, L: Label> Fit<T, L> for ChainParams {
    type Model = Classifier<Chain<T>, L>;

    fn fit(&self, frames: ArrayView2<T>, labels: &[L]) -> Result<Self::Model, Error> {
        self.fit_groups(frames, labels, &vec![0; labels.len()])
    }
}

impl<T: Real> Chain<T> {
    fn prepared<'a>(&self, frames: ArrayView2<'a, T>) -> Result<CowArray<'a, T, Ix2>, Error> {
        let mut prepared = CowArray::from(frames);
        for transform in &self.transforms {
            prepared = transform.apply(prepared.view())?.into();
        }
        Ok(prepared)
    }

    fn classifier(&self) -> &dyn Predict<T> {
        match &self.classifier {
            Model::Densities(model) => model,
            Model::Knn(model) => model,
            Model::Svm(model) => model,
            Model::Divergence(model) => model,
        }
    }
}

impl<T: Real> Predict<T> for Chain<T> {
    fn scores(&self, frames: ArrayView2<T>) -> Result<Array2<T>, Error> {
        self.classifier().scores(self.prepared(frames)?.view())
    }

    fn predict(&self, frames: ArrayView2<T>) -> Result<Vec<usize>, Error> {
        self.classifier().predict(self.prepared(frames)?.view())
    }

    fn joint_scores(&self, frames: ArrayView2<T>) -> Result<Array1<T>, Error> {
        self.classifier().joint_scores(self.prepared(frames)?.view())
    }
}
