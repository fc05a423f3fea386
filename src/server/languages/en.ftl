### The words of the students' pages. Every catalogue has the same keys.
### `$english` is a sentence that the judge wrote, which is the same in a terminal.

## Every page

skip-to-content = Skip to the content
nav-site = Site
nav-problems = Problems
nav-submissions = Submissions
nav-gradebook = Gradebook
nav-marking = Marking
nav-people = People
nav-manage = Manage
nav-log = Log
nav-account = Account of { $name }
log-in = Log in
log-out = Log out
back = Back
previous-page = Previous page
next-page = Next page
role = { $role }
verdict = { $english }
tests-do-not-compile = { $english }
being-judged = being judged

## Accounts

name = Name
password = Password
new-password = New password
password-length = at least { $least } characters
login-help = No account, or a lost password? Your instructor can send you a link.
login-name = Name to log in with
join-title = Create your { $role } account
join-name-help = your student id, if you have one
join-full-name = Full name
join-optional = optional
join-button = Create account
join-have-account = Do you have an account already?
join-logged-in = You are logged in as { $name }, so you need no new account.
reset-title = Choose a password
reset-button = Save and log in
account-title = Account
account-changed = Your password is changed.
account-password-help = Changing it logs you out everywhere else, and revokes your tokens.
account-current-password = Current password
account-change-password = Change password
tokens-title = API tokens
tokens-help = For CI, make a token here. To submit from a terminal, run:
token-label = Label
token-made = Made
token-revoke = Revoke
token-make = Make a token
token-title = Your new token
token-advice = For CI, set RJUDGE_TOKEN to it and RJUDGE_SERVER to { $site }.
secret-copy = Copy it now: it is not shown again.

## Signing in from an LMS or a provider

connect-title = Is this your account?
connect-question = You are signing in as { $person }, and this browser is already logged in as { $account }. If both are you, connect them, and all your work stays in one account.
connect-yes = Yes, connect them
connect-no = No, that is not my account
ways-title = Ways to sign in
ways-connected = Connected to this account.
ways-connect = Connect to this account
ways-connect-course = To connect this account, stay logged in here, and open an assignment from that course in this browser.
ways-terminal = A terminal
ways-terminal-link = Enter the code that rjudge login shows
terminal-title = Log in a terminal
terminal-done = Done. You can go back to your terminal.
terminal-help = Type the code that your own terminal shows. Never type a code that someone has sent you: they would get your account.
terminal-code = Code
terminal-approve = Approve
login-provider = Sign in with { $provider }
login-lms = If your course is in an LMS, open an assignment there. You need no password.
login-staff-only = Only staff log in with a password.
window-title = Open the judge
window-why = The judge works in a window of its own.
window-open = Open in a new window
window-again = If the new window shows an error, reload this page and try again.
error-another-browser = this sign-in began in another browser, or cookies are blocked; start again in a window of its own
error-disabled = your account is disabled; ask your instructor
error-spent-sign-in = this sign-in has been used or has expired; start again
error-accounts-changed = the accounts have changed since you were asked; start again
error-no-provider = this judge has no single sign-on
error-terminal-code = no terminal is waiting with this code; check it
error-not-on-roster = you are not on this course's roster; ask your instructor to add you
error-id-taken = your student id belongs to an account that has another login, or to several accounts; ask your instructor to sort that out
error-another-course = this judge belongs to another course; ask your instructor
error-not-a-member = only the students and staff of this course can use the judge
error-no-course = the judge is not yet connected to this course; an instructor must open it first
error-spent-launch = this launch has been used or has expired; open the link in your course again
error-no-passwords = students have no passwords here; sign in through your course or university, and in a terminal use `rjudge login --browser`
error-login-crowd = too many people are logging in; try again in a moment
error-provider-refused = the provider did not sign you in ({ $code }); start again
error-no-launch = the LMS sent no token ({ $code }); open the link in your course again
error-unknown-lms = no LMS is registered with the issuer `{ $issuer }` and the client id `{ $client }`; an instructor can add it on the judge's LMS page
error-token = the sign-in is refused, because { $flaw }; start again
token-flaw-malformed = it is malformed, or lacks a claim that it must have
token-flaw-signature = it is not signed with a key that the registered issuer publishes
token-flaw-time = it has expired, or the clocks of the two servers differ
token-flaw-issuer = it comes from another issuer
token-flaw-audience = it is meant for another client
token-flaw-nonce = it answers another request, or has been used before

