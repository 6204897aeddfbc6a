//! Clusters any vectors, here the places of some cities, at two granularities.

use ndarray::Array2;
use ufet_cluster::{Points, Settings, cluster};

const CITIES: [(&str, [f32; 2]); 8] = [
    ("Lisbon", [38.7, -9.1]),
    ("Madrid", [40.4, -3.7]),
    ("Oslo", [59.9, 10.8]),
    ("Stockholm", [59.3, 18.1]),
    ("Tokyo", [35.7, 139.7]),
    ("Osaka", [34.7, 135.5]),
    ("Manila", [14.6, 121.0]),
    ("Taipei", [25.0, 121.6]),
];

fn main() -> Result<(), ufet_cluster::Error> {
    let points = Points::euclidean(Array2::from(CITIES.map(|(_, place)| place).to_vec()))?;
    for level in cluster(&points, &Settings::at([-5000.0, -200.0]), &())? {
        println!("preference {}:", level.preference);
        for members in level.clusters() {
            println!("  {:?}", members.iter().map(|&at| CITIES[at].0).collect::<Vec<_>>());
        }
    }
    Ok(())
}
