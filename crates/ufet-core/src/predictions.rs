use std::collections::VecDeque;
use std::fmt;
use std::path::Path;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::input::Lines;
use crate::{Error, Example, Result};

/// What ties a prediction to its mention. Files may give it as a string or a number.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "Value")]
pub struct Id(pub String);

impl TryFrom<Value> for Id {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        match value {
            Value::String(text) => Ok(Self(text)),
            Value::Number(number) => Ok(Self(number.to_string())),
            _ => Err("an id must be a string or a number"),
        }
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A label and a model's confidence in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(expecting = r#"an object such as {"label": "person", "score": 0.9}"#)]
pub struct ScoredLabel {
    /// The label's name.
    pub label: String,
    /// From 0 to 1.
    pub score: f32,
}

/// One line of a predictions or scores file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    /// The mention's id, if the file gives one.
    pub id: Option<Id>,
    /// The predicted labels.
    pub types: Vec<ScoredLabel>,
}

/// Streams a JSON Lines file of [`Prediction`]s.
pub struct Predictions(Lines);

impl Predictions {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Lines::open(path.as_ref()).map(Self)
    }
}

impl Iterator for Predictions {
    type Item = Result<Prediction>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.next_json().transpose()
    }
}

/// Puts `rows` in the order of `gold`: by id, or by position if they have no ids of their own.
pub fn align<T>(gold: &[Example], rows: Vec<(Option<Id>, T)>) -> Result<Vec<T>> {
    if gold.len() != rows.len() {
        let (rows, gold) = (rows.len(), gold.len());
        return Err(Error::Invalid(format!("there are {rows} rows for {gold} gold mentions")));
    }
    let positional = |(at, id): (usize, &Id)| id.0 == at.to_string();
    let rows_unnamed = rows.iter().all(|(id, _)| id.is_none());
    let rows_numbered = rows.iter().filter_map(|(id, _)| id.as_ref()).enumerate().all(positional);
    // Row numbers are real ids when the gold uses the same numbers in another order.
    let gold_numbered =
        gold.iter().all(|example| example.id.0.parse().is_ok_and(|at: usize| at < gold.len()));
    if rows_unnamed || (rows_numbered && !gold_numbered) {
        return Ok(rows.into_iter().map(|(_, row)| row).collect());
    }
    let mut by_id = FxHashMap::<_, VecDeque<T>>::default();
    for (id, row) in rows {
        by_id.entry(id).or_default().push_back(row);
    }
    let find = |example: &Example| {
        let row = by_id.get_mut(&Some(example.id.clone())).and_then(VecDeque::pop_front);
        row.ok_or_else(|| Error::Invalid(format!("no row has the gold id {:?}", example.id.0)))
    };
    gold.iter().map(find).collect()
}