## Refusals. A message starts in lower case, because the API and the terminal show it too.

refusal-not-found = We cannot find that
refusal-logged-out = Please log in
refusal-forbidden = You cannot do that
refusal-too-large = That is too large
refusal-too-often = Please wait a moment
refusal-host = The server has a problem
refusal-other = That did not work
refusal-details = Technical details
go-to-problems = Go to the problems
error-host = the server failed, and its log says why; try again in a moment
error-no-page = there is nothing at this address
error-malformed = the address or the form is not as this page expects; go back, and try again
error-logged-out = you are not logged in; log in, and try again
error-for-instructors = this is for instructors
error-stale-form = this form is out of date, or from another site; reload the page
error-slow-request = the request took too long to arrive; send it again
error-large-request = the request is larger than the limit of { $limit }; send less
error-broken-upload = cannot read the upload: { $why }; send it again
error-no-upload = no file came with the form; choose one
error-too-often = too many { $what ->
        [logins] failed logins
       *[other] { $what }
    }; try again in { $seconds } s
error-wrong-login = the name or the password is wrong
error-wrong-password = the current password is wrong
error-password-length = choose a password of { $least } to { $most } characters
error-spent-link = this link has been used or has expired; ask an instructor for a new one
error-name = a name must be one line of 1 to { $most } characters
error-name-taken = the name `{ $name }` is taken; choose another
error-label = a label must be one line of up to { $most } characters
error-many-tokens = an account may have { $most } tokens; revoke one first
error-no-token = you have no such token
error-no-submission = you have no submission { $id }
error-no-trial = you have no such run; runs are kept for an hour
error-no-version = that version is no longer kept; choose a newer one
error-no-explanation = the compiler has no explanation with that code
error-other-problem = submission { $id } is for another problem; open it from its own page
error-backlog = you have { $most } solutions in the queue; wait until some are judged
error-large-source = the source is over the limit of { $limit } and { $files } module files; send less
error-module-path = { $path } cannot be a module's path; write one like `game/board.rs`, from the main file's folder
error-large-input = the input is larger than the limit of { $limit }; shorten it
error-input = cannot read the input: { $why }
error-input-like = cannot read the input: { $why }; write it like `{ $example }`
error-input-like-lines = cannot read the input: { $why }; write it like this:{ $example }
error-constraint = the input breaks a constraint: { $why }
error-upload-zip = cannot use { $file }: { $why }. Zip a Cargo project or its `src` folder, without `target`.
upload-damaged = it is not a whole zip file
upload-entries = it has more than the limit of { $limit } entries
upload-size = unpacked, it is larger than the limit of { $limit }
upload-outside = { $path } leads out of the archive
upload-ambiguous = both { $one } and { $other } could be the solution
upload-no-rust = it holds no Rust file of its own
error-upload-text = cannot use { $file }, as it is not text in UTF-8; choose a Rust file or a zip

## The problem page

statement-language = Language of the statement
hint = Hint { $number }
editorial = Editorial
your-solution = Your solution
files = Files
new-file = New file
delete-file = Delete this file
upload = Upload a file or a zip
start-over = Start over
versions = Versions
run-examples = Run examples
submit = Submit
format = Format
editor-keys = Ctrl+Enter runs the examples. To leave the editor by keyboard, press Esc and then Tab.
own-input = Run an input of your own
run-input = Run this input
results = Results
history = Your latest submissions
all-submissions = All submissions
format-failed = rustfmt cannot read { $files }, which stays as it is. Run the examples to see the syntax error.
format-unavailable = The judge cannot format code now. Tell your instructor if this goes on.
trial-title = Trial run
back-to-problem = Back to the problem
explanation-title = The compiler explains { $code }

