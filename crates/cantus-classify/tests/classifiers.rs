//! Classifiers and transforms. The expected figures are those of scikit-learn 1.9 and SciPy on the same data.

use cantus_classify::*;
use ndarray::{Array2, ArrayView2, Axis, s};

/// Three overlapping classes in turn, in four dimensions.
fn data(rows: usize, first: usize) -> (Array2<f64>, Vec<usize>) {
    let value = |(row, column): (usize, usize)| {
        let (i, j) = ((first + row) as f64, column as f64);
        (i * i * (0.37 + j * 0.11) + j).sin() * (1.0 + 0.3 * (row % 3) as f64)
            + 0.8 * f64::from(row % 3 == column)
            + 3.0
    };
    (Array2::from_shape_fn((rows, 4), value), (0..rows).map(|row| row % 3).collect())
}

#[track_caller]
fn assert_near(found: ArrayView2<f64>, expected: &[f64], tolerance: f64) {
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < tolerance),
        "{found}"
    );
}

#[test]
fn discriminants_match() {
    let ((frames, labels), (queries, _)) = (data(140, 0), data(2, 500));
    let chances =
        |kind: Discriminant| kind.fit(frames.view(), &labels).unwrap().probabilities(queries.view()).unwrap();
    assert_near(chances(Discriminant::Linear).view(), &[0.454, 0.26, 0.2859, 0.0386, 0.9229, 0.0385], 2e-4);
    assert_near(
        chances(Discriminant::Quadratic).view(),
        &[0.254, 0.3737, 0.3724, 0.0001, 0.8898, 0.11],
        2e-4,
    );
}

#[test]
fn support_vector_machines_match() {
    let ((frames, labels), (queries, _)) = (data(150, 0), data(2, 500));
    let gaussian = SvmParams { calibrated: true, ..SvmParams::new(Kernel::Rbf { gamma: None }) }
        .fit(frames.view(), &labels)
        .unwrap();
    assert_near(
        gaussian.decisions(queries.view()).unwrap().view(),
        &[0.0871, 0.1467, -0.2577, -1.5026, -1.2005, 0.9655],
        3e-3,
    );
    // Its folds are others, so its probabilities agree only roughly.
    assert_near(
        gaussian.probabilities(queries.view()).unwrap().view(),
        &[0.2959, 0.2804, 0.4238, 0.0115, 0.7963, 0.1923],
        0.1,
    );
    let params = SvmParams {
        c: 0.5,
        class_weights: ClassWeights::Given(vec![2.0, 1.0, 0.5]),
        ..SvmParams::new(Kernel::Linear)
    };
    let linear = params.fit(frames.view(), &labels).unwrap();
    assert_near(
        linear.decisions(queries.view()).unwrap().view(),
        &[0.7471, 1.2206, 0.3424, -3.4556, 1.459, 2.8193],
        1e-2,
    );
}

#[test]
fn neighbours_match_a_sort() {
    let (queries, _) = data(120, 5000);
    for (rows, neighbours) in [(12, 4), (150, 1), (150, 4), (150, 16), (150, 17), (2100, 4)] {
        let (frames, labels) = data(rows, 0);
        let found =
            KnnParams { neighbours }.fit(frames.view(), &labels).unwrap().neighbours(queries.view()).unwrap();
        for (query, found) in queries.rows().into_iter().zip(found.rows()) {
            let (distances, mut order) =
                ((&frames - &query).pow2().sum_axis(Axis(1)), (0..rows).collect::<Vec<_>>());
            order.sort_by(|&a, &b| distances[a].total_cmp(&distances[b]));
            assert_eq!(found.to_vec(), order[..neighbours]);
        }
    }
}

#[test]
fn equal_neighbours_come_in_their_order() {
    let (frames, labels) = data(90, 0);
    for alike in [frames.mapv(|_| 1.0), frames.select(Axis(0), &[[0; 45], [1; 45]].concat())] {
        let knn = KnnParams { neighbours: 3 }.fit(alike.view(), &labels).unwrap();
        assert_eq!(knn.neighbours(alike.view()).unwrap().row(0).to_vec(), [0, 1, 2]);
    }
}

