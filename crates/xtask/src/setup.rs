//! Installs what the build, the tests and the benchmarks need, once.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::shell::{Run, cache, root};

/// The version that tch was generated for; any other fails with C++ errors.
const TORCH: &str = "2.11.0";

/// Installs a system package as root, and otherwise says which is missing.
fn system(package: &str, present: impl Fn() -> bool) -> Result<()> {
    if !present() && Command::new("id").arg("-u").read()?.trim() == "0" {
        eprintln!("installing {package}");
        let apt = |arguments: &[&str]| Command::new("apt-get").arg("-qq").args(arguments).read();
        // A failure here ends in the advice below.
        let _ = apt(&["update"]).and_then(|_| apt(&["install", "-y", package]));
    }
    ensure!(present(), "{package} is missing; on Debian or Ubuntu: sudo apt-get install {package}");
    Ok(())
}

fn succeeds(program: &str, arguments: &[&str]) -> bool {
    Command::new(program).args(arguments).output().is_ok_and(|output| output.status.success())
}

pub fn openblas() -> Result<()> {
    system("pkg-config", || succeeds("pkg-config", &["--version"]))?;
    system("libopenblas-dev", || succeeds("pkg-config", &["openblas"]))
}

/// WordNet's folder.
pub fn wordnet() -> Result<PathBuf> {
    let folder = PathBuf::from(env::var_os("WNSEARCHDIR").unwrap_or("/usr/share/wordnet".into()));
    system("wordnet-base", || folder.join("data.noun").is_file())?;
    Ok(folder)
}

/// A Python environment in the cache with `requirements` installed. Returns its `site-packages`.
fn environment(name: &str, requirements: &str, beside: Option<&Path>) -> Result<PathBuf> {
    let folder = cache().join(name);
    fs::create_dir_all(&folder)?;
    let lock = fs::File::create(folder.join("lock"))?;
    lock.lock()?;
    let (python, stamp) = (folder.join("bin/python"), folder.join("installed.txt"));
    let ready = fs::read_to_string(&stamp).is_ok_and(|installed| installed == requirements);
    if !ready {
        eprintln!("installing {name} in {}, once", folder.display());
        system("python3-venv", || succeeds("python3", &["-c", "import ensurepip"]))?;
        Command::new("python3").args(["-m", "venv"]).arg(&folder).run()?;
    }
    let script = "import sysconfig; print(sysconfig.get_path('purelib'))";
    let packages = PathBuf::from(Command::new(&python).args(["-c", script]).read()?.trim());
    if !ready {
        if let Some(other) = beside {
            fs::write(packages.join("torch.pth"), other.as_os_str().as_encoded_bytes())?;
        }
        let mut pip = Command::new(&python);
        pip.args(["-m", "pip", "install"])
            .args(requirements.lines())
            .stdout(std::io::stderr())
            .read()?;
        fs::write(stamp, requirements)?;
    }
    Ok(packages)
}

fn torch_packages() -> Result<PathBuf> {
    environment(&format!("torch-{TORCH}"), &format!("torch=={TORCH}"), None)
}

/// Makes sure that `LIBTORCH` is the right libtorch. The default, `.libtorch`, becomes a link to
/// PyTorch's wheel, which holds CUDA and also runs without it.
pub fn libtorch() -> Result<PathBuf> {
    system("g++", || succeeds("c++", &["--version"]))?;
    let folder = env::var_os("LIBTORCH").map_or_else(|| root().join(".libtorch"), PathBuf::from);
    let header = folder.join("include/torch/headeronly/version.h");
    if !header.is_file() && folder.ends_with(".libtorch") {
        let wheel = torch_packages()?.join("torch");
        // A link whose target is gone would block the new one.
        let _ = fs::remove_file(&folder);
        std::os::unix::fs::symlink(wheel, &folder)?;
    }
    let advice =
        || format!("LIBTORCH is {}, which is not libtorch {TORCH}; unset it", folder.display());
    ensure!(
        fs::read_to_string(header).with_context(advice)?.contains(&format!("\"{TORCH}\"")),
        advice()
    );
    Ok(folder)
}

/// The Python that has Playwright and PySpark, with Chromium and Java beside it.
pub fn scenario_python() -> Result<PathBuf> {
    system("chromium", || succeeds("chromium", &["--version"]))?;
    system("default-jre-headless", || succeeds("java", &["-version"]))?;
    let requirements = fs::read_to_string(root().join("tests/scenarios/requirements.txt"))?;
    environment("scenarios", &requirements, None)?;
    Ok(cache().join("scenarios/bin/python"))
}

/// The Python that has the peers and the linters.
pub fn python() -> Result<PathBuf> {
    let requirements = fs::read_to_string(root().join("benches/peers/requirements.txt"))?;
    environment("peers", &requirements, Some(&torch_packages()?))?;
    Ok(cache().join("peers/bin/python"))
}
