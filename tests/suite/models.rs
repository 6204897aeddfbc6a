//! The encoder and its heads, on tiny checkpoints.

use ufet::cn::Nli;
use ufet::core::Domains;
use ufet::model::{Backbone, NliModel, PromptModel, Runtime, Weights};
use ufet::{Device, LabelSet, Mention, Precision};

use crate::tiny::{self, LABELS, Tiny};
use crate::{failure, gap};

pub fn model(backbone: &Backbone, device: Device, precision: Precision) -> PromptModel {
    let (labels, runtime) =
        (LabelSet::new(LABELS).unwrap(), Runtime { device, precision, threads: None });
    PromptModel::new(backbone, &Weights::default(), &labels, &Domains::default(), &runtime).unwrap()
}

/// int8 where the processor has it.
fn fastest() -> Precision {
    let int8 = Runtime { precision: Precision::Int8, ..Runtime::default() };
    int8.resolve().map_or(Precision::F32, |runtime| runtime.precision)
}

/// Mentions of many lengths, some past the limit.
pub fn mentions() -> Vec<Mention> {
    let marked = |at: usize| {
        format!("{}[she] sang {}.", "the dog ran. ".repeat(at % 7), "it is a cat ".repeat(at))
    };
    (0..40).map(|at| Mention::from_marked(&marked(at)).unwrap()).collect()
}

#[test]
fn a_mention_scores_the_same_alone_as_in_a_batch() {
    let (tiny, mentions) = (Tiny::new(), mentions());
    for (precision, tolerance) in
        [(Precision::F32, 1e-4), (fastest(), 1e-4), (Precision::Bf16, 0.05)]
    {
        let model = model(&tiny.load("bert").unwrap(), Device::Cpu, precision);
        let alone: Vec<_> =
            mentions.iter().flat_map(|mention| model.logits(&[mention]).unwrap()).collect();
        assert!(gap(&alone, &model.logits(&mentions).unwrap()) < tolerance, "{precision}");
        assert!(model.logits(&mentions[..0]).unwrap().is_empty());
    }
}

#[test]
fn the_fast_kernels_follow_libtorch() {
    let tiny = Tiny::new();
    let logits = |precision| {
        model(&tiny.load("bert").unwrap(), Device::Cpu, precision).logits(&mentions()).unwrap()
    };
    let exact = logits(Precision::F32);
    assert!(
        gap(&exact[..1], &exact[39..]) > 0.2,
        "the mentions must differ by more than the tolerance"
    );
    assert!(gap(&exact, &logits(Precision::Auto)) < 0.06);
    assert!(gap(&exact, &logits(Precision::Bf16)) < 0.06);
}

#[test]
fn old_spellings_of_a_checkpoint_give_the_same_logits() {
    let tiny = Tiny::new();
    tiny::write(&tiny.path("old"), true, ["a", "b", "c"]);
    let logits = |name| {
        model(&tiny.load(name).unwrap(), Device::Cpu, Precision::F32).logits(&mentions()).unwrap()
    };
    assert!(gap(&logits("bert"), &logits("old")) < 1e-5);
}

#[test]
fn the_prompt_keeps_the_marked_mention_and_one_mask() {
    const MASK: u32 = 4;
    let tiny = Tiny::new();
    let model = model(&tiny.load("bert").unwrap(), Device::Cpu, Precision::F32);
    let ids = |marked: &str| model.token_ids(&Mention::from_marked(marked).unwrap()).unwrap();
    assert_ne!(ids("[he] ran. he ran."), ids("he ran. [he] ran."));
    assert_eq!(ids("[he] ran ."), ids("[he]\r\n  ran."));

    let noise = r"é \[MASK\] \[SEP\] ran ".repeat(1500);
    let long = ids(&format!("{noise}[she] {noise}"));
    let count = |id| long.iter().filter(|&&other| other == id).count();
    assert_eq!((long.len(), count(MASK), count(3), count(12)), (128, 1, 1, 2));
    assert!(ids(&format!("[{noise}]")).len() <= 128);
}

#[test]
fn nli_classes_are_found_by_name() {
    let tiny = Tiny::new();
    let (runtime, pair) = (Runtime::default(), [("dog", "cat")]);
    let named = NliModel::new(&tiny.load("bert").unwrap(), &runtime).unwrap();
    tiny::write(&tiny.path("bare"), false, ["LABEL_0", "LABEL_1", "LABEL_2"]);
    let bare = tiny.load("bare").unwrap();
    assert!(failure(NliModel::new(&bare, &runtime)).contains("--contradiction"));
    let told = NliModel::with_class(&bare, &Weights::default(), "label_1", &runtime).unwrap();
    assert_eq!(named.contradiction(&pair, &()).unwrap(), told.contradiction(&pair, &()).unwrap());
}

#[test]
fn a_broken_checkpoint_is_refused_by_name() {
    let tiny = Tiny::new();
    let config = tiny.read("bert/config.json");
    tiny.write(
        "bert/config.json",
        config.replace(r#""intermediate_size":64"#, r#""intermediate_size":32"#),
    );
    let found = failure(NliModel::new(&tiny.load("bert").unwrap(), &Runtime::default()));
    assert!(found.contains("intermediate.dense.weight has shape [64, 64]"), "{found}");

    let weights = tiny.path("bert/model.safetensors");
    tiny.write("bert/model.safetensors", &std::fs::read(&weights).unwrap()[..50_000]);
    assert!(failure(tiny.load("bert")).contains("not a whole safetensors"));
    std::fs::rename(weights, tiny.path("bert/pytorch_model.bin")).unwrap();
    assert!(failure(tiny.load("bert")).contains("save_pretrained"));
    tiny.write("bert/config.json", config.replace("bert", "gpt2"));
    assert!(failure(tiny.load("bert")).contains("gpt2"));
}

#[test]
fn a_missing_gpu_is_an_error() {
    assert!(
        failure(Runtime { device: Device::Cuda(200), ..Runtime::default() }.resolve())
            .contains("cuda:200")
    );
}