#[test]
fn projections_and_powers_match() {
    let ((frames, labels), (queries, _)) = (data(150, 0), data(2, 500));
    let prepared = |step: Step| step.fit(frames.view(), &labels).unwrap().apply(queries.view()).unwrap();
    assert_near(prepared(Step::Pca(2)).view(), &[-0.2989, 0.4569, -0.9733, -2.7067], 2e-4);
    assert_near(prepared(Step::Lda(9)).abs().view(), &[0.2372, 0.4172, 2.9934, 0.1339], 2e-4);
    let Transform::Powers(powers) = Step::BoxCox.fit(frames.pow2().view(), &[]).unwrap() else {
        panic!("Box-Cox gives powers")
    };
    assert_near(
        Array2::from_shape_fn((1, 4), |(_, at)| powers[at].lambda).view(),
        &[0.6785, 0.535, 0.0399, 0.2653],
        1e-3,
    );
    let standard = Step::Standardise.fit(frames.view(), &[]).unwrap().apply(frames.view()).unwrap();
    assert_near(standard.var_axis(Axis(0), 0.0).insert_axis(Axis(0)).view(), &[1.0; 4], 1e-9);
}

#[test]
fn selection_passes_over_copies_constants_and_noise() {
    let (base, labels) = data(300, 0);
    let mut frames = base.select(Axis(1), &[3, 0, 0, 0, 1]);
    frames.column_mut(2).mapv_inplace(|value| 5.0 - 2.0 * value);
    frames.column_mut(3).fill(7.0);
    let Transform::Select(5, kept) = Step::Irmfsp(5).fit(frames.view(), &labels).unwrap() else {
        panic!("IRMFSP selects")
    };
    assert!(kept.len() == 3 && kept[2] == 0 && kept.contains(&4) && !kept.contains(&3), "{kept:?}");
}

#[test]
fn adapted_means_lie_between_the_old_and_the_data() {
    let (frames, _) = data(30, 0);
    let background = GmmParams::new(1).fit(frames.view()).unwrap();
    let adapted = background.adapted((&frames + 4.0).view(), 10.0).unwrap();
    assert_near((&adapted.means() - &background.means()).view(), &[3.0; 4], 1e-9);
}

#[test]
fn every_chain_names_whole_classes_and_survives_storage() {
    let (frames, labels) = data(450, 0);
    let (mut frames, mut queries) =
        (frames.mapv(|value| value as f32), data(600, 900).0.mapv(|value| value as f32));
    [&mut frames, &mut queries].into_iter().for_each(|rows| rows.column_mut(3).fill(2.0));
    for name in Method::NAMES {
        let params =
            ChainParams { steps: vec![Step::BoxCox, Step::Standardise], method: name.parse().unwrap() };
        let chain = params
            .fit_groups(frames.view(), &labels, &(0..450).map(|row| row / 225).collect::<Vec<_>>())
            .unwrap();
        let stored: Chain<f32> = serde_json::from_str(&serde_json::to_string(&chain).unwrap()).unwrap();
        for class in 0..3 {
            let scores = stored.joint_scores(queries.slice(s![class..;3, ..])).unwrap();
            assert_eq!(scores, chain.joint_scores(queries.slice(s![class..;3, ..])).unwrap());
            assert_eq!(cantus_math::argmax(&scores.to_vec()), Some(class), "{name}: {scores}");
        }
    }
}

#[test]
fn errors_name_the_row_or_the_class() {
    let (mut frames, labels) = data(6, 0);
    for name in Method::NAMES {
        let params = ChainParams { steps: Vec::new(), method: name.parse().unwrap() };
        assert_eq!(params.fit(frames.view(), &[1; 6]).err(), Some(Error::OneClass(1)));
        assert_eq!(params.fit(frames.view(), &[0, 2, 0, 2, 0, 2]).err(), Some(Error::EmptyClass(1)));
        assert_eq!(params.fit(frames.view(), &[0, 1]).err(), Some(Error::Labels { rows: 6, labels: 2 }));
        let narrow = params.fit(frames.view(), &labels).unwrap().predict(frames.slice(s![.., ..2]));
        assert_eq!(narrow, Err(Error::Dimensions { expected: 4, found: 2 }));
    }
    frames[[4, 1]] = f64::NAN;
    assert_eq!(Discriminant::Linear.fit(frames.view(), &labels).err(), Some(Error::BadRow(4)));
}
