//! A bounded queue of requests, which one thread works off in batches.

use std::time::Duration;

use axum::http::StatusCode;
use tokio::sync::{mpsc, oneshot};

use super::metrics::Load;
use super::routes::Refusal;

/// How long a batch waits for the clients of the last one, whose next requests are on their way.
const LINGER: Duration = Duration::from_millis(3);

struct Request<I, O> {
    items: Vec<I>,
    reply: oneshot::Sender<Result<Vec<O>, String>>,
}

pub struct Queue<I, O> {
    sender: mpsc::Sender<Request<I, O>>,
    load: Load,
}

impl<I: Send + 'static, O: Send + 'static> Queue<I, O> {
    /// Starts the thread. A batch takes waiting requests until it has `batch` items.
    pub fn start(
        (capacity, batch): (usize, usize),
        load: Load,
        work: impl Fn(Vec<I>) -> ufet::Result<Vec<O>> + Send + 'static,
    ) -> Self {
        let (sender, mut receiver) = mpsc::channel::<Request<I, O>>(capacity.min(1 << 20));
        let counted = load.clone();
        std::thread::spawn(move || {
            let mut busy = false;
            while let Some(first) = receiver.blocking_recv() {
                if busy {
                    std::thread::sleep(LINGER);
                }
                let (mut items, mut replies, mut next) = (Vec::new(), Vec::new(), Some(first));
                while let Some(request) = next {
                    if !request.reply.is_closed() {
                        replies.push((request.items.len(), request.reply));
                        items.extend(request.items);
                    }
                    next = (items.len() < batch).then(|| receiver.try_recv().ok()).flatten();
                }
                counted.batches.inc();
                counted.items.inc_by(items.len() as u64);
                busy = replies.len() > 1;
                let mut results =
                    work(items).map(Vec::into_iter).map_err(|fault| fault.to_string());
                for (count, reply) in replies {
                    // A client that has left needs no answer.
                    let _ = reply.send(
                        results
                            .as_mut()
                            .map(|all| all.take(count).collect())
                            .map_err(|e| e.clone()),
                    );
                }
            }
        });
        Self { sender, load }
    }

    pub fn is_alive(&self) -> bool {
        !self.sender.is_closed()
    }

    pub async fn ask(&self, items: Vec<I>) -> Result<Vec<O>, Refusal> {
        let failed = |cause: String| Refusal(StatusCode::INTERNAL_SERVER_ERROR, cause);
        let (reply, answer) = oneshot::channel();
        if let Err(mpsc::error::TrySendError::Full(_)) =
            self.sender.try_send(Request { items, reply })
        {
            return Err(Refusal(
                StatusCode::TOO_MANY_REQUESTS,
                "the queue is full; try again".into(),
            ));
        }
        let _pending = self.load.enter();
        answer.await.map_err(|_| failed("the model has stopped".into()))?.map_err(failed)
    }
}
