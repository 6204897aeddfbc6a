//! Downloads, from mock hubs on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use ufet::model::{Backbone, Hub};

use crate::failure;
use crate::tiny::Tiny;

/// Answers each request by its path. Returns the address, and the requests so far.
pub fn serve(answer: impl Fn(&str) -> Vec<u8> + Send + 'static) -> (String, Arc<Mutex<String>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, log) =
        (format!("http://{}", listener.local_addr().unwrap()), Arc::<Mutex<String>>::default());
    let shared = log.clone();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
            shared.lock().unwrap().push_str(&request);
            stream.write_all(&answer(request.split(' ').nth(1).unwrap())).unwrap();
        }
    });
    (address, log)
}

pub fn reply(status: &str, length: usize, body: &[u8]) -> Vec<u8> {
    [
        format!("HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n")
            .as_bytes(),
        body,
    ]
    .concat()
}

/// A mirror of the tiny checkpoint that has only `main`, and sends at most `most` bytes of a file.
fn mirror(tiny: &Tiny, most: usize) -> (String, Arc<Mutex<String>>) {
    let folder = tiny.path("bert");
    serve(move |path| match path.strip_prefix("/owner/bert/resolve/main/") {
        Some(name) => {
            let file = std::fs::read(folder.join(name)).unwrap();
            reply("200 OK", file.len(), &file[..file.len().min(most)])
        }
        None => reply("404 Not Found", 0, b""),
    })
}

fn hub(tiny: &Tiny, endpoint: String) -> Hub {
    Hub { endpoint, token: Some("secret".into()), offline: false, ..tiny.hub() }
}

#[test]
fn a_cut_download_is_never_loaded_and_a_whole_one_is_kept() {
    let tiny = Tiny::new();
    let load = |hub: &Hub| Backbone::load("owner/bert", hub, &());
    assert!(failure(load(&hub(&tiny, mirror(&tiny, 10_000).0))).contains("download failed"));
    assert!(failure(load(&tiny.hub())).contains("HF_HUB_OFFLINE"));
    let whole = hub(&tiny, mirror(&tiny, usize::MAX).0);
    std::thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| load(&whole).map(drop))).map(|t| t.join().unwrap().unwrap())
    });
    assert_eq!(
        load(&tiny.hub()).unwrap().pin(&whole).unwrap().sha256,
        tiny.load("bert").unwrap().pin(&whole).unwrap().sha256
    );
}

#[test]
fn a_pinned_revision_falls_back_to_main() {
    let tiny = Tiny::new();
    let mut pin = tiny.load("bert").unwrap().pin(&tiny.hub()).unwrap();
    (pin.source, pin.revision) = ("owner/bert".into(), Some("abc123".into()));
    Backbone::load_pinned(&pin, &hub(&tiny, mirror(&tiny, usize::MAX).0), &()).unwrap();
    assert!(Backbone::load_pinned(&pin, &tiny.hub(), &()).is_ok());
}

#[test]
fn the_token_goes_to_the_hub_alone_and_names_stay_names() {
    let tiny = Tiny::new();
    let (elsewhere, seen_elsewhere) = mirror(&tiny, usize::MAX);
    let (endpoint, seen) =
        serve(move |path| reply(&format!("302 Found\r\nlocation: {elsewhere}{path}"), 0, b""));
    let hub = hub(&tiny, endpoint);
    Backbone::load("owner/bert", &hub, &()).unwrap();
    assert!(
        seen.lock().unwrap().contains("Bearer secret")
            && !seen_elsewhere.lock().unwrap().contains("secret")
    );

    assert!(failure(Backbone::load("owner/other", &hub, &())).contains("check the name"));
    for name in ["../nowhere", "a/b/c", "a?b", "a/b#c", ""] {
        assert!(
            failure(Backbone::load(name, &hub, &())).contains("neither a folder nor"),
            "{name}"
        );
    }
}
