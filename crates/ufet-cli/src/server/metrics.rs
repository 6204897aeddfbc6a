//! What `/metrics` counts.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

/// The work of one queue.
#[derive(Clone, Default)]
pub struct Load {
    pub batches: Counter,
    pub items: Counter,
    pending: Gauge,
}

/// Counts a request as pending for as long as it lives.
pub struct Pending(Gauge);

impl Drop for Pending {
    fn drop(&mut self) {
        self.0.dec();
    }
}

impl Load {
    pub fn enter(&self) -> Pending {
        self.pending.inc();
        Pending(self.pending.clone())
    }
}

pub struct Metrics {
    pub typing: Load,
    pub annotating: Load,
    responses: Family<[(&'static str, u16); 1], Counter>,
    seconds: Histogram,
    registry: Registry,
}

impl Metrics {
    pub fn new() -> Self {
        let (typing, annotating, responses) = <(Load, Load, Family<_, _>)>::default();
        let (seconds, mut registry) =
            (Histogram::new(exponential_buckets(0.01, 2.0, 12)), Registry::with_prefix("ufet"));
        registry.register(
            "responses",
            "Answers to /type and /annotate, by status",
            responses.clone(),
        );
        registry.register("response_seconds", "The time to such an answer", seconds.clone());
        for (name, load) in [("type", &typing), ("annotate", &annotating)] {
            let part = registry.sub_registry_with_prefix(name);
            part.register("batches", "Batches that the model has run", load.batches.clone());
            part.register("items", "Mentions or documents in them", load.items.clone());
            part.register(
                "pending",
                "Requests that wait or are being worked on",
                load.pending.clone(),
            );
        }
        Self { typing, annotating, responses, seconds, registry }
    }

    pub fn note(&self, status: u16, took: Duration) {
        self.responses.get_or_create(&[("status", status)]).inc();
        self.seconds.observe(took.as_secs_f64());
    }

    pub fn is_idle(&self) -> bool {
        self.typing.pending.get() + self.annotating.pending.get() == 0
    }

    pub fn text(&self) -> Result<String, std::fmt::Error> {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry).map(|()| text)
    }
}
