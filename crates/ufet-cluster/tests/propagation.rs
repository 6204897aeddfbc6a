//! Sparse propagation beside the textbook's dense one, and its corner cases.

use fastrand::Rng;
use ndarray::{Array2, array};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ufet_cluster::{Clustering, Error, Points, Preference, Settings, cluster};

fn median() -> Settings {
    let mut settings = Settings::at([0.0]);
    settings.levels[0].preference = Preference::Median;
    settings
}

fn one(points: &Points, settings: &Settings) -> Clustering {
    cluster(points, settings, &()).unwrap().remove(0)
}

/// Points scattered by `spread` around `groups` random centres, in turn.
fn blobs(seed: u64, count: usize, groups: usize, spread: f32) -> Array2<f32> {
    let mut rng = Rng::with_seed(seed);
    let centres = Array2::from_shape_simple_fn((groups, 8), || rng.f32() - 0.5);
    Array2::from_shape_fn((count, 8), |(at, axis)| {
        centres[[at % groups, axis]] + spread * (rng.f32() - 0.5)
    })
}

fn cosines(rows: Array2<f32>) -> Array2<f32> {
    let rows = ufet_embed::similarity::normalised(rows);
    rows.dot(&rows.t())
}

/// The net similarity that 200 dense rounds reach.
fn dense(similarities: &Array2<f32>, preference: f32) -> f64 {
    let mut s = similarities.mapv(f64::from);
    s.diag_mut().fill(preference.into());
    let (n, mut r, mut a) =
        (s.nrows(), Array2::<f64>::zeros(s.dim()), Array2::<f64>::zeros(s.dim()));
    let top = |values: &mut dyn Iterator<Item = f64>| values.fold(f64::MIN, f64::max);
    for _ in 0..200 {
        for i in 0..n {
            let offers = &a.row(i) + &s.row(i);
            let best = (0..n).max_by(|&x, &y| offers[x].total_cmp(&offers[y])).unwrap();
            let second = top(&mut (0..n).filter(|&k| k != best).map(|k| offers[k]));
            for k in 0..n {
                r[[i, k]] =
                    (r[[i, k]] + s[[i, k]] - if k == best { second } else { offers[best] }) / 2.0;
            }
        }
        for k in 0..n {
            let support: f64 = (0..n).filter(|&i| i != k).map(|i| r[[i, k]].max(0.0)).sum();
            for i in 0..n {
                let new = if i == k {
                    support
                } else {
                    (r[[k, k]] + support - r[[i, k]].max(0.0)).min(0.0)
                };
                a[[i, k]] = (a[[i, k]] + new) / 2.0;
            }
        }
    }
    let chosen: Vec<usize> = (0..n).filter(|&k| a[[k, k]] + r[[k, k]] > 0.0).collect();
    let worth = |i| {
        if chosen.contains(&i) { s[[i, i]] } else { top(&mut chosen.iter().map(|&k| s[[i, k]])) }
    };
    (0..n).map(worth).sum()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(0), ..Default::default() })]

    #[test]
    fn clusters_partition_the_points(seed: u64, count in 0..80_usize, preference in -1.0..1.0_f32) {
        let found = one(&Points::cosine(blobs(seed, count, 5, 1.0)).unwrap(), &Settings::at([preference]));
        prop_assert!(found.clusters().iter().all(|c| c.iter().all(|&p| found.exemplars[p] == c[0])));
        let mut members = found.clusters().concat();
        members.sort_unstable();
        prop_assert_eq!(members, (0..count).collect::<Vec<_>>());
    }

    #[test]
    fn sparse_is_as_good_as_dense(seed: u64, count in 20..70_usize, preference in 0.3..0.9_f32) {
        let similarities = cosines(blobs(seed, count, 6, 0.8));
        let found = one(&Points::similarities(similarities.clone()).unwrap(), &Settings::at([preference]));
        prop_assert!(found.net_similarity >= 0.995 * dense(&similarities, preference));
    }
}

#[test]
fn separate_blobs_are_found_even_where_messages_oscillate() {
    let found = one(&Points::euclidean(blobs(1, 300, 6, 0.05) + 1000.0).unwrap(), &median());
    assert_eq!(found.clusters().len(), 6);
    assert!(found.exemplars.iter().enumerate().all(|(point, exemplar)| point % 6 == exemplar % 6));
}

#[test]
fn the_median_is_that_of_the_whole_matrix() {
    for count in [7, 400] {
        let similarities = cosines(blobs(2, count, 9, 1.0));
        let mut all: Vec<f32> = similarities.iter().copied().collect();
        all.sort_by(f32::total_cmp);
        let expected = f32::midpoint(all[(all.len() - 1) / 2], all[all.len() / 2]);
        assert_eq!(
            one(&Points::similarities(similarities).unwrap(), &median()).preference,
            expected
        );
    }
}

#[test]
fn identical_points_make_one_cluster() {
    let same = Array2::from_elem((8, 3), 0.3);
    assert_eq!(
        one(&Points::cosine(same.clone()).unwrap(), &Settings::at([0.5])).clusters().len(),
        1
    );
    assert_eq!(one(&Points::euclidean(same).unwrap(), &median()).clusters().len(), 1);
}

#[test]
fn a_lone_pair_joins_for_every_seed_and_damping() {
    let points = Points::cosine(array![[1.0, 0.1, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]).unwrap();
    for seed in 0..60 {
        let mut settings = Settings { seed, ..Settings::at([0.5]) };
        settings.levels[0].damping = [0.5, 0.7, 0.9][seed as usize % 3];
        let found = one(&points, &settings);
        assert!(
            found.converged && found.exemplars[0] == found.exemplars[1] && found.exemplars[2] == 2
        );
    }
}

#[test]
fn degenerate_input_has_a_defined_result() {
    for (rows, clusters) in
        [(Array2::zeros((0, 2)), 0), (array![[1.0, 0.0]], 1), (array![[0.0, 0.0], [1.0, 0.0]], 2)]
    {
        let found = one(&Points::cosine(rows).unwrap(), &Settings::at([0.5]));
        assert_eq!(
            (found.clusters().len(), found.net_similarity),
            (clusters, 0.5 * clusters as f64)
        );
    }
    assert!(
        Points::cosine(array![[f32::NAN]]).is_err()
            && Points::similarities(array![[1.0, 0.0]]).is_err()
    );
    assert!(
        cluster(&Points::cosine(array![[1.0]]).unwrap(), &Settings::at([f32::NAN]), &()).is_err()
    );
}

#[test]
fn too_few_rounds_give_the_clusters_so_far() {
    let found = one(
        &Points::cosine(blobs(3, 50, 5, 0.3)).unwrap(),
        &Settings { max_rounds: 2, ..Settings::at([0.5]) },
    );
    assert!(!found.converged && found.clusters().concat().len() == 50);
}

#[test]
fn a_dense_problem_is_refused_with_its_size() {
    let refusal =
        cluster(&Points::cosine(blobs(4, 200_000, 1, 0.1)).unwrap(), &Settings::default(), &());
    assert!(matches!(refusal, Err(Error::TooDense { pairs: 40_000_000_000, .. })));
}

#[test]
fn threads_do_not_change_the_result() {
    let points = Points::cosine(blobs(5, 2200, 100, 0.6)).unwrap();
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| cluster(&points, &Settings::at([0.7, 0.9]), &()).unwrap())
    };
    assert_eq!(on(1), on(5));
}
