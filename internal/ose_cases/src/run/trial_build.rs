//! Whether a library builds at all.

use anyhow::Result;

use crate::build::{Glue, Library, Profile};
use crate::parallel;
use crate::worker::{Pool, PoolSettings};

impl Library<'_> {
    /// Builds and loads it with its headers in each of `profiles`, and calls nothing.
    pub fn ensure_builds(&self, profiles: &[Profile]) -> Result<()> {
        let build = |profile: &Profile| {
            let glue = Glue::plain("the headers", "functions", &self.settings.headers, &[]);
            let built =
                self.build(profile, &Glue { has_images: profile.layout.is_some(), ..glue })?;
            Pool::start(&built, PoolSettings::isolated(self, 0)).map(drop)
        };
        parallel::map(profiles, self.settings.threads, build).into_iter().collect()
    }
}
