//! A checkpoint's tokenizer: `tokenizer.json`, or the `vocab.txt` of an older BERT.

use std::path::{Path, PathBuf};

use tokenizers::Tokenizer;
use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::BertNormalizer;
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;
use tokenizers::processors::bert::BertProcessing;

use crate::{Error, Result};

pub(crate) const FILE: &str = "tokenizer.json";

/// The tokenizer among the files that `fetch` gives, and the file that it came from.
pub(crate) fn load(fetch: impl Fn(&str) -> Result<PathBuf>) -> Result<(PathBuf, Tokenizer)> {
    let present = |name: &str| fetch(name).ok().filter(|path| path.is_file());
    let (path, tokenizer) = match present(FILE).ok_or_else(|| present("vocab.txt")) {
        Err(Some(path)) => {
            let tokenizer = word_pieces(&path, present("tokenizer_config.json"));
            (path, tokenizer)
        }
        found => {
            let path = found.or_else(|_| fetch(FILE))?;
            let tokenizer = Tokenizer::from_file(&path);
            (path, tokenizer)
        }
    };
    let mut tokenizer = tokenizer.map_err(|cause| Error::file(&path, cause))?;
    tokenizer.with_padding(None).with_truncation(None).map_err(Error::invalid)?;
    // Users' text stays text, even where it spells [MASK] or </s>.
    tokenizer.set_encode_special_tokens(true);
    Ok((path, tokenizer))
}

fn word_pieces(vocabulary: &Path, config: Option<PathBuf>) -> tokenizers::Result<Tokenizer> {
    let config = config.map(std::fs::read).transpose()?.unwrap_or("{}".into());
    let lowercase = serde_json::from_slice::<serde_json::Value>(&config)?["do_lower_case"] != false;
    let mut tokenizer =
        Tokenizer::new(WordPiece::from_file(&vocabulary.to_string_lossy()).build()?);
    let special = |token: &str| match tokenizer.token_to_id(token) {
        Some(id) => Ok((token.to_owned(), id)),
        None => Err(format!("it has no {token}")),
    };
    let processing = BertProcessing::new(special("[SEP]")?, special("[CLS]")?);
    tokenizer.with_normalizer(Some(BertNormalizer::new(true, true, None, lowercase)))?;
    tokenizer.with_pre_tokenizer(Some(BertPreTokenizer)).with_post_processor(Some(processing));
    Ok(tokenizer)
}