## A result

result = Result
progress = Tests finished
progress-queued = Waiting in the queue
progress-judging = Being judged
progress-compiling = Compiling
progress-testing = Testing: { $done } of { $count }
progress-searching = Looking for a small input that fails
progress-reporting = Ran { $count } { $count ->
        [one] test
       *[other] tests
    }; preparing the report
progress-reload = Reload to see the result
your-input = Your input:
not-judged = not judged
judge-error = The fault is the judge's, not yours.
passed-examples = Passed { $passed } of { $count } { $count ->
        [one] example
       *[other] examples
    }
passed-tests = Passed { $passed } of { $count } { $count ->
        [one] test
       *[other] tests
    }, score
test-example = example { $number }
test-hidden = hidden { $number }
test-passed = passed
test-failed = failed
staff-only = students do not see this
violations-title = The solution breaks the rules, so it gets no points
violation = { $english }
counterexample = A small input that fails
run-counterexample = Run it as my input
another-fault = This is another fault. No input was found that fails in the way that the test did.
test-from-reference = The reference solution passes this test, and gave its expected values. To debug it on your own machine, paste it at the end of { $file }.
no-counterexample = None of { $count } fresh inputs fails. The failure may need a rare or a large one.
as-unit-test = As a unit test
warnings = { $count } { $count ->
        [one] warning
       *[other] warnings
    }
each-test = Each test
hidden-failed = { $count } hidden failed;
at-most = at most { $time } and { $memory }
first-tests = These are the first { $count }.
column-group = Group
column-verdict = Verdict
column-tests = Tests
column-score = Score
column-needs = Needs
column-test = Test
column-time = Time
column-memory = Memory
detail-input = Input
detail-expected = Expected
detail-yours = Yours
detail-code = Code
detail-left = Left
detail-right = Right
detail-diff = Diff
detail-dialogue = Dialogue
detail-why = Why
detail-where = Where
detail-printed = Printed
detail-nothing = (nothing)
reason-failure = { $english }
reason-difference = { $english }
growth-title = How the time grows on generated inputs
growth-size = Size
growth-reference = Reference
growth-limit = Time limit
growth-over = over the limit
growth-table = As a table
slow-endless = { $english }
slow-not-found = { $english }
slow-growth = { $english }
game-summary = { $english }
game-takes = { $english }
game-subtracts = { $english }
game-cannot-move = { $english }
game-erases = { $english }
game-starts-with-zero = { $english }

## Assignments and submissions

error-no-assignment = there is no open assignment `{ $id }`; see the list of problems
error-no-problem = there is no open problem `{ $name }`; see the list of problems
error-misspelt-problem = there is no open problem `{ $name }`; did you mean `{ $guess }`?
error-no-attempts = you have no attempts left: { $title } allows { $count } { $count ->
        [one] attempt
       *[other] attempts
    } at this problem; you can still run the examples
error-out-of-time = your time for { $title } ran out at { $end }; ask your instructor if you need more time
error-closed-at = { $title } closed at { $end }; ask your instructor if you need more time
error-closed = { $title } takes no more work; ask your instructor if you need more time
error-no-scoreboard = this assignment has no scoreboard
reason-unanswered = { $english }
length = { $english }
lateness = { $english }
ungraded = ungraded
attempts-left = { $count } { $count ->
        [one] attempt
       *[other] attempts
    } left
