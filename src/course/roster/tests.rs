//! Rosters as spreadsheets and LMSs save them.

use std::collections::HashSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::Roster;
use crate::grading::Student;

fn students(text: &str) -> Vec<Student> {
    Roster::parse("class.csv", text)
        .unwrap()
        .rows
        .into_iter()
        .map(|row| row.student)
        .collect()
}

#[test]
fn saved_forms_read_alike() {
    let clean = students("id,name\n007,\"One, Stüdent\"\ns2,Student Two\n");
    assert_eq!(
        (
            clean[0].id.0.as_str(),
            clean[0].name.as_deref(),
            clean.len()
        ),
        ("007", Some("One, Stüdent"), 2)
    );
    for text in [
        "sep=;\nClass list;;\n;;\n Name ;Notes;ID\n\
         One, Stu\u{308}dent;;'007\n\nStudent Two;\"a\nb\";s2;\n;;\n",
        "ID\tFull name\n=\"007\"\tOne, Stüdent\nID\tFull name\ns2\tStudent Two\ns2\tStudent Two",
    ] {
        assert_eq!(students(text), clean, "{text}");
    }
    assert_eq!(
        students("s1\ns2\n"),
        [Student::new("s1"), Student::new("s2")]
    );
}

#[test]
fn the_exports_of_canvas_and_moodle_keep_their_numbers() {
    let canvas = students(
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7)\n    Points Possible,,,,,10\n\
         \"One, Student\",412,A1,s1,B,9\n",
    );
    assert_eq!(
        (
            canvas.len(),
            canvas[0].id.0.as_str(),
            canvas[0].canvas_id.as_deref()
        ),
        (1, "s1", Some("412"))
    );
    let moodle =
        students("Identifier,Full name\nParticipant 31,Student One\nParticipant 32,Student One\n");
    assert_eq!(
        (moodle[1].id.0.as_str(), moodle[1].moodle_id.as_deref()),
        ("Student One_32", Some("32"))
    );
}

#[test]
fn an_unclear_roster_is_refused_with_its_line() {
    for (text, words) in [
        (
            "id,name\ns1,One\n\ns1,Two\n",
            "class.csv:4: `s1` is also on line 2",
        ),
        ("id,name\ns1,\"One\ns2,Two\n", "class.csv:2: a cell runs on"),
        (
            "name,id\nOne, Student,s1\n",
            "class.csv:2: it has more cells",
        ),
        (
            "id,name\n2.02E+11,One\n",
            "class.csv:2: the spreadsheet has rounded",
        ),
        (
            "id,name,x\ns1,One,\"a\ns2,Two,\ns3,\"Three\",\n",
            "class.csv:2: a cell runs on",
        ),
        (
            "id,group\ns1,A\ns1,B\n",
            "class.csv:3: `s1` is also on line 2, with another group",
        ),
        ("a,b\n1,2\n", "no header"),
        ("", "no students"),
    ] {
        let refusal = Roster::parse("class.csv", text).unwrap_err().0;
        assert!(refusal.contains(words), "{refusal}");
    }
}

fn ids(text: &str) -> Vec<String> {
    students(text)
        .into_iter()
        .map(|student| student.id.0)
        .collect()
}

#[test]
fn a_quoted_cell_may_hold_a_line_break() {
    let read = students("id,\"Full\nname\"\ns1,\"One,\nStudent \"\"A\"\"\"\ns2,Two\n");
    assert_eq!(read[0].name.as_deref(), Some("One, Student \"A\""));
    assert_eq!(read.len(), 2);
}

#[test]
fn a_footer_or_a_stray_line_is_not_a_student() {
    let lists = [
        "id,name\n11,One\n12,Two\n",
        "name,id\nOne,11\nTwo,12\n",
        "11\n12\n",
    ];
    let strays = [
        "Total,2",
        "Total: 2 students",
        "Generated on Jan 17, 2027, by the registrar",
        "Page 1 of 1",
        "2 students",
        "-----",
        "Please do not pass this list on to others",
    ];
    for (list, stray) in lists
        .iter()
        .flat_map(|list| strays.map(|stray| (list, stray)))
    {
        assert_eq!(
            ids(&format!("{list}{stray}\n")),
            ["11", "12"],
            "{list}{stray}"
        );
    }
}

#[test]
fn a_total_is_known_in_any_column() {
    assert_eq!(ids("name,id\nOne,11\n1,Total\n"), ["11"]);
    assert_eq!(ids("note,id,name\nx,11,One\nx,Total,1\n"), ["11"]);
}

#[test]
fn an_unusual_student_is_not_a_footer() {
    let text = "id,last name,first name\n11,Page,Ann\nsum,Su,Min\n13,,\n,Van der Berg,Jo\n";
    assert_eq!(ids(text), ["11", "sum", "13", "Jo Van der Berg"]);
    assert_eq!(ids("name\nPage Ann\nTwo\n"), ["Page Ann", "Two"]);
}

#[test]
fn canvas_may_export_names_in_two_columns() {
    let read = students(
        "LastName,FirstName,ID,Section,Quiz (7)\n  Points Possible,,,,10\nOne,Student,412,B,9\n",
    );
    let [student] = &read[..] else {
        panic!("{read:?}")
    };
    assert_eq!(student.canvas_id.as_deref(), Some("412"));
    assert_eq!(student.name.as_deref(), Some("Student One"));
    assert_eq!(
        students("Last name,First name,ID,Section\nOne,S,7,B\n")[0].canvas_id,
        None
    );
}

#[test]
fn a_translated_worksheet_is_read_even_if_its_columns_have_been_moved() {
    let text = "Geändert (Bewertung),Geändert (Abgabe),Bewertung,Status,Name der Person,ID\n\
        -,19.01.2027 15:10,,Abgegeben,Student One,Teilnehmer/in7\n";
    let row = Roster::parse("class.csv", text).unwrap().rows.remove(0);
    assert_eq!(row.student.moodle_id.as_deref(), Some("7"));
    assert_eq!(row.student.name.as_deref(), Some("Student One"));
    assert_eq!(row.submitted.as_deref(), Some("19.01.2027 15:10"));
}

#[test]
fn a_translated_worksheet_is_read_by_the_order_of_its_columns() {
    let text = "Tunniste;Koko nimi;Numero;Posti;Tila;Arvosana;Enintään;Muutettavissa;\
        Muokattu (palautus);Teksti;Muokattu (arvio);Palaute\n\
        Osallistuja7;Student One;55;one@example.edu;Palautettu;10,00;10,00;Kyllä;eilen;;-;\n";
    let roster = Roster::parse("class.csv", text).unwrap();
    let row = &roster.rows[0];
    assert_eq!(row.student.moodle_id.as_deref(), Some("7"));
    assert_eq!(row.student.name.as_deref(), Some("Student One"));
    assert_eq!(row.submitted.as_deref(), Some("eilen"));
    let words = roster.moodle.unwrap();
    assert_eq!(
        [words.grade, words.graded],
        ["Arvosana", "Muokattu (arvio)"]
    );
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn any_text_gives_distinct_students_or_names_its_file(
        text in "(id|name|a|A|é|[,;\t\n\"='])*",
    ) {
        match Roster::parse("class.csv", &text) {
            Ok(Roster { rows, .. }) => {
                let ids: HashSet<_> = rows.iter().map(|row| &row.student.id.0).collect();
                prop_assert!(ids.len() == rows.len() && ids.iter().all(|id| !id.is_empty()));
            }
            Err(refusal) => prop_assert!(refusal.0.starts_with("class.csv")),
        }
    }
}
