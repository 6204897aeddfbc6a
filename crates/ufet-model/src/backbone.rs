use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tokenizers::{EncodeInput, Encoding, Tokenizer};
use ufet_core::Progress;

use crate::checkpoint::Checkpoint;
use crate::config::Config;
use crate::{Error, Hub, Result, tokenizer};

const CONFIG: &str = "config.json";
const WEIGHTS: &str = "model.safetensors";

const CONVERT: &str = "has no model.safetensors; convert a pytorch_model.bin in Python with \
    transformers' from_pretrained(...) and then save_pretrained(folder), and pass that folder";

/// Names the exact weights that a model was trained on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pin {
    /// A hub name, or a folder.
    pub source: String,
    /// The hub's commit, if it is known.
    pub revision: Option<String>,
    /// The SHA-256 of `model.safetensors`.
    pub sha256: String,
}

/// A pretrained checkpoint with its tokenizer. Clones share them.
#[derive(Clone)]
pub struct Backbone {
    source: String,
    config_file: PathBuf,
    tokenizer_file: PathBuf,
    pub(crate) config: Config,
    pub(crate) checkpoint: Arc<Checkpoint>,
    pub(crate) tokenizer: Arc<Tokenizer>,
}

impl Backbone {
    /// Loads a folder, or else a model of that name from the hub.
    pub fn load(source: &str, hub: &Hub, progress: &dyn Progress) -> Result<Self> {
        Self::load_revision(source, None, hub, progress)
    }

    /// Loads the backbone that `pin` names, and refuses any other weights.
    pub fn load_pinned(pin: &Pin, hub: &Hub, progress: &dyn Progress) -> Result<Self> {
        let backbone = Self::load_revision(&pin.source, pin.revision.as_deref(), hub, progress)?;
        let (path, expected) = (backbone.checkpoint.path(), &pin.sha256);
        match hub.sha256(path)? {
            found if found == *expected => Ok(backbone),
            found => Err(Error::file(
                path,
                format!(
                    "this is not the backbone that the model was trained on: \
                     its SHA-256 is {found}, expected {expected}"
                ),
            )),
        }
    }

    fn load_revision(
        source: &str,
        revision: Option<&str>,
        hub: &Hub,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let folder = Some(Path::new(source)).filter(|path| path.is_dir());
        let fetch = |name: &str| match folder {
            Some(folder) => Ok(folder.join(name)),
            None => hub.file(source, revision, name, progress),
        };
        let config_file = fetch(CONFIG)?;
        let config = Config::load(&config_file)?;
        let weights_file = match fetch(WEIGHTS) {
            Ok(path) if path.is_file() => path,
            Err(Error::Hub { cause, .. }) if cause.contains("HTTP 404") => {
                return Err(Error::Invalid(format!("{source} {CONVERT}")));
            }
            Ok(_) => return Err(Error::Invalid(format!("{source} {CONVERT}"))),
            Err(error) => return Err(error),
        };
        let (tokenizer_file, tokenizer) = tokenizer::load(fetch)?;
        Ok(Self {
            source: source.into(),
            config,
            checkpoint: Arc::new(Checkpoint::open(&weights_file)?),
            tokenizer: Arc::new(tokenizer),
            config_file,
            tokenizer_file,
        })
    }

    /// What [`Self::load_pinned`] needs to find these very weights again.
    pub fn pin(&self, hub: &Hub) -> Result<Pin> {
        let weights = self.checkpoint.path();
        let snapshot = weights.parent().and_then(Path::file_name).filter(|_| !self.is_folder());
        Ok(Pin {
            source: self.source.clone(),
            revision: snapshot.map(|name| name.to_string_lossy().into()),
            sha256: hub.sha256(weights)?,
        })
    }

    /// Whether it came from a folder, and not from the hub.
    pub fn is_folder(&self) -> bool {
        Path::new(&self.source).is_dir()
    }

    /// Copies its files into a new folder, which [`Self::load`] can then read with no network.
    pub fn copy_to(&self, folder: &Path) -> Result<()> {
        std::fs::create_dir(folder).map_err(ufet_core::Error::io(folder))?;
        for (file, name) in [(&*self.config_file, CONFIG), (self.checkpoint.path(), WEIGHTS)] {
            std::fs::copy(file, folder.join(name)).map_err(ufet_core::Error::io(folder))?;
        }
        self.tokenizer.save(folder.join(tokenizer::FILE), false).map_err(|e| Error::file(folder, e))
    }

    /// The word pieces of `text`, with nothing around them.
    pub(crate) fn pieces(&self, text: &str) -> Result<Vec<u32>> {
        Ok(self.tokenizer.encode_fast(text, false).map_err(Error::invalid)?.get_ids().into())
    }

    /// One text or a pair, between the model's special tokens.
    pub(crate) fn encode<'a>(&self, input: impl Into<EncodeInput<'a>>) -> Result<Encoding> {
        self.tokenizer.encode_fast(input, true).map_err(Error::invalid)
    }

    /// The id of the first of `spellings` that the vocabulary has.
    pub(crate) fn special(&self, spellings: [&str; 2]) -> Result<u32> {
        let found = spellings.iter().find_map(|token| self.tokenizer.token_to_id(token));
        found.ok_or_else(|| {
            Error::file(&self.tokenizer_file, format!("it has none of {spellings:?}"))
        })
    }
}