problem-changed = This problem has changed since you opened it. Your code is kept.
reload-problem = Load the new version
announcements = Announcements
time-left = Time left
time-is-over = Your time is over
closed = Closed
due = Due
points-of = { $points } of { $worth } points
points-withheld = { $worth } points, results withheld
handed-in = handed in
adjusted = { $author } changed these points from { $before }:
scoreboard = Scoreboard
grades = Grades
settings = Settings
point-changes = Changes to your points
column-when = When
column-problem = Problem
column-before = Before
column-after = After
change-rejudged = It was judged again
change-draft = The staff counted your draft
change-adjusted = The staff adjusted it
change-extension = Your extension changed
change-assignment = The assignment changed
change-marked = It was marked
change-slip-days = Your slip days changed
marked-by-hand = Marked by hand
marked-total = In all, with the judge's points
marks-to-come = marks to come
marked-by = Marked by { $author }.
marked-another = These marks were given for another of your submissions.
marks-are-late = The late penalty applies to these marks too.
plain-text = As plain text
new-feedback = You have new marks or comments on
next-up = Next up
next-step = Next:
all-solved = You have solved every problem here. Back to the course
continue = Continue with { $title }
solved-count = { $solved } of { $count } solved
handed-in-count = { $solved } of { $count } handed in
more-practice = More practice
filter-tag = Tag
filter-any = Any
filter-state = Progress
filter-solved = Solved
filter-unsolved = Not solved
filter-apply = Filter
slip-days = Slip days
slip-left = You have { $count } { $count ->
        [one] slip day
       *[other] slip days
    } left for the term.
slip-spent = You have spent { $spent } of the { $count } allowed here.
slip-moves = One more moves your due time to
slip-wins = It wins back { $points } of the points that your work lost.
slip-wins-nothing = It wins back nothing for what you have handed in so far.
slip-team = It is spent for everyone in your team.
slip-spend = Spend a slip day
slip-not-here = slip days cannot be spent on this assignment
slip-over-limit = this assignment allows no more than { $count } { $count ->
        [one] slip day
       *[other] slip days
    }
slip-none-left = you do not have that many slip days left
slip-team-has-none = your team spends slip days together, and { $name } does not have that many left
slip-past-closing = another slip day would not help, because no work is taken after the closing time
submit-late = Work handed in now is late for { $title }: { $lateness }. It can earn { $points } of { $worth } points.
submit-slip = A slip day can change that.
submit-no-attempts = You have no attempts left, so you cannot submit. You can still run the examples.
submit-over = Your time is over, so you cannot submit. You can still run the examples.
resize-columns = Width of the statement
resize-rows = Height of the result
go-back = Go back
comments = Comments
credit-points = { $points } of { $worth } points.
credit-counts = This submission counts.
credit-unjudged = worth up to { $worth } points. It has no result yet.
credit-withheld = handed in, and worth up to { $worth } points. Its results are withheld.
credit-before-opening = it does not count, because it was handed in before the assignment opened.
credit-before-starting = it does not count, because it was handed in before the clock was started.
credit-after-closing = it does not count, because it was handed in after the assignment closed.
credit-out-of-time = it does not count, because it was handed in after the time ran out.
credit-superseded = It does not count, because
credit-superseded-end = { " " }does.
credit-adjusted = { $author } changed the points for this problem to { $points }:
credit-late = It is { $lateness }.
credit-attempts = { $left }.
cell-counts = { $points }/{ $worth }, counts
cell-withheld = withheld
cell-outside = does not count
not-open-yet = This assignment is not open yet.
opens = Opens
time-ends = Your time ends
until = Until
extended = (extended for you)
so-far = so far
condition-duration = You have { $length } from when you start{ $closes ->
        [true] , but not past the closing time
       *[false] { "" }
    }. The clock cannot be paused.
condition-penalty = Late work loses { $share } of its points for each day begun.
condition-no-penalty = Late work is marked as late, and loses no points.
condition-grace = The first { $length } after the due time are not late.
condition-most-days = Work that is more than { $count } { $count ->
        [one] day
       *[other] days
    } late earns nothing.
condition-closes = No work is taken after
full-stop = .
condition-attempts = You have { $count } { $count ->
        [one] attempt
       *[other] attempts
    } at each problem. Running the examples uses none, and neither does code that does not compile by itself. If only some tests do not compile with it, the others are run, and that uses one.
