//! Classifiers and transforms. The expected figures are those of scikit-learn 1.9 and SciPy on the same data.

use approx::assert_abs_diff_eq;
use cantus_classify::*;
use ndarray::{Array1, Array2, ArrayView2, Axis, array, s};

/// Three overlapping classes in turn, in four dimensions. Another `first` gives other rows.
fn frames(rows: usize, first: usize) -> Array2<f64> {
    Array2::from_shape_fn((rows, 4), |(row, column)| {
        let position = (first + row) as f64;
        let noise = (position * position * (0.37 + column as f64 * 0.11) + column as f64).sin();
        noise * (1.0 + 0.3 * (row % 3) as f64) + 0.8 * f64::from(row % 3 == column) + 3.0
    })
}

fn labels(rows: usize) -> Vec<usize> {
    (0..rows).map(|row| row % 3).collect()
}

fn queries() -> Array2<f64> {
    frames(2, 500)
}

fn bare_chain(name: &str) -> ChainParams {
    ChainParams { steps: Vec::new(), method: name.parse().unwrap() }
}

#[test]
fn discriminants_match() {
    let probabilities = |kind: Discriminant| {
        let classifier = kind.fit(frames(140, 0).view(), &labels(140)).unwrap();
        classifier.probabilities(queries().view()).unwrap()
    };
    let linear = array![[0.454, 0.26, 0.2859], [0.0386, 0.9229, 0.0385]];
    assert_abs_diff_eq!(probabilities(Discriminant::Linear), linear, epsilon = 2e-4);
    let quadratic = array![[0.254, 0.3737, 0.3724], [0.0001, 0.8898, 0.11]];
    assert_abs_diff_eq!(probabilities(Discriminant::Quadratic), quadratic, epsilon = 2e-4);
}

#[test]
fn a_gaussian_support_vector_machine_matches() {
    let mut params = SvmParams::new(Kernel::Rbf { gamma: None });
    params.calibrated = true;
    let svm = params.fit(frames(150, 0).view(), &labels(150)).unwrap();
    let decisions = array![[0.0871, 0.1467, -0.2577], [-1.5026, -1.2005, 0.9655]];
    assert_abs_diff_eq!(svm.decisions(queries().view()).unwrap(), decisions, epsilon = 3e-3);
    // scikit-learn draws other folds, so its probabilities agree only roughly.
    let probabilities = array![[0.2959, 0.2804, 0.4238], [0.0115, 0.7963, 0.1923]];
    assert_abs_diff_eq!(svm.probabilities(queries().view()).unwrap(), probabilities, epsilon = 0.1);
}

#[test]
fn a_weighted_linear_support_vector_machine_matches() {
    let mut params = SvmParams::new(Kernel::Linear);
    params.c = 0.5;
    params.class_weights = ClassWeights::Given(vec![2.0, 1.0, 0.5]);
    let svm = params.fit(frames(150, 0).view(), &labels(150)).unwrap();
    let decisions = array![[0.7471, 1.2206, 0.3424], [-3.4556, 1.459, 2.8193]];
    assert_abs_diff_eq!(svm.decisions(queries().view()).unwrap(), decisions, epsilon = 1e-2);
}

#[test]
fn neighbours_match_a_sort() {
    let queries = frames(120, 5000);
    for (rows, neighbours) in [(12, 4), (150, 1), (150, 4), (150, 16), (150, 17), (2100, 4)] {
        let examples = frames(rows, 0);
        let knn = KnnParams::new(neighbours).fit(examples.view(), &labels(rows)).unwrap();
        let found = knn.neighbours(queries.view()).unwrap();
        for (query, found) in queries.rows().into_iter().zip(found.rows()) {
            let distances = (&examples - &query).pow2().sum_axis(Axis(1));
            let mut order: Vec<usize> = (0..rows).collect();
            order.sort_by(|&a, &b| distances[a].total_cmp(&distances[b]));
            assert_eq!(found.to_vec(), order[..neighbours]);
        }
    }
}

