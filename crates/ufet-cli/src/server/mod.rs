//! Typing and annotating over HTTP.

mod metrics;
mod queue;
mod routes;

use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::signal::unix::{SignalKind, signal};
use ufet::doc::{Annotation, Document};
use ufet::{Annotator, Mention, Typer, Typing};

use self::metrics::Metrics;
use self::queue::Queue;
use crate::terminal::say;

/// The mentions, and the documents, at which a batch is full.
const MENTIONS: usize = 256;
const DOCUMENTS: usize = 32;
/// At shutdown, the seconds with no work after which clients that send or read nothing are left.
const GRACE: usize = 5;

pub struct Limits {
    pub queue: usize,
    pub body: usize,
}

struct Service {
    typing: Queue<Mention, Typing>,
    annotating: Queue<Document, Annotation>,
    metrics: Metrics,
}

/// Takes the port, so that a clash shows before the models load.
pub fn bind(address: SocketAddr) -> Result<TcpListener> {
    let listener =
        TcpListener::bind(address).with_context(|| format!("cannot listen on {address}"))?;
    listener.set_nonblocking(true)?;
    Ok(listener)
}

/// Serves until SIGINT or SIGTERM, and then until every request that was taken is answered.
#[tokio::main(flavor = "current_thread")]
pub async fn run(
    listener: TcpListener,
    typer: Typer,
    annotator: Annotator,
    limits: Limits,
) -> Result<()> {
    let metrics = Metrics::new();
    let service = Arc::new(Service {
        typing: Queue::start((limits.queue, MENTIONS), metrics.typing.clone(), move |mentions| {
            typer.predict_batch(&mentions)
        }),
        annotating: Queue::start(
            (limits.queue, DOCUMENTS),
            metrics.annotating.clone(),
            move |documents| annotator.annotate_batch(documents, &()),
        ),
        metrics,
    });
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    say("listening", format_args!("http://{}", listener.local_addr()?));
    let (stop, stopped) = tokio::sync::oneshot::channel::<()>();
    let router = routes::router(service.clone(), limits.body)?;
    let server = axum::serve(tokio::net::TcpListener::from_std(listener)?, router)
        .with_graceful_shutdown(async { drop(stopped.await) });
    let wind_down = async {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
        say("stopping", "the requests that were taken are being finished");
        drop(stop);
        let mut idle = 0;
        while idle < GRACE {
            tokio::time::sleep(Duration::from_secs(1)).await;
            idle = if service.metrics.is_idle() { idle + 1 } else { 0 };
        }
    };
    tokio::select! { outcome = server => Ok(outcome?), () = wind_down => Ok(()) }
}
