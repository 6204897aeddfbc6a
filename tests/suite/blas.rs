//! libtorch and OpenBLAS export the same symbols, and each must still get right answers.

use std::process::Command;

use tch::{Device, Kind, Tensor};

fn torch() {
    let ones = Tensor::ones([200, 300], (Kind::Float, Device::Cpu));
    assert_eq!(ones.matmul(&ones.tr()).mean(Kind::Double).double_value(&[]), 300.0);
}

fn lapack() {
    let line = ndarray::Array2::from_shape_fn((101, 64), |(row, _)| row as f32);
    let projected = ufet::embed::pca(line.view(), 1).unwrap();
    assert!((projected[[100, 0]] - 400.0).abs() < 1e-2);
}

#[test]
fn lapack_and_libtorch_work_in_either_order() {
    const ORDER: &str = "UFET_TEST_ORDER";
    match std::env::var(ORDER).as_deref() {
        Ok("torch") => [torch, lapack, torch].iter().for_each(|step| step()),
        Ok(_) => [lapack, torch, lapack].iter().for_each(|step| step()),
        // The first use binds the symbols, so each order needs a fresh process.
        Err(_) => {
            for order in ["torch", "lapack"] {
                let mut again = Command::new(std::env::current_exe().unwrap());
                let output = again.arg("blas::").env(ORDER, order).output().unwrap();
                assert!(
                    String::from_utf8_lossy(&output.stdout).contains(" 1 passed"),
                    "{order} first"
                );
            }
        }
    }
}
