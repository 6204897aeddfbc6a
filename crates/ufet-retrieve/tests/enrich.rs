//! Enrichment, from a real SPARQL engine on loopback and from files.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use oxigraph::io::RdfFormat;
use oxigraph::sparql::results::{QueryResultsFormat, QueryResultsSerializer};
use oxigraph::sparql::{QueryResults, SparqlEvaluator};
use oxigraph::store::Store;
use tiny_http::{Header, Response, Server};
use ufet_retrieve::enrich::{self, Endpoint, Mapping, RdfFile, Report, Schema, Source};
use ufet_retrieve::{Ontology, Result};

const BASE: &str = r#"
@prefix : <http://kb.example/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Human rdfs:label "human"@en . :Painter rdfs:label "Painter"@en ; rdfs:subClassOf :Human .
:Lake rdfs:label "lake"@en, "See"@de . :Song rdfs:label "Lake"@en .
:Odd rdfs:label "a \"b\" } #"@en . :odd a :Odd ; rdfs:label "oddity" .
:ann a :Human ; rdfs:label "Ann"@en . :bo a :Painter ; rdfs:label "Bo (artist)"@en .
:bled a :Lake ; rdfs:label "Bleder See"@de, "Lake Bled"@en .
"#;
const EXPECTED: [&str; 5] = ["Ann Bo", "Bo", "Lake Bled", "oddity", ""];

type Reply = Response<std::io::Cursor<Vec<u8>>>;
/// Each request's time and User-Agent.
type Log = Arc<Mutex<Vec<(Instant, String)>>>;

/// Serves `turtle`. `reply` turns a request's number and its right answer into what is sent.
fn serve(turtle: &str, reply: impl Fn(usize, Vec<u8>) -> Reply + Send + 'static) -> (String, Log) {
    let (store, server, log) =
        (Store::new().unwrap(), Server::http("127.0.0.1:0").unwrap(), Log::default());
    store.load_from_slice(RdfFormat::Turtle, turtle).unwrap();
    let (address, shared) = (format!("http://{}/sparql", server.server_addr()), log.clone());
    std::thread::spawn(move || {
        for (number, request) in server.incoming_requests().enumerate() {
            let agent =
                request.headers().iter().find(|header| header.field.equiv("user-agent")).unwrap();
            shared.lock().unwrap().push((Instant::now(), agent.value.to_string()));
            let query =
                percent_encoding::percent_decode_str(request.url().split_once("query=").unwrap().1)
                    .decode_utf8()
                    .unwrap();
            let results = SparqlEvaluator::new()
                .parse_query(&query)
                .unwrap()
                .on_store(&store)
                .execute()
                .unwrap();
            let QueryResults::Solutions(rows) = results else { panic!("{query}") };
            let serializer = QueryResultsSerializer::from_format(QueryResultsFormat::Json);
            let mut writer = serializer
                .serialize_solutions_to_writer(Vec::new(), rows.variables().to_vec())
                .unwrap();
            rows.for_each(|row| writer.serialize(&row.unwrap()).unwrap());
            request.respond(reply(number, writer.finish().unwrap())).unwrap();
        }
    });
    (address, log)
}

fn with(body: Vec<u8>, header: &str) -> Reply {
    Response::from_data(body).with_header(header.parse::<Header>().unwrap())
}

/// Each type's examples, sorted.
fn gather(
    types: &[&str],
    source: &dyn Source,
    mapping: &mut Mapping,
) -> Result<(Vec<String>, Report)> {
    let mut ontology = Ontology::new(types.iter().copied())?;
    let report = enrich::from_source(&mut ontology, source, mapping, 2000, &())?;
    let sorted = |id| {
        Vec::from_iter(std::collections::BTreeSet::from_iter(ontology.examples(id).to_vec()))
            .join(" ")
    };
    Ok((ontology.labels().ids().map(sorted).collect(), report))
}

fn examples(source: &dyn Source) -> Result<(Vec<String>, Report)> {
    gather(
        &["PER", "PER.Painter", "LOC.Lake", "a \"b\" } #", "VEH"],
        source,
        &mut Mapping::default(),
    )
}

fn file(name: &str, text: &str) -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, text).unwrap();
    (folder, path)
}

#[test]
fn every_schema_and_a_file_give_the_same_examples() {
    let wikidata = BASE
        .replace(" a :P", " <http://www.wikidata.org/prop/direct/P106> :P")
        .replace(" a :", " <http://www.wikidata.org/prop/direct/P31> :");
    let wikidata =
        wikidata.replace("rdfs:subClassOf", "<http://www.wikidata.org/prop/direct/P279>");
    for schema in Schema::ALL {
        let turtle = if schema == Schema::Wikidata { &wikidata } else { BASE };
        let (address, _) = serve(turtle, |_, body| Response::from_data(body));
        let (found, report) = examples(&Endpoint::new(&address, schema, "").unwrap()).unwrap();
        assert_eq!(
            (found, report.unmatched),
            (EXPECTED.map(String::from).into(), vec!["VEH".into()]),
            "{schema:?}"
        );
        assert_eq!(
            examples(&RdfFile::new(&file("kb.ttl", turtle).1).unwrap()).unwrap().0,
            EXPECTED
        );
    }
}

