//! Links libtorch.

fn main() {
    ufet_link::libtorch();
}
