//! The online judge under a burst: its rate against that of `grade`, and how quickly pages answer meanwhile.
//!
//! `RJUDGE_BENCH_SUBMISSIONS` sets the size of the burst, for a quicker look.

#[path = "../server/rig/mod.rs"]
mod rig;

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use crate::measure::{Target, is_installed, peak_resident_kib, row, time, timed};
use crate::support::{Workspace, repository};
use rig::{Broker, Client, RIGHT, SUM, Site, SubmissionId, Worker, assignment, fresh};

const PROBLEM: &str = "predict-the-winner";
const SUBMISSIONS: usize = 500;
const PER_ACCOUNT: usize = 5;
const STORED: usize = 100_000;
const LARGE_CLASS: usize = 10_000;
/// Between one page and the next.
const PAUSE: Duration = Duration::from_millis(25);

const ASSIGNMENTS: usize = 15;

/// The server marks a grade as stale for each submission that it takes itself.
const MARK_GRADES_STALE: &str = "INSERT INTO stale_grades (user_id, problem_id) SELECT DISTINCT user_id, problem_id FROM submissions";

/// One in four is wrong, and so gets a search for a counterexample. No two are the same.
fn solution(number: usize) -> (String, &'static str) {
    let (name, verdict) = if number % 4 == 3 {
        ("greedy", "wrong-answer")
    } else {
        ("table", "accepted")
    };
    let file = repository(&format!("problems/{PROBLEM}/solutions/{name}.rs"));
    (fresh(&std::fs::read_to_string(file).unwrap()), verdict)
}

fn grading_time(count: usize) -> Duration {
    let workspace = Workspace::new();
    workspace.write("week.toml", assignment(PROBLEM, ""));
    for number in 0..count {
        workspace.write(
            &format!("class/student-{number}/{PROBLEM}.rs"),
            solution(number).0,
        );
    }
    // The server searches for as long.
    timed(&mut workspace.command(&[
        "grade",
        "week.toml",
        "class",
        "--out",
        "out",
        "--search",
        "1s",
    ]))
}

/// Shares the other problems out among more assignments, so that the term has [`ASSIGNMENTS`].
fn publish_a_term(teacher: &Client) {
    let problems = teacher.get("/api/v1/problems").json();
    let ids = problems
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["id"].as_str().unwrap());
    let ids: Vec<&str> = ids.filter(|id| *id != PROBLEM).collect();
    for week in 1..ASSIGNMENTS {
        let mut text = format!(
            "format = 1\ntitle = 'Week {}'\ndue = 2020-01-01T00:00:00Z\nlate.percent-per-day = 0.01\n",
            week + 1
        );
        for id in ids.iter().skip(week - 1).step_by(ASSIGNMENTS - 1) {
            text += &format!("[[problems]]\nproblem = '{id}'\npoints = 10\n");
        }
        teacher.publish(&format!("week{week}.toml"), text);
    }
}

struct Class {
    site: Site,
    teacher: Client,
    students: Vec<Client>,
    /// The first student's.
    first: SubmissionId,
}

impl Class {
    fn start(submissions: usize, args: &[&str]) -> Self {
        let site = Site::start(Workspace::new(), args);
        let accounts = 0..submissions.div_ceil(PER_ACCOUNT);
        let students: Vec<Client> = accounts
            .map(|number| site.student(&format!("active-{number}")))
            .collect();
        let teacher = site.instructor();
        let first = students[0].submit(PROBLEM, &solution(3).0);
        teacher.publish("week.toml", assignment(PROBLEM, ""));
        publish_a_term(&teacher);
        // This also fills the caches, for `grade` too.
        students[0].report(first);
        Self {
            site,
            teacher,
            students,
            first,
        }
    }

    /// Asks for each kind of page in turn until `is_over`, and returns the times of each.
    fn browse(&self, is_over: &AtomicBool) -> [(String, Vec<Duration>); 8] {
        let problem = format!("/problems/{PROBLEM}");
        let own = format!("/submissions/{}", self.first);
        let filtered = format!("/submissions?problem={PROBLEM}");
        let paths = [
            "/",
            &problem,
            "/submissions",
            &own,
            &filtered,
            "/teach/gradebook",
            "/teach/people",
            "/teach/catalogue",
        ];
        let mut pages = paths.map(|path| (path.to_owned(), Vec::new()));
        for student in self
            .students
            .iter()
            .cycle()
            .take_while(|_| !is_over.load(Ordering::Relaxed))
        {
            let owner = &self.students[0];
            let teacher = &self.teacher;
            let readers = [
                student, student, student, owner, teacher, teacher, teacher, teacher,
            ];
            for ((path, times), reader) in pages.iter_mut().zip(readers) {
                times.push(time(|| _ = reader.get(path).is(200)));
                thread::sleep(PAUSE);
            }
        }
        pages
    }