#[test]
fn a_corrected_mapping_is_followed_and_kept() {
    let (folder, path) = file("kb.ttl", &format!("{BASE} :car a :Vehicle ; rdfs:label \"car\" ."));
    let mut mapping = Mapping::load("tests/fixtures/mapping-1.tsv").unwrap();
    mapping.add("kb.ttl", "PER", "http://kb.example/Odd");
    let (found, _) =
        gather(&["PER", "VEH", "Lake"], &RdfFile::new(&path).unwrap(), &mut mapping).unwrap();
    assert_eq!(found, ["Ann Bo oddity", "", "Lake Bled"]);
    let saved = folder.path().join("mapping.csv");
    mapping.save(&saved).unwrap();
    assert_eq!(
        Mapping::load(&saved).unwrap().classes("kb.ttl", "Lake").unwrap(),
        ["http://kb.example/Lake"]
    );
    let injected = Mapping::load(&file("m", "kb\tPER\thttp://x/> } DROP ALL").1);
    assert!(injected.unwrap_err().to_string().contains("line 1: expected a class's whole IRI"));
}

#[test]
fn a_busy_endpoint_is_left_alone_and_a_broken_run_goes_on() {
    let (address, log) = serve(BASE, |number, body| match number {
        0 => with(Vec::new(), "Retry-After: 1").with_status_code(429),
        4 => Response::from_data(Vec::new()).with_status_code(403),
        _ => Response::from_data(body),
    });
    let cache = tempfile::tempdir().unwrap();
    let secret = address.replace("//", "//me:secret@") + "?key=secret";
    let endpoint =
        Endpoint::new(&secret, Schema::Rdfs, "me@kb.example").unwrap().with_cache(cache.path());
    let fault = examples(&endpoint).unwrap_err().to_string();
    assert!(fault.contains("HTTP 403") && !fault.contains("secret"), "{fault}");
    for _ in 0..2 {
        assert_eq!(examples(&endpoint).unwrap().0, EXPECTED);
        assert_eq!(
            log.lock().unwrap().len(),
            2 + 5 + 4,
            "two refusals, five types and four classes"
        );
    }
    let log = log.lock().unwrap();
    assert!(
        (log[1].0 - log[0].0).as_secs() >= 1
            && log[0].1.starts_with("ufet/")
            && log[0].1.contains("me@kb.example")
    );
}

#[test]
fn a_partial_answer_is_noticed_and_asked_for_again() {
    let cuts: [fn(Vec<u8>) -> Reply; 4] = [
        |body| with(body, "X-SPARQL-MaxRows: 2"),
        |body| with(body, "X-SQL-State: S1TAT"),
        |body| Response::from_data(&body[..body.len() - 9]),
        |body| Response::from_data(body).with_status_code(500),
    ];
    for cut in cuts {
        let (address, _) =
            serve(
                BASE,
                move |number, body| if number == 5 { cut(body) } else { Response::from_data(body) },
            );
        let cache = tempfile::tempdir().unwrap();
        let endpoint =
            Endpoint::new(&address, Schema::Dbpedia, "").unwrap().with_cache(cache.path());
        let incomplete = examples(&endpoint).unwrap().1.incomplete;
        assert!(incomplete.len() == 1 && incomplete[0].starts_with("PER ("), "{incomplete:?}");
        let (found, report) = examples(&endpoint).unwrap();
        assert!(found == EXPECTED && report.incomplete.is_empty());
    }
}

#[test]
fn the_nearest_words_of_a_vector_file_become_examples() {
    let (_folder, path) =
        file("vectors", "vehicle 1 0\ntruck 9 1\nfire_engine 8 2\nsword 0 1\ndagger 1 9\n42 1 0\n");
    let mut ontology = Ontology::new(["VEH", "WEA", "PER"]).unwrap();
    let ids = Vec::from_iter(ontology.labels().ids());
    ontology.add_example(ids[1], "sword").unwrap();
    assert_eq!(enrich::from_vectors(&mut ontology, &path, 3).unwrap().unmatched, ["PER"]);
    assert_eq!(ontology.examples(ids[0]), ["vehicle", "truck", "fire engine"]);
    assert_eq!(ontology.examples(ids[1])[..2], ["sword", "dagger"]);
}

#[test]
#[ignore = "needs UFET_DATA"]
fn public_knowledge_bases_give_their_members() {
    let read = |name| {
        std::fs::read_to_string(
            PathBuf::from(std::env::var_os("UFET_DATA").unwrap())
                .join("knowledge-bases")
                .join(name),
        )
        .unwrap()
    };
    let described = |(entity, class): (&str, &str)| {
        let label =
            |name: &str| oxrdf::Literal::from(name.rsplit('/').next().unwrap().replace('_', " "));
        let (iri, named) = (
            percent_encoding::utf8_percent_encode(entity, percent_encoding::NON_ALPHANUMERIC),
            "<http://www.w3.org/2000/01/rdf-schema#label>",
        );
        format!(
            "<http://kb.example/{iri}> a <{class}> ; {named} {}@en . <{class}> {named} {}@en .\n",
            label(entity),
            label(class)
        )
    };
    let yago: String = read("YAGO4ET20-test.txt")
        .lines()
        .filter_map(|line| line.split_once('\t'))
        .map(described)
        .collect();
    let dbpedia = |line: &str| {
        let (entity, class) = line.strip_suffix("'}")?.split_once(",{'")?;
        Some(described((entity, &format!("http://dbpedia.org/ontology/{class}"))))
    };
    let dbpedia: String =
        read("dbpedia50_entity_classes.csv").lines().filter_map(dbpedia).collect();
    for (schema, turtle, name, member) in [
        (Schema::Yago, yago, "GPE.City", "Nový Jičín"),
        (Schema::Dbpedia, dbpedia, "ORG.MilitaryUnit", "Air National Guard"),
    ] {
        let (address, _) = serve(&turtle, |_, body| Response::from_data(body));
        let (found, _) =
            gather(&[name], &Endpoint::new(&address, schema, "").unwrap(), &mut Mapping::default())
                .unwrap();
        assert!(found[0].contains(member), "{name}");
    }
}
