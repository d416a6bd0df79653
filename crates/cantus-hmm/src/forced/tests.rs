//! The graph searches against the textbook recursion, which has none of their shortcuts.

use approx::assert_abs_diff_eq;
use ndarray::{Array1, Array2};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

use super::graph::Jump;
use crate::*;

/// Ten phones, a pause, and a connected silence.
fn units() -> Vec<Unit> {
    let phones =
        (0..10).map(|phone| Unit::chain((0..1 + phone % 3).map(|state| (phone + 4 * state) % 10), 0.6));
    let phones = phones.map(|mut unit| {
        unit.states.iter_mut().step_by(2).for_each(|state| state.skip = Some(-1.0));
        unit
    });
    phones
        .chain([Unit::chain([10], 0.5), Unit { connected: true, ..Unit::chain([11, 10, 11], 0.8) }])
        .collect()
}

fn random_case(seed: u64, lines: usize, frames: usize) -> (Graph, Array2<f32>) {
    let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut script = Script::default();
    for _ in 0..lines {
        let mut words = Vec::new();
        for _ in 0..random.random_range(1..4) {
            let pronunciations = (0..random.random_range(1..3))
                .map(|_| (0..random.random_range(1..4)).map(|_| random.random_range(0..10)).collect())
                .collect();
            words.push(ScriptWord { pronunciations, optional: random.random_bool(0.2) });
        }
        script.lines.push(ScriptLine { words, skip: random.random_bool(0.8).then_some(-1.0) });
    }
    let grammar = Grammar {
        between_words: vec![Filler::free(10)],
        between_lines: vec![Filler::free(11), Filler::free(10)],
        ..Grammar::default()
    };
    (
        Graph::new(&script, &units(), &grammar).unwrap(),
        Array2::from_shape_fn((frames, 12), |_| random.random_range(-6.0..0.0)),
    )
}

fn arcs(graph: &Graph) -> Vec<(usize, usize, f64)> {
    let near = (0..graph.states()).flat_map(|to| {
        [(to, to, graph.stay[to]), (to.max(1) - 1, to, graph.step[to]), (to.max(2) - 2, to, graph.leap[to])]
    });
    let jumps = graph.jumps.iter().map(|jump| (jump.from as usize, jump.to as usize, jump.weight));
    near.chain(jumps).map(|(from, to, weight)| (from, to, weight.into())).collect()
}

/// The textbook recursion, with `join` as the maximum or the sum. `allowed` can rule out a state in a frame.
fn naive(
    graph: &Graph,
    scores: &Array2<f32>,
    join: fn(f64, f64) -> f64,
    allowed: impl Fn(usize, usize) -> bool,
) -> f64 {
    let emit = |frame: usize, state: usize| {
        if allowed(frame, state) {
            f64::from(scores[[frame, graph.columns[state] as usize]])
        } else {
            f64::NEG_INFINITY
        }
    };
    let arcs = arcs(graph);
    let mut now =
        Array1::from_shape_fn(graph.states(), |state| f64::from(graph.start[state]) + emit(0, state));
    for frame in 1..scores.nrows() {
        let mut next = Array1::from_elem(graph.states(), f64::NEG_INFINITY);
        arcs.iter()
            .for_each(|&(from, to, weight)| next[to] = join(next[to], now[from] + weight + emit(frame, to)));
        now = next;
    }
    now.iter().zip(&graph.end).map(|(score, &end)| score + f64::from(end)).fold(f64::NEG_INFINITY, join)
}

#[test]
fn the_search_finds_the_best_path_or_says_there_is_none() {
    let mut outcomes = [0, 0];
    for seed in 0..150 {
        let (graph, scores) = random_case(seed, 1 + seed as usize % 40, 1 + seed as usize * 7 % 300);
        let best = naive(&graph, &scores, f64::max, |_, _| true);
        outcomes[usize::from(best.is_finite())] += 1;
        match graph.best_path(&scores) {
            Ok(path) => {
                assert!((path.score - best).abs() < 1e-2, "seed {seed}");
                assert!(
                    (naive(&graph, &scores, f64::max, |frame, state| path.states[frame] == state) - best)
                        .abs()
                        < 1e-2,
                    "seed {seed}"
                );
                let narrow = graph.search(&scores, Search { reach: Some(2), ..Search::default() }).unwrap();
                assert!(narrow.score <= best + 1e-2);
            }
            Err(error) => assert_eq!((error, best), (Error::NoPath(scores.nrows()), f64::NEG_INFINITY)),
        }
    }
    assert!(outcomes.iter().all(|&count| count >= 10), "{outcomes:?}");
}

/// The score of a path by the textbook recursion.
fn score_of(graph: &Graph, scores: &Array2<f32>, path: &Path) -> f64 {
    naive(graph, scores, f64::max, |frame, state| path.states[frame] == state)
}

