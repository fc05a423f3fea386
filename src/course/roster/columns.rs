//! What each column of a roster holds, as told by its heading.

use rjudge_problem::catalogue;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Column {
    /// This holds ids, unless there is another column for those.
    Student,
    Id,
    Login,
    Email,
    SisId,
    CanvasId,
    /// This holds "Participant 12" in Moodle's worksheet.
    Identifier,
    /// GitHub Classroom's "roster identifier" is a name, an email address or a number.
    AnyName,
    Name,
    FirstName,
    LastName,
    Section,
    Group,
    /// This is a column of a translated worksheet, which may or may not hold groups.
    PossibleGroup,
    Repository,
    Submitted,
    /// Moodle's worksheet tells when each grade last changed.
    Graded,
    /// Brightspace ends each row with `#`, and starts each id with one.
    EndOfLine,
}

impl Column {
    fn headed(heading: &str) -> Option<Self> {
        Some(match catalogue::simplified(heading).as_str() {
            "student" | "students" => Self::Student,
            "id" | "userid" | "uid" => Self::Id,
            "login" | "loginid" | "sisloginid" | "username" | "user" | "netid" | "github"
            | "githubusername" | "用户名" => Self::Login,
            "email" | "emailaddress" | "mail" | "studentemail" | "邮箱" => Self::Email,
            "sid" | "sisid" | "sisuserid" | "studentid" | "studentnumber" | "studentno"
            | "idnumber" | "orgdefinedid" | "学号" => Self::SisId,
            "canvasid" | "canvasuserid" => Self::CanvasId,
            "identifier" => Self::Identifier,
            "rosteridentifier" => Self::AnyName,
            "name" | "fullname" | "studentname" | "姓名" => Self::Name,
            "firstname" | "first" | "givenname" | "forename" => Self::FirstName,
            "lastname" | "last" | "surname" | "familyname" => Self::LastName,
            "section" | "sections" => Self::Section,
            "group" | "groups" | "groupname" | "team" | "teamname" | "小组" => Self::Group,
            "repository" | "studentrepositoryname" => Self::Repository,
            "submitted"
            | "submittedat"
            | "submissiontime"
            | "submissiontimestamp"
            | "lastmodifiedsubmission" => Self::Submitted,
            "lastmodifiedgrade" => Self::Graded,
            "endoflineindicator" => Self::EndOfLine,
            _ => return None,
        })
    }

    pub fn holds_an_id(self) -> bool {
        matches!(
            self,
            Self::Student
                | Self::Id
                | Self::Login
                | Self::Email
                | Self::SisId
                | Self::CanvasId
                | Self::Identifier
        )
    }

    pub fn names_a_student(self) -> bool {
        self.holds_an_id() || matches!(self, Self::Name | Self::FirstName | Self::LastName)
    }
}

/// The meaning of each column. It is `None` for a column that is not used.
#[derive(Clone, PartialEq)]
pub struct Columns(pub Vec<Option<Column>>);

impl Columns {
    pub fn headed(headings: &[String]) -> Self {
        let plain = Self(
            headings
                .iter()
                .map(|heading| Column::headed(heading))
                .collect(),
        );
        // Other lists have names, an id and a section too, but their id is not Canvas's own.
        let has_canvas_names = plain.has(Column::Student)
            || headings.iter().any(|heading| {
                heading == "LastName" || catalogue::simplified(heading) == "sisloginid"
            });
        let is_canvas = has_canvas_names && plain.has(Column::Id) && plain.has(Column::Section);
        let has_ids = [Column::Id, Column::SisId, Column::Login]
            .into_iter()
            .any(|column| plain.has(column));
        let meaning = |column| match column {
            Column::Id if is_canvas => Column::CanvasId,
            Column::Student if has_ids && !plain.has(Column::Name) => Column::Name,
            column => column,
        };
        Self(plain.0.iter().map(|column| column.map(meaning)).collect())
    }

    pub fn has(&self, column: Column) -> bool {
        self.0.contains(&Some(column))
    }

    pub fn known(&self) -> impl Iterator<Item = (usize, Column)> {
        self.0
            .iter()
            .enumerate()
            .filter_map(|(at, column)| Some((at, (*column)?)))
    }
}
