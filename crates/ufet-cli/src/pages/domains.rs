//! A searchable view of the domains at each level, and of each label's neighbours.

use anyhow::Result;
use askama::Template;
use serde_json::json;
use ufet::cn::NeighbourGraph;
use ufet::core::Domains;

#[derive(Template)]
#[template(path = "domains.html")]
struct Page {
    data: String,
}

pub fn page(domains: &Domains, graph: &NeighbourGraph) -> Result<String> {
    let levels = domains
        .levels()
        .iter()
        .map(|level| (format!("preference {}", level.preference), &level.clusters[..]));
    let groups = [("all domains".into(), domains.members())].into_iter().chain(levels).map(|(name, clusters)| {
        json!({ "name": name, "clusters": Vec::from_iter(clusters.iter().filter(|members| members.len() > 1)) })
    });
    let data = json!({ "levels": Vec::from_iter(groups), "edges": Vec::from_iter(graph.edges()) });
    Ok(Page { data: data.to_string() }.render()?)
}
