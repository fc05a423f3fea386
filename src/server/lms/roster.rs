//! Reads who is in the LMS's course, and brings the accounts in line with that.

use std::collections::{HashMap, HashSet};

use ureq::http::HeaderMap;

use super::claims::{ListedMember, RosterPage};
use super::roles::course_role;
use super::services::{Scope, Services};
use crate::error::{Error, Result};
use crate::remote::address::Address;
use crate::remote::http_client::{self, Call, Failure};
use crate::sign_in::accounts::{self, Admission, Found, Person, RosterIndex};
use crate::store::{
    Column, Identity, Platform, Profile, Role, RosterChanges, Store, UserId, check_outside_id,
};

const MEMBERS: &str = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json";
const MAX_PAGES: usize = 1000;
const MAX_MEMBERS: usize = 20_000;

/// Finds the target of `rel="next"` among the `Link` headers.
fn next_link(headers: &HeaderMap) -> Option<&str> {
    let lines = headers
        .get_all("link")
        .iter()
        .flat_map(|line| line.to_str());
    // A target may hold commas and semicolons, but never an angle bracket.
    let mut links = lines.flat_map(|line| line.split('<').filter_map(|link| link.split_once('>')));
    let is_next = |parameter: &str| {
        parameter.split_once('=').is_some_and(|(name, value)| {
            let mut kinds = value.split([' ', '"']);
            name.trim().eq_ignore_ascii_case("rel")
                && kinds.any(|it| it.eq_ignore_ascii_case("next"))
        })
    };
    let (target, _) = links.find(|(_, parameters)| parameters.split([';', ',']).any(is_next))?;
    Some(target)
}

/// Reads every page, so that a failure on the way changes nothing.
async fn fetch(services: &Services, platform: &Platform) -> Result<Vec<ListedMember>> {
    let mut address = platform.members_url.clone().ok_or_else(|| {
        Error::Invalid(
            "the LMS has not offered its roster; allow names and roles in the tool's settings, \
             and open the judge from the course"
                .into(),
        )
    })?;
    let mut members = Vec::new();
    let mut seen = HashSet::new();
    while seen.insert(address.to_string()) && seen.len() <= MAX_PAGES {
        let call = || Call::get(&address).accepting(MEMBERS);
        let response = services.call(platform, Scope::Roster, call).await?;
        members.extend(http_client::parse::<RosterPage>(&address, response.body())?.members);
        if members.len() > MAX_MEMBERS {
            break;
        }
        let Some(next) = next_link(response.headers()) else {
            return Ok(members);
        };
        let next = address.url().join(next);
        let next = next.map_err(|error| Failure::malformed(&address, error))?;
        address = next.as_str().parse::<Address>()?;
    }
    let why = format!("its roster does not end within {MAX_PAGES} pages and {MAX_MEMBERS} people");
    Err(Failure::malformed(&address, why).into())
}

fn active_people(platform: &Platform, members: &[ListedMember]) -> Result<Vec<Person>> {
    // An LMS may list a person once for each of their enrolments.
    let mut roles = HashMap::<&str, Vec<String>>::new();
    let is_active = |member: &&ListedMember| {
        let status = member.status.as_ref();
        status.is_none_or(|status| status.eq_ignore_ascii_case("active"))
    };
    for member in members.iter().filter(is_active) {
        check_outside_id("id of each member", &member.user_id)?;
        let own = roles.entry(&member.user_id).or_default();
        own.extend_from_slice(&member.roles);
    }
    let person = |member: &ListedMember| {
        let role = course_role(&roles.remove(&*member.user_id)?)?;
        let identity = Identity {
            issuer: platform.registration.issuer.clone(),
            subject: member.user_id.clone(),
        };
        let sourced_id = member.lis_person_sourcedid.as_deref();
        Some(
            member
                .names
                .person(identity, sourced_id, platform.id, role, &member.roles),
        )
    };
    Ok(members.iter().filter_map(person).collect())
}

/// Creates the missing accounts, updates roles, and notes who has left. The role of `asked_by`
/// stays, so that an instructor cannot lock themselves out.
pub async fn sync_roster(
    store: &Store,
    services: &Services,
    platform: &Platform,
    asked_by: Option<UserId>,
) -> Result<RosterChanges> {
    let people = active_people(platform, &fetch(services, platform).await?)?;
    if people.is_empty() {
        return Err(Error::Outside(
            "the LMS lists nobody in the course, so nothing was changed".into(),
        ));
    }
    let mut roster = RosterIndex::load(store).await?;
    let is_moodle = store
        .columns(platform.id)
        .await?
        .iter()
        .any(Column::is_moodles)
        || platform
            .members_url
            .as_ref()
            .is_some_and(|it| it.url().path().contains("/mod/lti/"));
    let mut changes = RosterChanges {
        at: jiff::Timestamp::now(),
        members: people.len(),
        ..RosterChanges::default()
    };
    let mut present: HashSet<UserId> = asked_by.into_iter().collect();
    for person in &people {
        let (user, found) = match store.owner_of(&person.identity).await? {
            Some(user) => (user, Found::Known),
            None => match accounts::first_account(store, person, &roster).await {
                Err(Error::Forbidden(_)) => {
                    changes
                        .unclear
                        .extend(person.roster_id.as_deref().map(accounts::one_line));
                    continue;
                }
                found => found?,
            },
        };
        match found {
            Found::Known => {}
            Found::OnRoster => changes.joined.push(user.name.clone()),
            Found::Created => {
                roster.add(&user);
                changes.created.push(user.name.clone());
            }
        }
        // Moodle's roster calls a teacher who cannot edit a learner, although a launch does not.
        let is_demoted =
            user.is_staff() && matches!(person.admission, Admission::Course(_, Role::Student));
        if is_moodle && is_demoted && present.insert(user.id) {
            changes.kept_roles.push(user.name.clone());
        }
        if present.insert(user.id) && accounts::follow_course(store, person, &user).await? {
            changes.new_roles.push(user.name);
        }
    }
    for member in store.members(platform.id).await? {
        let user = member.user;
        if present.contains(&user.id) {
            continue;
        }
        let profile = Profile {
            role: Role::Student,
            has_left: true,
            ..Profile::of(&user)
        };
        store.set_profile(None, &user, &profile).await?;
        store.remove_member(platform.id, user.id).await?;
        changes.left.push(user.name);
    }
    store.record_sync(platform.id, &changes).await?;
    Ok(changes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_next_page_is_found_among_other_links() {
        for (line, expected) in [
            (
                r#"<a?p=1>; rel="current",<a?p=2,3;4>; rel="next",<a?p=9>; rel="last""#,
                Some("a?p=2,3;4"),
            ),
            ("<b>; REL=next", Some("b")),
            (r#"<c>; title="x"; rel="last next""#, Some("c")),
            (r#"<d?rel=next>; rel="differences""#, None),
            ("", None),
        ] {
            let headers = HeaderMap::from_iter([("link".parse().unwrap(), line.parse().unwrap())]);
            assert_eq!(next_link(&headers), expected, "{line}");
        }
    }
}
