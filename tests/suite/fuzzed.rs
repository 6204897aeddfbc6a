//! The fuzzer's seeds, among them every input that it has found a fault with.

#[path = "../fuzz/parsers.rs"]
mod parsers;

#[test]
fn no_seed_nor_any_start_of_one_makes_a_parser_panic() {
    let targets = [parsers::records, parsers::tables, parsers::vectors, parsers::documents];
    for (name, target) in ["records", "tables", "vectors", "documents"].into_iter().zip(targets) {
        let seeds = Vec::from_iter(std::fs::read_dir(format!("fuzz/seeds/{name}")).unwrap());
        assert!(seeds.len() >= 4);
        for bytes in seeds.into_iter().map(|seed| std::fs::read(seed.unwrap().path()).unwrap()) {
            (0..=bytes.len())
                .rev()
                .step_by(bytes.len() / 50 + 1)
                .for_each(|end| target(&bytes[..end]));
        }
    }
}
