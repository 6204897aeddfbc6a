//! Flags that several commands share.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use ufet::cluster::{self, Level, Preference};
use ufet::model::{Runtime, TrainSettings, Weights};
use ufet::{Device, Precision};

use crate::commands::Context;

#[derive(Args, Debug)]
#[command(next_help_heading = "Hardware")]
pub struct Hardware {
    /// auto, cpu, cuda or cuda:N
    #[arg(long, default_value_t, value_name = "D")]
    pub device: Device,
    /// auto, f32, bf16 or int8
    #[arg(long, default_value_t, value_name = "P")]
    pub precision: Precision,
}

impl Hardware {
    pub fn runtime(&self, context: &Context) -> Runtime {
        Runtime { device: self.device, precision: self.precision, threads: context.threads }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Metric {
    Cosine,
    /// Negative squared distance
    Euclidean,
}

#[derive(Args)]
#[command(next_help_heading = "Clustering")]
pub struct Clustering {
    /// A level for each of these similarities, or "median"
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true, value_name = "P,...")]
    #[arg(default_value = "0.5,0.6,0.7,0.8,0.9")]
    preference: Vec<Preference>,
    /// Each preference is run with each of these, from 0.5 to below 1
    #[arg(long, value_delimiter = ',', default_value = "0.5", value_name = "D,...")]
    damping: Vec<f32>,
    /// How vectors are compared
    #[arg(long, value_enum, default_value = "cosine")]
    metric: Metric,
    /// The most rounds of message passing
    #[arg(long, default_value_t = cluster::Settings::default().max_rounds, value_name = "N")]
    max_rounds: usize,
    /// Refuse a problem that could need more memory
    #[arg(long, default_value_t = cluster::Settings::default().max_memory / 1_000_000, value_name = "MB")]
    max_memory: u64,
}

impl Clustering {
    pub fn settings(&self, seed: u64) -> (cluster::Metric, cluster::Settings) {
        let levels =
            |&preference| self.damping.iter().map(move |&damping| Level { preference, damping });
        let settings = cluster::Settings {
            levels: self.preference.iter().flat_map(levels).collect(),
            max_rounds: self.max_rounds,
            max_memory: self.max_memory.saturating_mul(1_000_000),
            seed,
            ..Default::default()
        };
        match self.metric {
            Metric::Cosine => (cluster::Metric::Cosine, settings),
            Metric::Euclidean => (cluster::Metric::Euclidean, settings),
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "NLI model")]
pub struct Nli {
    /// The NLI model: a hub name or a folder
    #[arg(long, default_value = ufet::DEFAULT_NLI, value_name = "ID")]
    pub nli: String,
    /// What `ufet train-nli` made of that model
    #[arg(long, value_name = "FILE")]
    pub nli_weights: Option<PathBuf>,
    /// The name of its contradiction class
    #[arg(long, default_value = "contradiction", value_name = "NAME")]
    pub contradiction: String,
}

impl Nli {
    pub fn weights(&self) -> Result<Weights> {
        Ok(self.nli_weights.as_deref().map(Weights::load).transpose()?.unwrap_or_default())
    }
}

#[derive(Args)]
#[command(next_help_heading = "Optimiser")]
pub struct Optimiser {
    /// Train a low-rank adapter, and not the layers themselves
    #[arg(long, value_name = "RANK")]
    adapter: Option<usize>,
    /// The peak rate [default: 5e-5, or 5e-4 for an adapter]
    #[arg(long, value_name = "RATE")]
    learning_rate: Option<f32>,
    /// The share of each block's output that is dropped
    #[arg(long, default_value_t = TrainSettings::default().dropout, value_name = "SHARE")]
    dropout: f32,
    /// Examples in a step
    #[arg(long, default_value_t = 16, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub batch_size: u16,
    /// Fixes every random choice
    #[arg(long, default_value_t = 0, value_name = "N")]
    pub seed: u64,
}

impl Optimiser {
    pub fn settings(&self) -> TrainSettings {
        let Self { adapter, learning_rate, dropout, seed, .. } = *self;
        TrainSettings { adapter_rank: adapter, learning_rate, dropout, seed, ..Default::default() }
    }
}
