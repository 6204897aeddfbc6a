//! A BERT of seeded random weights that trains in a second, and a task for it.

use std::fs;
use std::path::{Path, PathBuf};

use safetensors::Dtype;
use safetensors::tensor::TensorView;
use serde_json::{Map, json};
use tempfile::TempDir;
use ufet::core::Domains;
use ufet::model::{Backbone, Hub};
use ufet::{DomainSource, LabelSet, Recipe};

const WORDS: &str = "[PAD] [UNK] [CLS] [SEP] [MASK] . [ ] is a the he she it ran sang barked purred \
    person animal athlete singer dog cat category";
pub const LABELS: [&str; 6] = ["person", "animal", "athlete", "singer", "dog", "cat"];
pub const TASK: [(&str, [&str; 2]); 4] = [
    ("ran", ["person", "athlete"]),
    ("sang", ["person", "singer"]),
    ("barked", ["animal", "dog"]),
    ("purred", ["animal", "cat"]),
];
const WIDTH: usize = 64;

/// Writes a checkpoint. `old` spells it as early ones are: prefixed, gamma and beta, f16, untied.
pub fn write(folder: &Path, old: bool, classes: [&str; 3]) {
    let vocabulary = WORDS.split(' ').count();
    let mut shapes = vec![
        ("embeddings.word_embeddings.weight".to_owned(), vec![vocabulary, WIDTH]),
        ("embeddings.position_embeddings.weight".into(), vec![128, WIDTH]),
        ("embeddings.token_type_embeddings.weight".into(), vec![2, WIDTH]),
        ("cls.predictions.bias".into(), vec![vocabulary]),
    ];
    let mut layers = [
        "embeddings.LayerNorm",
        "cls.predictions.transform.dense",
        "cls.predictions.transform.LayerNorm",
        "pooler.dense",
        "classifier",
    ]
    .map(String::from)
    .to_vec();
    let parts = "attention.self.query attention.self.key attention.self.value attention.output.dense \
        attention.output.LayerNorm intermediate.dense output.dense output.LayerNorm";
    layers.extend(
        (0..2)
            .flat_map(|at| parts.split(' ').map(move |part| format!("encoder.layer.{at}.{part}"))),
    );
    for name in layers {
        let outputs = if name == "classifier" { 3 } else { WIDTH };
        let shape = if name.ends_with("LayerNorm") { vec![WIDTH] } else { vec![outputs, WIDTH] };
        shapes.extend([(format!("{name}.weight"), shape), (format!("{name}.bias"), vec![outputs])]);
    }
    let mut rng = fastrand::Rng::with_seed(0);
    let mut tensors = Vec::new();
    for (name, shape) in shapes {
        let centre = f32::from(name.ends_with("LayerNorm.weight"));
        let values = (0..shape.iter().product())
            .map(|_| half::f16::from_f32(centre + 0.3 * (rng.f32() - 0.5)));
        if old {
            let name = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
            let prefix = if name.starts_with("cl") { "" } else { "bert." };
            tensors.push((
                format!("{prefix}{name}"),
                shape,
                values.flat_map(|v| v.to_le_bytes()).collect(),
            ));
        } else {
            tensors.push((
                name,
                shape,
                values.flat_map(|v| v.to_f32().to_le_bytes()).collect::<Vec<u8>>(),
            ));
        }
    }
    if old {
        tensors.push((
            "cls.predictions.decoder.weight".into(),
            tensors[0].1.clone(),
            tensors[0].2.clone(),
        ));
    }
    let dtype = if old { Dtype::F16 } else { Dtype::F32 };
    let views = tensors
        .iter()
        .map(|(name, shape, bytes)| (name, TensorView::new(dtype, shape.clone(), bytes).unwrap()));

    let config = json!({
        "model_type": "bert", "vocab_size": vocabulary, "hidden_size": WIDTH, "intermediate_size": WIDTH,
        "num_hidden_layers": 2, "num_attention_heads": 2, "max_position_embeddings": 128,
        "id2label": { "0": classes[0], "1": classes[1], "2": classes[2] },
    });
    let special = |(id, word)| {
        json!({
            "id": id, "content": word, "special": true,
            "single_word": false, "lstrip": false, "rstrip": false, "normalized": false,
        })
    };
    let tokenizer = json!({
        "added_tokens": WORDS.split(' ').enumerate().take(5).map(special).collect::<Vec<_>>(),
        "normalizer": { "type": "Lowercase" },
        "pre_tokenizer": { "type": "BertPreTokenizer" },
        "post_processor": { "type": "BertProcessing", "sep": ["[SEP]", 3], "cls": ["[CLS]", 2] },
        "model": {
            "type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": WORDS.split(' ').zip(0..).map(|(word, id)| (word.into(), json!(id))).collect::<Map<_, _>>(),
        },
    });
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join("model.safetensors"), safetensors::serialize(views, None).unwrap())
        .unwrap();
    fs::write(folder.join("config.json"), config.to_string()).unwrap();
    fs::write(folder.join("tokenizer.json"), tokenizer.to_string()).unwrap();
}

/// A folder with the checkpoint `bert`, `labels.txt` and `data.jsonl`.
pub struct Tiny(pub TempDir);

impl Tiny {
    pub fn new() -> Self {
        let tiny = Self(TempDir::new().unwrap());
        write(&tiny.path("bert"), false, ["Neutral", "CONTRADICTION", "entailment"]);
        tiny.write("labels.txt", LABELS.join("\n"));
        let rows = TASK.iter().flat_map(|(verb, labels)| {
            ["he", "she", "it", "a"].map(|who| json!({ "text": format!("{who} {verb}."), "start": 0, "end": who.len(), "labels": labels }))
        });
        tiny.write("data.jsonl", rows.map(|row| format!("{row}\n")).collect::<String>().repeat(8));
        tiny
    }

    /// The same, with a trained model in `model`.
    pub fn with_model() -> Self {
        let tiny = Self::new();
        ufet::Model::load("fixtures/model-1").unwrap().save(tiny.path("model")).unwrap();
        tiny
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn hub(&self) -> Hub {
        Hub { endpoint: String::new(), cache: self.path("cache/hub"), token: None, offline: true }
    }

    pub fn load(&self, name: &str) -> ufet::model::Result<Backbone> {
        Backbone::load(self.path(name).to_str().unwrap(), &self.hub(), &())
    }

    pub fn recipe(&self) -> Recipe {
        let data = self.path("data.jsonl");
        let mut recipe = Recipe::new(&data, &data, LabelSet::new(LABELS).unwrap());
        recipe.backbone = self.path("bert").to_str().unwrap().into();
        recipe.nli.clone_from(&recipe.backbone);
        recipe.domains = DomainSource::Given(Domains::new(vec![vec!["dog".into(), "cat".into()]]));
        (recipe.epochs, recipe.training.learning_rate, recipe.hub) =
            (Some(6), Some(5e-3), self.hub());
        recipe
    }
}
