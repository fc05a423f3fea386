//! Turns an LMS's roles into the judge's.

use crate::store::Role;

const MEMBERSHIP: &str = "http://purl.imsglobal.org/vocab/lis/v2/membership";

/// Returns the role that `roles` give in the course, or `None` for an observer or an outsider.
/// Roles in the institution or the system count for nothing.
pub fn course_role(roles: &[String]) -> Option<Role> {
    // Moodle's roster has the short names of course roles.
    let has = |name: &str| {
        let long = format!("{MEMBERSHIP}#{name}");
        roles.iter().any(|role| role == name || *role == long)
    };
    let assistant = format!("{MEMBERSHIP}/Instructor#TeachingAssistant");
    let is_assistant = roles.iter().any(|role| role.starts_with(&assistant));
    match (has("Instructor"), is_assistant, has("Learner")) {
        (true, false, _) => Some(Role::Instructor),
        // Open edX calls a learner who moderates a forum an assistant too.
        (false, _, true) => Some(Role::Student),
        // Canvas calls every assistant an instructor too.
        (_, true, _) => Some(Role::Assistant),
        (false, false, false) => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_roles_in_the_course_count() {
        let assistant = "membership/Instructor#TeachingAssistant";
        let cases: [(&[&str], _); 7] = [
            (
                &["membership#Instructor", "membership#Learner"],
                Some(Role::Instructor),
            ),
            (&["membership#Instructor", assistant], Some(Role::Assistant)),
            (&["membership#Learner", assistant], Some(Role::Student)),
            (
                &["membership#Learner", "institution/person#Instructor"],
                Some(Role::Student),
            ),
            (
                &[
                    "institution/person#Instructor",
                    "system/person#Administrator",
                ],
                None,
            ),
            (&["membership#Mentor"], None),
            (&[], None),
        ];
        for (endings, expected) in cases {
            let long = |ending| format!("http://purl.imsglobal.org/vocab/lis/v2/{ending}");
            let roles: Vec<String> = endings.iter().map(long).collect();
            assert_eq!(course_role(&roles), expected, "{endings:?}");
        }
        assert_eq!(course_role(&["Learner".into()]), Some(Role::Student));
    }
}
