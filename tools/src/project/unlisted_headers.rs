//! Headers that stand beside a library's public ones, and that its manifest does not name.

use std::path::Path;

use anyhow::Result;
use ose_c::Language;
use ose_cases::UnlistedHeader;
use ose_layout::Layout;

use super::Project;
use super::folders::{can_be_included, files_in, folders_under, relative};
use super::sources::is_own;

/// A header in a folder of such a name is not for the library's users.
const PRIVATE: [&str; 4] = ["src", "private", "internal", "detail"];

impl Project {
    /// Those in the folder of the layout's headers, or below it. A plain library has no such folder.
    pub(super) fn unlisted_headers(&self, layout: Option<&Layout>) -> Result<Vec<UnlistedHeader>> {
        if layout.is_none() {
            return Ok(Vec::new());
        }
        let root = self.resolve(self.manifest.headers.dir.clone().unwrap_or_default());
        let listed = self.case_headers(self.library_section()?, layout)?;
        let is_public = |within: &Path| {
            is_own(within) && !within.iter().any(|name| PRIVATE.iter().any(|it| name == *it))
        };
        let mut headers = Vec::new();
        for folder in folders_under(&root) {
            if !folder.strip_prefix(&root).is_ok_and(is_public) {
                continue;
            }
            for path in
                ["h"].iter().chain(&Language::CPP_HEADERS).flat_map(|it| files_in(&folder, it))
            {
                let name = relative(&path, &root)
                    .ok()
                    .filter(|name| can_be_included(name) && !listed.contains(name));
                headers.extend(name.map(|name| UnlistedHeader { name, path }));
            }
        }
        Ok(headers)
    }
}
