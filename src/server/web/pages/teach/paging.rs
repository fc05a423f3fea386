//! Cuts a long list into pages.

use std::ops::Range;

use serde::Deserialize;

use crate::web::pages::cut_to_page;

const PAGE_ROWS: u32 = 100;

/// Which rows to show.
#[derive(Deserialize)]
pub struct Paging {
    #[serde(default)]
    pub find: String,
    #[serde(default)]
    page: u16,
}

impl Paging {
    /// Returns the rows to fetch. There is one more than a page holds, to tell whether another page
    /// follows.
    pub fn rows(&self) -> Range<u32> {
        let start = u32::from(self.page) * PAGE_ROWS;
        start..start + PAGE_ROWS + 1
    }

    /// Cuts `rows` down to a page, and gives the queries of the pages before and after it.
    pub fn neighbours<T>(&self, rows: &mut Vec<T>) -> [Option<String>; 2] {
        let has_more = cut_to_page(rows, PAGE_ROWS);
        let next = self.page.checked_add(1).filter(|_| has_more);
        [self.page.checked_sub(1), next].map(|page| Some(format!("page={}", page?)))
    }
}