#[test]
fn detours_equal_arcs_between_all_gaps() {
    let mut shortcuts = 0;
    for seed in 0..40 {
        let (graph, scores) = random_case(seed, 2 + seed as usize % 20, 200);
        let costs: Vec<f32> = (0..graph.gap_states.len()).map(|gap| 0.2 * (gap % 3) as f32).collect();
        let detours = Detours::new(costs, seed % 2 == 0);
        let mut spelled_out = graph.clone();
        for (from, source) in graph.gap_states.iter().enumerate() {
            for (to, target) in
                graph.gap_states.iter().enumerate().filter(|(to, _)| detours.may_return || *to > from)
            {
                let weight = -detours.costs[from] - detours.costs[to];
                spelled_out.jumps.push(Jump { from: source.end as u32 - 1, to: target.start as u32, weight });
            }
        }
        let path = graph.search(&scores, Search { detours: Some(&detours), ..Search::default() }).unwrap();
        assert_abs_diff_eq!(path.score, naive(&spelled_out, &scores, f64::max, |_, _| true), epsilon = 1e-2);
        assert_abs_diff_eq!(path.score, score_of(&spelled_out, &scores, &path), epsilon = 1e-2);
        shortcuts += usize::from(score_of(&graph, &scores, &path).is_infinite());
    }
    assert!(shortcuts >= 20, "only {shortcuts} paths took a detour");
}

#[test]
fn anchors_fix_an_edge_or_draw_it_at_a_bounded_cost() {
    for seed in 0..20 {
        let (graph, scores) = random_case(seed, 6, 150);
        let word = graph.word_states().len() / 2;
        let state = graph.word_states()[word].start;
        let search = |anchor: Anchor| {
            graph.search(&scores, Search { anchors: &[anchor], ..Search::default() }).unwrap()
        };
        let edge = |path: &Path| path.states.iter().position(|&other| other >= state).unwrap();

        let fixed = search(Anchor::fixed(word, Edge::Start, 60));
        let best = naive(&graph, &scores, f64::max, |frame, other| (frame >= 60) == (other >= state));
        assert_eq!(edge(&fixed), 60);
        assert_abs_diff_eq!(fixed.score, best, epsilon = 1e-2);

        let soft = search(Anchor::soft(word, Edge::Start, 58..=62, 0.1, 20));
        let miss = edge(&soft).abs_diff(60).saturating_sub(2).min(20);
        assert_abs_diff_eq!(soft.score, score_of(&graph, &scores, &soft) - 0.1 * miss as f64, epsilon = 1e-2);
        assert!(
            soft.score >= fixed.score - 1e-2 && soft.score >= graph.best_path(&scores).unwrap().score - 2.01
        );
    }
}

#[test]
fn occupancy_sums_over_all_paths() {
    for seed in 0..10 {
        let (graph, scores) = random_case(seed, 3, 70);
        let occupancy = graph.occupancy(&scores).unwrap();
        let path = graph.best_path(&scores).unwrap();
        let total = naive(&graph, &scores, cantus_math::log_add, |_, _| true);
        assert!((occupancy.log_likelihood - total).abs() < 1e-3);
        let state = path.states[33];
        let through =
            naive(&graph, &scores, cantus_math::log_add, |frame, other| frame != 33 || other == state);
        assert!(
            (f64::from(occupancy.frames().nth(33).unwrap().1[state]) - (through - total).exp()).abs() < 1e-3
        );
        let twice = |first: usize| {
            (naive(&graph, &scores, cantus_math::log_add, |frame, other| {
                other == state || !(first..first + 2).contains(&frame)
            }) - total)
                .exp()
        };
        assert!((occupancy.stays[state] - (0..69).map(twice).sum::<f64>()).abs() < 1e-2);

        let near = graph.posterior_near(&scores, 1.0, &[], &vec![0; 70], graph.states()).unwrap().unwrap();
        for (frame, (_, exact)) in occupancy.frames().enumerate() {
            assert_abs_diff_eq!(
                near.reached(state, frame),
                exact[state..].iter().sum::<f32>(),
                epsilon = 2e-3
            );
        }
    }
}

#[test]
fn a_ctc_blank_must_part_equal_units() {
    let script =
        Script { lines: vec![ScriptLine { words: vec![ScriptWord::new(vec![vec![0, 0, 3]])], skip: None }] };
    let graph = Graph::new(&script, &units(), &Grammar { blank: Some(10), ..Grammar::default() }).unwrap();
    assert_eq!(graph.best_path(&Array2::<f32>::zeros((3, 12))), Err(Error::NoPath(3)));
    let spans = graph.word_spans(&graph.best_path(&Array2::<f32>::zeros((4, 12))).unwrap());
    assert_eq!(
        spans[0].as_ref().unwrap().units.iter().map(|unit| unit.frames.clone()).collect::<Vec<_>>(),
        [0..2, 2..3, 3..4]
    );
}

#[test]
fn bad_scores_and_cancelling_are_errors() {
    let (graph, mut scores) = random_case(1, 2, 100);
    assert_eq!(
        graph.search(&scores, Search { progress: Some(&|done| done < 0.5), ..Search::default() }),
        Err(Error::Cancelled)
    );
    assert_eq!(graph.best_path(&Array2::<f32>::zeros((9, 2))), Err(Error::Columns { needed: 12, found: 2 }));
    scores[[40, 3]] = f32::NAN;
    assert_eq!(graph.best_path(&scores), Err(Error::BadScore(40)));
}
