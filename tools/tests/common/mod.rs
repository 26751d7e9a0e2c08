//! A shell that has the command on its path.

use std::env;
use std::path::Path;
use std::process::{Command, Output, Stdio};

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Runs `script` in `folder`, with `$REPO` for the repository.
pub fn shell(script: &str, folder: &Path) -> Output {
    let tool = Path::new(env!("CARGO_BIN_EXE_ose-verify")).parent().unwrap();
    let path = env::var_os("PATH").unwrap();
    let path = env::join_paths([tool.into()].into_iter().chain(env::split_paths(&path))).unwrap();
    Command::new("sh")
        .args(["-c", script])
        .current_dir(folder)
        .env("PATH", path)
        .env("REPO", repository())
        .env("LC_ALL", "C")
        .env_remove("CLICOLOR_FORCE")
        .env_remove("NO_COLOR")
        .env_remove("GITHUB_WORKSPACE")
        .stdin(Stdio::null())
        .output()
        .unwrap()
}
