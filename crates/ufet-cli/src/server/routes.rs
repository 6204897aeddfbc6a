//! The requests and their answers.

use std::sync::Arc;
use std::time::Instant;

use askama::Template;
use axum::extract::rejection::JsonRejection;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::json;
use ufet::Mention;
use ufet::core::Id;
use ufet::doc::{Annotation, Document};

use super::Service;
use crate::files::Line;

/// The most text that the mentions of one request may hold, each with a copy of its sentence.
const MAX_COPIES: usize = 8 << 20;

/// An answer of `{"error": ...}`.
pub struct Refusal(pub StatusCode, pub String);

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let retry =
            (self.0 == StatusCode::TOO_MANY_REQUESTS).then_some([(header::RETRY_AFTER, "1")]);
        (self.0, retry, Json(json!({ "error": self.1 }))).into_response()
    }
}

impl From<JsonRejection> for Refusal {
    fn from(rejection: JsonRejection) -> Self {
        Self(rejection.status(), rejection.body_text())
    }
}

fn invalid(cause: impl ToString) -> Refusal {
    Refusal(StatusCode::UNPROCESSABLE_ENTITY, cause.to_string())
}

#[derive(Deserialize)]
struct Text {
    id: Option<Id>,
    text: Option<String>,
    start: Option<usize>,
    end: Option<usize>,
    #[serde(default)]
    mentions: Vec<Text>,
    /// Other keys are passed over, such as a data set's gold labels. This one would mislead.
    ontology: Option<IgnoredAny>,
}

impl Text {
    fn mentions(self) -> Result<Vec<(Option<Id>, Mention)>, Refusal> {
        match (self.text, self.start, self.end, self.mentions.is_empty()) {
            (Some(text), Some(start), Some(end), true) => {
                Ok(vec![(self.id, Mention::from_chars(text, start..end).map_err(invalid)?)])
            }
            (Some(text), None, None, true)
                if text.matches('[').count() * text.len() > MAX_COPIES =>
            {
                Err(invalid("too many mentions in so long a text; give a sentence at a time"))
            }
            (Some(text), None, None, true) => Ok(Vec::from_iter(
                Mention::all_marked(&text)
                    .map_err(invalid)?
                    .into_iter()
                    .map(|m| (self.id.clone(), m)),
            )),
            (None, None, None, false) if self.mentions.iter().all(|one| one.start.is_some()) => {
                Ok(self
                    .mentions
                    .into_iter()
                    .map(Self::mentions)
                    .collect::<Result<Vec<_>, _>>()?
                    .concat())
            }
            _ => Err(invalid(
                "expected a text with [marked] mentions; or text, start and end; or a list of those three as mentions",
            )),
        }
    }
}

type Shared = State<Arc<Service>>;

async fn typing(
    State(service): Shared,
    request: Result<Json<Text>, JsonRejection>,
) -> Result<Response, Refusal> {
    #[derive(Serialize)]
    struct Answer<T> {
        mentions: Vec<T>,
    }
    let named = |((id, mention), at): ((Option<Id>, Mention), usize)| {
        ((id.unwrap_or(Id(at.to_string())), mention.name().to_owned()), mention)
    };
    let (names, mentions): (Vec<_>, Vec<_>) =
        request?.0.mentions()?.into_iter().zip(0..).map(named).unzip();
    let typings = service.typing.ask(mentions).await?;
    let lines = names.iter().zip(typings).map(|((id, name), answer)| Line {
        id,
        answer,
        mention: Some(name),
    });
    Ok(Json(Answer { mentions: lines.collect() }).into_response())
}

async fn annotating(
    State(service): Shared,
    request: Result<Json<Text>, JsonRejection>,
) -> Result<Json<Annotation>, Refusal> {
    let Text { id, text, ontology: None, .. } = request?.0 else {
        return Err(invalid("the ontology is set when the server starts"));
    };
    let text = text
        .filter(|text| text.len() <= Document::MAX_BYTES)
        .ok_or_else(|| invalid("expected a text, of at most 64 MiB"))?;
    let document = Document { id: id.map_or("0".into(), |id| id.0), text };
    Ok(Json(service.annotating.ask(vec![document]).await?.swap_remove(0)))
}

async fn health(State(service): Shared) -> Response {
    match service.typing.is_alive() && service.annotating.is_alive() {
        true => Json(json!({ "status": "ok" })).into_response(),
        false => {
            Refusal(StatusCode::SERVICE_UNAVAILABLE, "a model has stopped".into()).into_response()
        }
    }
}

async fn metrics(State(service): Shared) -> Result<impl IntoResponse, StatusCode> {
    let text = service.metrics.text().map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
    Ok((
        [(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")],
        text,
    ))
}

async fn count(State(service): Shared, request: Request, next: Next) -> Response {
    let start = Instant::now();
    let response = next.run(request).await;
    service.metrics.note(response.status().as_u16(), start.elapsed());
    response
}

pub fn router(service: Arc<Service>, body: usize) -> anyhow::Result<Router> {
    #[derive(Template)]
    #[template(path = "try.html")]
    struct Page;
    Ok(Router::new()
        .route("/type", post(typing))
        .route("/annotate", post(annotating))
        .route_layer(middleware::from_fn_with_state(service.clone(), count))
        .route("/", get(Html(Page.render()?)))
        .route("/health", get(health))
        .route("/metrics", get(metrics))
        .layer(DefaultBodyLimit::max(body))
        .with_state(service))
}