#[test]
fn equal_neighbours_come_in_their_order() {
    let two_kinds = frames(90, 0).select(Axis(0), &[[0; 45], [1; 45]].concat());
    for alike in [Array2::ones((90, 4)), two_kinds] {
        let knn = KnnParams::new(3).fit(alike.view(), &labels(90)).unwrap();
        assert_eq!(knn.neighbours(alike.view()).unwrap().row(0).to_vec(), [0, 1, 2]);
    }
}

#[test]
fn projections_match() {
    let prepared = |step: Step| {
        let transform = step.fit(frames(150, 0).view(), &labels(150)).unwrap();
        transform.apply(queries().view()).unwrap()
    };
    assert_abs_diff_eq!(
        prepared(Step::Pca(2)),
        array![[-0.2989, 0.4569], [-0.9733, -2.7067]],
        epsilon = 2e-4
    );
    let discriminants = array![[0.2372, 0.4172], [2.9934, 0.1339]];
    assert_abs_diff_eq!(prepared(Step::Lda(9)).abs(), discriminants, epsilon = 2e-4);
}

#[test]
fn powers_and_scales_match() {
    let frames = frames(150, 0);
    let Transform::Powers(powers) = Step::BoxCox.fit_unlabelled(frames.pow2().view()).unwrap() else {
        panic!("Box-Cox gives powers")
    };
    let lambdas: Array1<f64> = powers.iter().map(|power| power.lambda).collect();
    assert_abs_diff_eq!(lambdas, array![0.6785, 0.535, 0.0399, 0.2653], epsilon = 1e-3);
    let standard = Step::Standardise.fit_unlabelled(frames.view()).unwrap().apply(frames.view()).unwrap();
    assert_abs_diff_eq!(standard.var_axis(Axis(0), 0.0), Array1::ones(4), epsilon = 1e-9);
}

#[test]
fn selection_passes_over_copies_constants_and_noise() {
    let mut frames = frames(300, 0).select(Axis(1), &[3, 0, 0, 0, 1]);
    frames.column_mut(2).mapv_inplace(|value| 5.0 - 2.0 * value);
    frames.column_mut(3).fill(7.0);
    let Transform::Select(5, kept) = Step::Irmfsp(5).fit(frames.view(), &labels(300)).unwrap() else {
        panic!("IRMFSP selects")
    };
    assert!(kept.len() == 3 && kept[2] == 0 && kept.contains(&4) && !kept.contains(&3), "{kept:?}");
}

#[test]
fn every_chain_names_whole_classes_and_survives_storage() {
    let with_constant = |frames: Array2<f64>| {
        let mut frames = frames.mapv(|value| value as f32);
        frames.column_mut(3).fill(2.0);
        frames
    };
    let training = with_constant(frames(450, 0));
    let queries = with_constant(frames(600, 900));
    let names: Vec<String> = labels(450).iter().map(|class| format!("class {class}")).collect();
    let groups: Vec<usize> = (0..450).map(|row| row / 225).collect();
    for name in Method::NAMES {
        let params = ChainParams { steps: vec![Step::BoxCox, Step::Standardise], ..bare_chain(name) };
        let chain = params.fit_groups(training.view(), &names, &groups).unwrap();
        let json = serde_json::to_string(&chain).unwrap();
        let stored: Classifier<Chain<f32>, String> = serde_json::from_str(&json).unwrap();
        for (class, expected) in names.iter().enumerate() {
            let recording = queries.slice(s![class..;3, ..]);
            let scores = stored.joint_scores(recording).unwrap();
            assert_eq!(scores, chain.joint_scores(recording).unwrap());
            let best = cantus_math::argmax(&scores.to_vec()).unwrap();
            assert_eq!(&stored.labels()[best], expected, "{name}: {scores}");
        }
    }
}

