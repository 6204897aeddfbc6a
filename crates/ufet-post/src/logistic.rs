//! Logistic regression on sparse features, with a unit Gaussian prior on the weights.

/// Features by index and value, and whether the example is positive.
pub(crate) type Sample = (Vec<(u32, f32)>, bool);

pub(crate) fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}

pub(crate) fn logit(weights: &[f32], features: &[(u32, f32)]) -> f32 {
    features.iter().map(|&(index, value)| weights[index as usize] * value).sum()
}

/// Fits `width` weights by AdaGrad, in a fixed order, with a rate that falls to nothing.
pub(crate) fn fit(samples: &[&Sample], width: usize) -> Vec<f32> {
    const PASSES: usize = 12;
    let mut uses = vec![0.0_f32; width];
    samples.iter().flat_map(|sample| &sample.0).for_each(|f| uses[f.0 as usize] += 1.0);
    let (mut weights, mut squares) = (vec![0.0; width], vec![0.1_f32; width]);
    for pass in 0..PASSES {
        let rate = 0.5 * (1.0 - pass as f32 / PASSES as f32);
        for step in 0..samples.len() {
            // A large prime stride parts the samples of one mention.
            let (features, truth) = samples[(step + pass) * 15_485_863 % samples.len()];
            let error = sigmoid(logit(&weights, features)) - f32::from(*truth);
            for &(index, value) in features {
                let index = index as usize;
                // Each use of a feature carries its share of the prior.
                let gradient = error * value + weights[index] / uses[index];
                squares[index] += gradient * gradient;
                weights[index] -= rate * gradient / squares[index].sqrt();
            }
        }
    }
    weights
}
