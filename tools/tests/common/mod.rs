//! A shell that has the command on its path.

use std::env;
use std::path::Path;
use std::process::{Command, Output, Stdio};

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Runs `script` in `folder`, with `$REPO` for the repository.
#[allow(dead_code, reason = "the transcripts choose their own shell")]
pub fn shell(script: &str, folder: &Path) -> Output {
    shell_with("sh", Path::new(env!("CARGO_BIN_EXE_ose-verify")), script, folder)
}

/// The same in another shell, or with another build of the command.
pub fn shell_with(shell: &str, tool: &Path, script: &str, folder: &Path) -> Output {
    let tool = tool.parent().unwrap();
    let path = env::var_os("PATH").unwrap();
    let path = env::join_paths([tool.into()].into_iter().chain(env::split_paths(&path))).unwrap();
    Command::new(shell)
        .args(["-c", script])
        .current_dir(folder)
        .env("PATH", path)
        .env("REPO", repository())
        .env("LC_ALL", "C")
        .envs((!cfg!(target_os = "linux")).then_some(("ASAN_OPTIONS", "detect_leaks=0")))
        .env_remove("CLICOLOR_FORCE")
        .env_remove("NO_COLOR")
        .env_remove("GITHUB_WORKSPACE")
        .stdin(Stdio::null())
        .output()
        .unwrap()
}
