//! CUDA beside the CPU, on seeded random weights.

use ufet::core::{Domains, Examples};
use ufet::model::{Runtime, Target, TrainSettings, Trainer, Weights};
use ufet::{Device, LabelSet, Precision};

use crate::gap;
use crate::models::{mentions, model};
use crate::tiny::{LABELS, Tiny};

const TOLERANCES: [(Precision, f32); 2] = [(Precision::F32, 1e-3), (Precision::Bf16, 0.06)];

#[test]
#[ignore = "needs a GPU"]
fn scores_on_a_gpu_equal_the_cpus() {
    let tiny = Tiny::new();
    let logits = |device, precision| {
        model(&tiny.load("bert").unwrap(), device, precision).logits(&mentions()).unwrap()
    };
    for (precision, tolerance) in TOLERANCES {
        assert!(
            gap(&logits(Device::Cuda(0), precision), &logits(Device::Cpu, Precision::F32))
                < tolerance
        );
    }
}

#[test]
#[ignore = "needs a GPU"]
fn training_steps_on_a_gpu_equal_the_cpus() {
    let (tiny, labels) = (Tiny::new(), LabelSet::new(LABELS).unwrap());
    let target = |example: ufet::core::Example| {
        let labels = example.labels.iter().map(|name| (labels.id(name).unwrap(), 1.0)).collect();
        Target { mention: example.mention, labels, doubtful: Vec::new() }
    };
    let batch: Vec<_> =
        Examples::load(tiny.path("data.jsonl")).unwrap().into_iter().take(16).map(target).collect();
    let losses = |device, precision| {
        let settings =
            TrainSettings { learning_rate: Some(1e-3), dropout: 0.0, ..TrainSettings::default() };
        let (backbone, runtime) =
            (tiny.load("bert").unwrap(), Runtime { device, precision, threads: None });
        let outputs = (&labels, &Domains::default());
        let mut trainer =
            Trainer::new(&backbone, &Weights::default(), outputs, &settings, &runtime, 3).unwrap();
        [(0..3).map(|_| trainer.step(&batch).unwrap()).collect()]
    };
    for (precision, tolerance) in TOLERANCES {
        assert!(
            gap(&losses(Device::Cuda(0), precision), &losses(Device::Cpu, Precision::F32))
                < tolerance
        );
    }
}