start-question = Start your clock now? It cannot be paused.
start = Start
start-help = The problems appear when you start.
column-difficulty = Difficulty
column-best = Your best
column-points = Points
difficulty = { $level }
not-tried = not tried
more-results = more results are coming
judge-failed = the judge failed on a submission; tell your instructor
condition-examples-until = You see only the results of the examples until
condition-examples = You see only the results of the examples until your instructor releases the rest.
condition-examples-while-working = You see only the results of the examples until your time is over.
condition-best = Your best submission counts.
find-label = Title, tag or id of a problem
find-hint = Title, tag or id
find = Find
practice = Practice
no-problems = No problem is open yet.
no-problem-found = No open problem matches this.
column-place = Place
column-student = Student
you = you
scoreboard-empty = Nobody has points yet.
scoreboard-ties = With equal points, the student who reached them sooner comes first.
scoreboard-withheld = The scoreboard appears when the results are released.
submission-title = Submission { $id }
submission-by = by { $name },
open-in-editor = Open in the editor
earlier-result = This is an earlier result. The newest one counts.
outdated-result = The problem has changed since this was judged. The result stays until an instructor has it judged again.
column-judged = Judged
column-version = Problem version
filter-name = Name or email
filter = Filter
no-submissions = There are none.
column-number = No.
column-submitted = Submitted
older-submissions = Older submissions
comment-count = { $count } { $count ->
        [one] comment
       *[other] comments
    }
examples-pass = examples pass
hidden-withheld = The hidden tests were run too. You see their results when those are released.

## What scripts say. These messages take no values.

js-close = Close
js-log-in = Log in
js-source = Source code of
js-submission = Submission
js-hide-result = Hide the result
js-show-result = Show the result
js-sending = Sending
js-no-answer = The server does not answer. Check your connection, and try again.
js-submit-unanswered = The server does not answer, so this may not be submitted. Press Submit again when you are online: the same code counts once.
js-waiting = The connection is lost. This page keeps trying.
js-logged-out = You are logged out. Your code is kept, so log in and go on.
js-other-user = Someone else has logged in with this browser. Log out, and log in as yourself.
js-too-large = That is too large for the server. Send less.
js-saving = Saving…
js-saved = Saved
js-saved-aside = Saved under Versions
js-saved-in-browser = Saved only in this browser
js-not-saved = Not saved; keep this page open
js-updated = Updated with your work from elsewhere
js-conflict = Your draft has changed in another tab or on another computer. Both versions are kept.
js-use-other = Use the other one
js-keep-this = Keep this one
js-work-aside = Work from another tab or computer differs from this draft. It is kept under Versions.
js-reopen = Your draft has work that you have not submitted. If you replace it, it stays under Versions.
js-open-submission = Replace it with the submission
js-keep-draft = Keep my draft
js-versions = Versions
js-versions-help = When you restore a version, the code that it replaces stays in this list.
js-no-versions = There are none yet. Your code is saved as you type.
js-version-current = current draft
js-version-aside = set aside
js-version-lines = lines:
js-restore = Restore this version
js-new-file = Name the new file, such as board.rs. To use it, add `mod board;` to your main file.
js-bad-file-name = A file cannot have that name. Write one like board.rs or game/board.rs.
js-delete-file = Delete this file? It stays under Versions.
js-start-over = Replace your draft with the starter code? The draft stays under Versions.
js-other-code = This result is for other code than the editor holds now.
js-unused-file = This file is new, and nothing uses it until a `mod` line names it.
js-use-as-solution = Use it as the solution instead
js-fixed-file = This file is fixed: the judge uses its own copy.
js-public-test = This is a public test, which you can read but not change.
js-must-not-compile = This is a public test that must not compile.
js-format-outdated = You typed while the code was being formatted. Press Format again.
js-find = Find
js-find-next = Next
js-find-previous = Previous
js-find-all = All
js-match-case = Match case
js-regexp = Regular expression
js-whole-words = Whole words
js-replace = Replace
js-replace-all = Replace all
js-go-to-line = Go to line
js-go = Go
