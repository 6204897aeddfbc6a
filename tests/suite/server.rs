//! `ufet serve`, on loopback.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::cli::binary;

struct Server(Child, String);

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().unwrap();
    }
}

impl Server {
    fn start(flags: &str) -> Self {
        let mut child = binary()
            .args(["serve", "--port=0", "-q"])
            .args(flags.split(' '))
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let line = BufReader::new(child.stderr.take().unwrap()).lines().next().unwrap().unwrap();
        assert!(line.starts_with("listening: http://127.0.0.1:"), "{line}");
        Self(child, line.rsplit(' ').next().unwrap().into())
    }

    fn post(&self, path: &str, body: impl ToString) -> (u16, Value) {
        let request =
            ureq::post(format!("{}{path}", self.1)).config().http_status_as_error(false).build();
        let mut response = request.content_type("application/json").send(body.to_string()).unwrap();
        (
            response.status().as_u16(),
            serde_json::from_slice(&response.body_mut().read_to_vec().unwrap()).unwrap(),
        )
    }

    fn get(&self, path: &str) -> String {
        ureq::get(format!("{}{path}", self.1)).call().unwrap().body_mut().read_to_string().unwrap()
    }

    fn wait_for(&self, metric: &str) {
        assert!(crate::eventually(|| self.get("/metrics").contains(metric)), "{metric}");
    }
}

#[test]
fn each_client_gets_its_own_answer_and_bad_requests_a_cause() {
    let server = Server::start("--max-body=2000");
    std::thread::scope(|scope| {
        for client in 0..32 {
            let (server, name) = (&server, format!("Client {client}"));
            scope.spawn(move || {
                let (status, answer) =
                    server.post("/type", json!({ "text": format!("[{name}] flew to [Lisbon].") }));
                assert_eq!((status, &answer["mentions"][0]["mention"]), (200, &json!(name)));
                assert!(answer["mentions"][1]["types"].to_string().contains("city"));
            });
        }
    });
    let metrics = server.get("/metrics");
    assert!(
        metrics.contains("ufet_type_items_total 64")
            && !metrics.contains("ufet_type_batches_total 32"),
        "{metrics}"
    );
    assert_eq!(server.get("/health"), r#"{"status":"ok"}"#);

    let (_, listed) = server.post(
        "/type",
        json!({ "mentions": [{ "id": "a", "text": "😀 Zoë ran.", "start": 2, "end": 5 }] }),
    );
    assert_eq!(
        (&listed["mentions"][0]["id"], &listed["mentions"][0]["mention"]),
        (&json!("a"), &json!("Zoë"))
    );
    let (_, annotated) = server.post("/annotate", json!({ "text": "Ann Lee sang. She left." }));
    assert_eq!(annotated["entities"][0]["mentions"][1]["start"], 14);
    for (body, status, cause) in [
        ("{".into(), 400, "JSON"),
        (json!({ "text": "ab", "start": 1, "end": 9 }).to_string(), 422, "2 characters"),
        (json!({ "text": "a".repeat(3000) }).to_string(), 413, "limit"),
    ] {
        let (found, answer) = server.post("/type", body);
        assert!(
            found == status && answer["error"].as_str().unwrap().contains(cause),
            "{found} {answer}"
        );
    }
}

#[test]
fn a_full_queue_refuses_and_a_stop_finishes_what_was_taken() {
    let mut server = Server::start("--queue=1");
    let long = json!({ "text": "Ann Lee sang to the crowd in Rome. ".repeat(500) });
    std::thread::scope(|scope| {
        let first = scope.spawn(|| server.post("/annotate", &long));
        server.wait_for("ufet_annotate_batches_total 1");
        let second = scope.spawn(|| server.post("/annotate", json!({ "text": "Bo ran." })));
        server.wait_for("ufet_annotate_pending 2");
        assert_eq!(server.post("/annotate", json!({ "text": "Cy ran." })).0, 429);
        assert!(
            Command::new("sh")
                .arg("-c")
                .arg(format!("kill {}", server.0.id()))
                .status()
                .unwrap()
                .success()
        );
        assert_eq!([first, second].map(|client| client.join().unwrap().0), [200, 200]);
    });
    assert!(server.0.wait().unwrap().success());
}
