//! The instructor's forms that show a preview before they act.

use super::client::{Client, Reply};

impl Client {
    /// Opens the page that a form leads to.
    #[track_caller]
    pub fn follow(&self, reply: Reply) -> Reply {
        self.get(reply.is(303).header("location")).is(200)
    }

    /// Uploads a file through the site's form, and returns the preview's address and page.
    #[track_caller]
    pub fn preview(&self, name: &str, contents: impl AsRef<[u8]>) -> (String, Reply) {
        self.preview_of(self.upload("/teach/previews", name, contents))
    }

    #[track_caller]
    pub fn preview_of(&self, reply: Reply) -> (String, Reply) {
        let reply = reply.is(303);
        (reply.header("location").to_owned(), self.follow(reply))
    }

    /// Confirms a preview, and returns the page that tells what came of it.
    #[track_caller]
    pub fn confirm(&self, (address, page): &(String, Reply), more: &[(&str, &str)]) -> Reply {
        let seal = page.field("seal");
        self.follow(self.post(address, &[more, &[("seal", &seal)]].concat()))
    }

    /// Sends a form that leads to a preview, and confirms that.
    #[track_caller]
    pub fn carry_out(&self, path: &str, fields: &[(&str, &str)]) -> Reply {
        self.confirm(&self.preview_of(self.post(path, fields)), &[])
    }

    #[track_caller]
    pub fn publish(&self, name: &str, contents: impl AsRef<[u8]>) -> Reply {
        self.confirm(&self.preview(name, contents), &[])
    }

    /// Uploads a file that is refused, and returns the page that says why.
    #[track_caller]
    pub fn refusal(&self, name: &str, contents: impl AsRef<[u8]>) -> Reply {
        let reply = self.upload("/teach/previews", name, contents);
        if reply.status == 303 {
            self.follow(reply).shows("is refused")
        } else {
            reply.is(400)
        }
    }

    /// Applies a roster, and returns the file of links.
    #[track_caller]
    pub fn enrol(&self, roster: impl AsRef<[u8]>) -> Reply {
        let (address, _) = self.preview_of(self.upload("/teach/rosters", "class.csv", roster));
        self.post(&address, &[]).is(303);
        self.get(&format!("{address}/links.csv")).is(200)
    }
}