/// Renaming the classes must rename the predictions, and change nothing else.
fn assert_takes_labels<L: Label + std::fmt::Debug>(names: [L; 3]) {
    let training = frames(90, 0);
    let queries = frames(30, 700);
    let renamed = |classes: Vec<usize>| classes.into_iter().map(|class| names[class].clone()).collect();
    let training_labels: Vec<L> = renamed(labels(90));
    for name in Method::NAMES {
        let params = ChainParams { steps: vec![Step::Lda(2)], ..bare_chain(name) };
        let numbered = params.fit(training.view(), &labels(90)).unwrap();
        let named = params.fit(training.view(), &training_labels).unwrap();
        let expected: Vec<L> = renamed(numbered.predict(queries.view()).unwrap());
        assert_eq!(named.predict(queries.view()).unwrap(), expected, "{name}");
    }
}

#[test]
fn labels_of_any_type_come_back() {
    assert_takes_labels([1_usize, 2, usize::MAX]);
    assert_takes_labels([-7, 0, 40_000]);
    assert_takes_labels(["", "Ann", "Bo"]);
    assert_takes_labels([None, Some(false), Some(true)]);
}

#[test]
fn columns_follow_the_sorted_labels() {
    let classifier = KnnParams::new(1).fit(array![[0.0], [1.0], [2.0]].view(), &["c", "a", "b"]).unwrap();
    assert_eq!(classifier.labels(), ["a", "b", "c"]);
    assert!(classifier.probabilities(array![[0.0]].view()).unwrap()[[0, 2]] > 0.99);
}

#[test]
fn a_classifier_of_ones_own_needs_only_scores() {
    struct LargestDimension;
    impl Predict<f64> for LargestDimension {
        fn scores(&self, frames: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
            Ok(frames.to_owned())
        }
    }
    let frames = array![[0.0, 1.0], [1.0, 0.0]];
    assert_eq!(LargestDimension.predict(frames.view()).unwrap(), [1, 0]);
    let named = Classifier::new(LargestDimension, vec!["left", "right"]);
    assert_eq!(named.predict(frames.view()).unwrap(), ["right", "left"]);
}

#[test]
fn distances_follow_the_formula_and_survive_further_classes() {
    // The variances are 1 and 4, and then 9 and 4, so the first class is measured by 3 and 4.
    let corners = array![[-1.0, -2.0], [-1.0, 2.0], [1.0, -2.0], [1.0, 2.0]];
    let wider = &corners * &array![3.0, 1.0] + 50.0;
    let mut centroids = Centroids::fit(&[corners.view(), wider.view()]).unwrap();
    let recording = array![[2.0, 1.0], [4.0, 3.0]];
    let distance = centroids.distance(0, recording.view()).unwrap();
    assert_abs_diff_eq!(distance, (9.0 / 3.0 + 4.0 / 4.0) / 2.0, epsilon = 1e-6);

    let constant = Array2::<f64>::ones((1, 2));
    centroids.add(constant.view()).unwrap();
    assert_eq!(centroids.distance(0, recording.view()), Ok(distance));
    assert_eq!(centroids.distance(2, constant.view()), Ok(0.0));
}

#[test]
fn errors_name_the_mistake() {
    let mut frames = frames(6, 0);
    for name in Method::NAMES {
        let params = bare_chain(name);
        assert_eq!(params.fit(frames.view(), &[1; 6]).err(), Some(Error::OneClass));
        assert_eq!(params.fit(frames.view(), &[0, 1]).err(), Some(Error::Labels { rows: 6, labels: 2 }));
        let narrow = params.fit(frames.view(), &labels(6)).unwrap().predict(frames.slice(s![.., ..2]));
        assert_eq!(narrow, Err(Error::Dimensions { expected: 4, found: 2 }));
    }
    frames[[4, 1]] = f64::NAN;
    assert_eq!(Discriminant::Linear.fit(frames.view(), &labels(6)).err(), Some(Error::BadRow(4)));
    assert_eq!("tree".parse::<Method>(), Err(Error::UnknownMethod("tree".into())));

    let row_numbers: Vec<usize> = (0..=MAX_CLASSES).collect();
    let too_many = KnnParams::new(1).fit(Array2::<f32>::zeros((row_numbers.len(), 1)).view(), &row_numbers);
    assert_eq!(too_many.err(), Some(Error::TooManyClasses { limit: MAX_CLASSES }));
}