    /// All accounts submit at once. The time runs until the last result is stored.
    fn burst(&self, setting: &str, count: usize, grading: Duration) {
        let is_over = AtomicBool::new(false);
        let mut handed_in = Vec::new();
        let (took, pages) = thread::scope(|scope| {
            let browsing = scope.spawn(|| self.browse(&is_over));
            let took = time(|| {
                let senders = self.students.iter().enumerate().map(|(account, student)| {
                    let own = (0..count)
                        .skip(account * PER_ACCOUNT)
                        .take(PER_ACCOUNT)
                        .map(solution);
                    scope.spawn(|| {
                        own.map(|(text, verdict)| (student.submit(PROBLEM, &text), verdict))
                            .collect::<Vec<_>>()
                    })
                });
                handed_in.extend(
                    senders
                        .collect::<Vec<_>>()
                        .into_iter()
                        .flat_map(|sender| sender.join().unwrap()),
                );
                self.wait_for_results();
            });
            is_over.store(true, Ordering::Relaxed);
            (took, browsing.join().unwrap())
        });
        handed_in
            .iter()
            .for_each(|(id, verdict)| assert_eq!(self.teacher.report(*id)["verdict"], *verdict));

        let rate = |time: Duration| count as f64 / time.as_secs_f64();
        let detail = format!(
            "{count} at {:.2} a second against {:.2}",
            rate(took),
            rate(grading)
        );
        row(
            &format!("rate against grade, {setting}"),
            rate(took) / rate(grading),
            "x",
            Target::AtLeast(0.8),
            &detail,
        );
        let percentiles = pages.map(|(path, mut times)| {
            times.sort();
            (times[times.len() * 95 / 100], path, times.len())
        });
        let (slowest, path, samples) = percentiles.iter().max().unwrap();
        let what = format!("slowest page at p95, {setting}");
        let detail = format!("{path}, {samples} times");
        row(
            &what,
            slowest.as_secs_f64() * 1e3,
            "ms",
            Target::AtMost(100.0),
            &detail,
        );
    }

    /// Copies what has been judged until there are [`STORED`], over all problems, and enrols a large class.
    ///
    /// The copies go to the few active accounts, which is the worst case for their pages and for the gradebook.
    fn fill(&self) {
        let roster: String = (self.students.len()..LARGE_CLASS)
            .map(|number| format!("student-{number}\n"))
            .collect();
        self.teacher.enrol(format!("id\n{roster}"));
        let mut database = self.site.database();
        let real = database.number("SELECT max(id) FROM submissions");
        database.execute(&format!(
            "BEGIN IMMEDIATE;
             CREATE TEMP TABLE names AS SELECT row_number() OVER () - 1 AS place, id FROM problems;
             CREATE TEMP TABLE copies AS
                 WITH RECURSIVE numbers(new) AS (SELECT {real} + 1 UNION ALL SELECT new + 1 FROM numbers WHERE new < {STORED})
                 SELECT new, submissions.*, (SELECT id FROM names WHERE place = new / {real} % (SELECT count(*) FROM names)) AS name
                 FROM numbers JOIN submissions ON id = new % {real} + 1;
             INSERT INTO submissions SELECT new, user_id, name, created, new, verdict, score, max_score,
                 (SELECT version FROM problems WHERE id = name), is_untested, spent_on, obstacle, awaits_repair FROM copies;
             INSERT INTO sources SELECT new, code FROM copies JOIN sources ON submission_id = id;
             INSERT INTO results SELECT new, new, results.version, copies.created, report, revealed
                 FROM copies JOIN results ON results.id = result_id;
             {MARK_GRADES_STALE};
             UPDATE sqlite_sequence SET seq = {STORED} WHERE name = 'jobs';
             COMMIT; PRAGMA wal_checkpoint(TRUNCATE)"
        ));
        assert_eq!(
            database
                .number("SELECT count(*) FROM submissions JOIN results ON results.id = result_id"),
            STORED as i64
        );
        // A real server works these grades out one by one, as the submissions come.
        self.teacher.get("/teach/gradebook").is(200);
    }

