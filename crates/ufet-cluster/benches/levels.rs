//! Five levels over points that lie in loose groups, as label vectors do.

use criterion::Criterion;
use ndarray::Array2;
use ufet_cluster::{Points, Settings, cluster};

fn main() -> Result<(), ufet_cluster::Error> {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for count in [1000, 10_000] {
        let mut rng = fastrand::Rng::with_seed(0);
        let centres = Array2::from_shape_simple_fn((count / 10, 384), || rng.f32() - 0.5);
        let scatter =
            |(at, axis): (usize, usize)| centres[[at / 10, axis]] + 0.7 * (rng.f32() - 0.5);
        let points = Points::cosine(Array2::from_shape_fn((count, 384), scatter))?;
        criterion.bench_function(&format!("five levels of {count} x 384"), |b| {
            b.iter(|| cluster(&points, &Settings::default(), &()));
        });
    }
    criterion.final_summary();
    Ok(())
}
