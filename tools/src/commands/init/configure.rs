//! The command that has a build system write its compile commands anew.

use std::fs;
use std::path::Path;

use crate::paths::folder_of;

/// These settings of CMake change every command, so an older revision must get the same.
const CMAKE_SETTINGS: [&str; 3] = ["CMAKE_BUILD_TYPE", "CMAKE_UNITY_BUILD", "BUILD_SHARED_LIBS"];

/// For the project in `root`, whose compile commands are at `database`. `None` unless CMake or
/// Meson has written them.
pub(super) fn command_for(root: &Path, database: &str) -> Option<String> {
    let real = root.join(database).canonicalize().ok()?;
    let folder = folder_of(&real);
    let within = folder.strip_prefix(root.canonicalize().ok()?).ok()?.to_str()?;
    let cache = fs::read_to_string(folder.join("CMakeCache.txt")).ok();
    let (build, copying) = match within {
        "" if cache.is_some() => (".".into(), ""),
        "" => ("build".into(), " && cp build/compile_commands.json ."),
        _ => (shlex::try_quote(within).ok()?, ""),
    };
    let has = |name| root.join(name).is_file();
    if has("meson.build") && (folder.join("meson-info").is_dir() || !has("CMakeLists.txt")) {
        return Some(format!("meson setup {build}{copying}"));
    }
    let settings: String = cache.iter().flat_map(|it| it.lines()).filter_map(setting_in).collect();
    has("CMakeLists.txt").then(|| {
        format!("cmake -S . -B {build} -DCMAKE_EXPORT_COMPILE_COMMANDS=ON{settings}{copying}")
    })
}

/// `line` is `NAME:TYPE=VALUE`.
fn setting_in(line: &str) -> Option<String> {
    let (name, rest) = line.split_once(':')?;
    let (_, value) = rest.split_once('=')?;
    let is_kept = CMAKE_SETTINGS.contains(&name) && !value.is_empty();
    is_kept.then_some(format!(" -D{name}={}", shlex::try_quote(value).ok()?))
}