    /// How many jobs the server and the broker pass on when each is compiled already and has two tests.
    fn print_ceiling(&self) {
        self.teacher
            .publish("sum.toml", format!("practice = true\n{SUM}"));
        self.teacher.judged("sum", RIGHT);
        let took = time(|| {
            (0..PER_ACCOUNT).for_each(|_| {
                self.students
                    .iter()
                    .for_each(|student| _ = student.submit("sum", RIGHT))
            });
            self.wait_for_results();
        });
        let rate = (PER_ACCOUNT * self.students.len()) as f64 / took.as_secs_f64();
        row("very short jobs through NATS", rate, "/s", Target::None, "");
    }

    fn wait_for_results(&self) {
        while self.site.unfinished_jobs() > 0 {
            thread::sleep(4 * PAUSE);
        }
    }

    /// The figures from which a deployment is sized.
    fn print_costs(&self) {
        let peak_kib = peak_resident_kib(self.site.server.id());
        row(
            "the server's own peak memory",
            peak_kib.unwrap_or(f64::NAN) / 1024.0,
            "MiB",
            Target::None,
            "",
        );

        let backup = time(|| _ = self.site.admin(&["backup", "backup.db"]).exits(0));
        let bytes = self
            .site
            .workspace
            .path("backup.db")
            .metadata()
            .unwrap()
            .len() as f64;
        let each = bytes
            / self
                .site
                .database()
                .number("SELECT count(*) FROM submissions") as f64;
        row(
            "disk for each submission",
            each / 1024.0,
            "KiB",
            Target::None,
            &format!("a backup takes {backup:.1?}"),
        );

        self.site.database().execute(&format!(
            "UPDATE submissions SET user_id = id % {LARGE_CLASS} + 1; {MARK_GRADES_STALE}"
        ));
        let export = time(|| _ = self.teacher.get("/teach/gradebook/grades.csv").is(200));
        row(
            &format!("grades.csv of {LARGE_CLASS} students"),
            export.as_secs_f64(),
            "s",
            Target::None,
            "all problems",
        );
        let mut database = self.site.database();
        let change = database.number("SELECT max(id) FROM changes");
        database.execute(&format!("INSERT INTO grade_moves SELECT {change}, user_id, 'week', problem_id, 0, 100, 0, 0 FROM submissions LIMIT 55000"));
        // This brings the ledger up to date, which is other work.
        self.teacher.get("/teach/log").is(200);
        let entry = time(|| {
            _ = self
                .teacher
                .get(&format!("/teach/log/{change}"))
                .is(200)
                .shows("page=1")
        });
        row(
            "a log entry with 55,000 moved grades",
            entry.as_secs_f64(),
            "s",
            Target::None,
            "the first page",
        );
        for (assignment, detail) in [
            ("week", "one problem"),
            ("", "the first page of all problems"),
        ] {
            let address = format!("/teach/gradebook/report.html?assignment={assignment}");
            let report = time(|| _ = self.teacher.get(&address).is(200));
            row(
                &format!("class report of {LARGE_CLASS} students"),
                report.as_secs_f64(),
                "s",
                Target::None,
                detail,
            );
        }
    }
}

/// Prints the server's rows of the table.
pub fn run() {
    let count =
        std::env::var("RJUDGE_BENCH_SUBMISSIONS").map_or(SUBMISSIONS, |text| text.parse().unwrap());
    let class = Class::start(count, &[]);
    let grading = grading_time(count);
    class.burst("new database", count, grading);
    class.fill();
    class.burst(&format!("{STORED} stored"), count, grading);
    class.print_costs();
    drop(class);

    if !is_installed("nats-server") {
        return println!("  nats-server is not on PATH, so the queue is not measured");
    }
    let broker = Broker::start();
    let _worker = Worker::start(&["--queue", &broker.url()]);
    let class = Class::start(count, &["--queue", &broker.url()]);
    class.burst("through NATS", count, grading);
    class.print_ceiling();
}
