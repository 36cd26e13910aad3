/* Every rule of the gate, each beside the nearest case in which it must not fire. */
#include "unit.h"

#include "edits.h"

#include "gate/gate.h"

#include <stdio.h>
#include <unistd.h>

/*
 * Records, ledger lines and tickets are written as edits (see edits.h), with " | " between one and
 * the next. The first word of each names the template that it starts from.
 */
/* clang-format off */
static const char *const templates[][2] = {
	/* A flake that nothing stops from being quarantined. */
	{ "flake",
	  "kind=test test=t as_of=2026-06-30T12:00:00Z runs=100 failures=5 failing_runs=5 rate=0.025 "
	  "counted={'executions':200,'failures':5,'runs':100,'failing_runs':5} flake.rate=0.05 "
	  "same_code={'retries':0,'other_branches':0,'isolated':0} clean.runs=3 "
	  "readings={'break':0,'rise':0,'flaky':0.9,'quiet':0.1} verdict=flaky confidence=0.9 "
	  "last_failure={'run':'97','time':'2026-06-28'} last_run={'run':'100','time':'2026-06-30'} "
	  "by_cell=[{'cell':'linux','rate':0,'streak':0,'clean':100,'failed':false},"
	  "{'cell':'windows-1','rate':0.05,'streak':0,'clean':3,'failed':true}] "
	  "by_cell.0.recent={'executions':20,'failures':0} "
	  "by_cell.1.recent={'executions':20,'failures':1} "
	  "signatures=[{'signature':'1:aa','failures':5,'transient':5,'recent_runs':1}] "
	  "signatures.0.first=2026-05-01" },
	{ "screened",
	  "kind=test test=t as_of=2026-06-29 "
	  "screen={'result':'flake','red':false,'flags':[],'suite':'s','run':'1','signature':'s1'}" },
	{ "green",
	  "kind=summary as_of=2026-06-30 screen={'verdict':'green','suite':'s','run':'2','passed':['t']}" },
	{ "log",
	  "kind=log as_of=2026-06-30 time=2026-06-29 run='29' workflow=ci cell=linux branch=main "
	  "signature=a cause={'name':'network_timeout','confidence':0.85,'tests':[]}" },
	{ "triage",
	  "kind=summary as_of=2026-06-30 triage.branch=main "
	  "triage.jobs=[{'workflow':'ci','cell':'linux','passes':[]}]" },
	{ "entry", "v=1 test=t" },
	{ "ticket", "kind=ticket number=7 state=open tests=['t'] created=2026-06-22" },
};

#define REGRESSION "flake verdict=regression onset={'commit':'abc','time':'2026-06-20'} "
#define CLEAN(runs) " by_cell.0.clean=" #runs " by_cell.1.clean=" #runs " clean.runs=" #runs " "
#define RECOVERED(runs) "flake verdict=recovered" CLEAN(runs)
#define PLATFORM "flake verdict=platform_specific cells=['windows-1'] "
#define SECOND_SIGNATURE(passes, recent, day)                                                      \
	" signatures.1.signature=1:bb signatures.1.failures=5 signatures.1.transient=" #passes     \
	" signatures.1.recent_runs=" #recent " signatures.1.first=2026-06-" #day " "
#define THIRD_CELL                                                                                 \
	" by_cell.2.cell=win-1 by_cell.2.rate=0 by_cell.2.streak=0 by_cell.2.clean=6"              \
	" by_cell.2.failed=false by_cell.2.recent={'executions':6,'failures':0} "
#define REFUSED " state=closed closed_by_human=true "
#define LOG_ON(day) "log time=2026-06-" #day " run='" #day "' "

/* The issue for the template's log. Its job is the hash of "ci" and then of "linux". */
#define LOG_ISSUE "ticket type=log -tests signature=a log={'last':'2026-06-01','job':'1b158839caf90169'} "
#define FIVE_PASSES                                                                                \
	"triage triage.jobs.0.passes=['2026-06-20','2026-06-21','2026-06-22','2026-06-23','2026-06-24'] "

/* The ticket for the template's screened flake, which lists the hash of its signature. */
#define SCREEN_TICKET                                                                              \
	"ticket type=tracking screen={'opened':true,'suite':'s','signatures':['e8bc163c']} "         \
	"screen.last_flake=2026-06-22 screen.told=2026-06-22 "

/* A row of a table leaves out the members that it does not need. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

struct example {
	const char *records;
	const char *expected; /* "ACTION REASON", and any WANTED, for each record that has them */
	const char *list, *ledger, *tickets;
	const char *settings; /* edits to the defaults */
	const char *shows;    /* a part of the output */
};

static const struct example verdicts[] = {
	{ "flake", "quarantine flake" },
	{ "flake verdict=chronic", "quarantine flake" },
	{ REGRESSION, "issue break" },
	{ "flake verdict=environment_break", "issue break" },
	{ "flake verdict=broken", "issue break" },
	{ "flake verdict=recovered", "none passing" },
	{ "flake verdict=healthy", "none passing" },
	{ "flake verdict=unclear", "review unclear" },
	{ "flake verdict=unclear counted.pending=1", "none pending" },
	{ PLATFORM "readings.break=0.5", "issue break" },
	{ PLATFORM "by_cell.1.recent.failures=11", "issue break" },
	{ PLATFORM "by_cell.1.recent.failures=10", "quarantine flake" },
	{ 0 },
};

static const struct example safety_checks[] = {
	{ "flake test=a[1]::x | flake test=a1::x", "none ignore quarantine, quarantine flake",
	  .settings = "ignore=['a[1]*']" },
	{ "flake | " REGRESSION, "review never-quarantine quarantine, issue break",
	  .settings = "never_quarantine=['?']" },
	{ "flake test=t[correct-horse-battery]", "review secret-in-id quarantine" },

	{ "flake runs=14", "review min-runs quarantine" },
	{ "flake runs=15", "quarantine flake" },
	{ REGRESSION "confidence=0.74", "review min-confidence issue" },
	{ REGRESSION "confidence=0.75", "issue break" },
	{ "flake counted.failing_runs=1", "review min-failures quarantine" },
	{ "flake counted.failing_runs=1 same_code.retries=1", "review min-failures quarantine" },
	{ "flake counted.failing_runs=1 same_code.other_branches=1", "quarantine flake" },
	{ "flake signatures.0.transient=0", "review unproved quarantine" },
	{ "flake signatures=[]", "review unproved quarantine" },

	/* Nothing that could be a break is quarantined. */
	{ "flake streak={'runs':4,'chance':0.5}", "review failing-streak quarantine" },
	{ "flake streak={'runs':2,'chance':0.009}", "review failing-streak quarantine" },
	{ "flake streak={'runs':3,'chance':0.01}", "quarantine flake" },
	{ "flake counted.failing_runs=2 readings.rise=0.05", "review min-failures quarantine" },
	{ "flake counted.failing_runs=3 readings.rise=0.05", "quarantine flake" },
	{ "flake counted.failing_runs=2 readings.rise=0.04", "quarantine flake" },
	{ "flake clean={'runs':4,'after_break':true}", "review open-break quarantine" },
	{ "flake clean={'runs':5,'after_break':true}", "quarantine flake" },
	{ "flake streak={'runs':1,'chance':0.5} readings.break=0.1", "review failing-streak quarantine" },
	{ "flake streak={'runs':2,'chance':0.5} flake.rate_now=0.3 by_cell.1.streak=2", "quarantine flake" },
	{ "flake streak={'runs':2,'chance':0.5} flake.rate_now=0.3 by_cell.0.streak=2 by_cell.1.streak=2", "review failing-streak quarantine" },
	{ "flake by_cell.0.recent.failures=10 by_cell.1.recent.failures=11",
	  "review mostly-failing quarantine", .shows = "Of late" },
	{ "flake by_cell.0.recent.failures=10 by_cell.1.recent.failures=10", "quarantine flake" },
	{ "flake by_cell.0.recent.failures=11", "review mostly-failing quarantine",
	  .shows = "In linux it failed 11 of its last 20 times" },
	{ "flake by_cell.0.recent={'executions':19,'failures':11}", "quarantine flake" },
	{ "flake by_cell=[] rate=0.6", "review mostly-failing quarantine" },
	{ "flake", "review open-break quarantine", .tickets = "ticket type=issue" },

	/* Stale evidence gives nothing, and a suite that seldom runs is given longer. */
	{ "flake idle={'days':8,'runs':16}", "none stale quarantine" },
	{ "flake idle={'days':6,'runs':12,'usual':4}", "quarantine flake" },
	{ "flake idle={'days':1,'runs':3}", "none stale quarantine" },
	{ "flake idle={'days':1,'runs':2}", "quarantine flake" },
	{ "flake last_run.time=2026-06-20", "none stale quarantine" },
	{ "flake last_run.time=2026-06-20 runs=15", "quarantine flake" },
	{ "flake verdict=unclear last_failure.time=2026-06-15", "none stale" },
	{ "flake verdict=unclear last_failure.time=2026-06-17", "review unclear" },
	{ REGRESSION "gone=true", "none stale" },
	{ "flake" CLEAN(45), "none quiet quarantine" },
	{ "flake" CLEAN(44), "quarantine flake" },
	{ 0 },
};

#define TODAYS_TICKETS "ticket type=quarantine tests=['c'] created=2026-06-30T02:00:00Z | " \
	"ticket type=tracking number=8 tests=['c'] created=2026-06-30T02:00:00Z"
#define TODAYS_LEDGER "entry outcome=reported time=2026-06-29T23:00:00Z test=yesterday | " \
	"entry outcome=reported time=2026-06-30T01:00:00Z number=9 group=g-1 test=a | " \
	"entry outcome=reported time=2026-06-30T01:00:00Z number=9 group=g-1 test=b"
#define TWO_OPEN .list = "kept", .ledger = \
	"entry outcome=quarantined time=2026-06-01 test=kept | " \
	"entry outcome=quarantined time=2026-06-01 test=removed | " \
	"entry outcome=reported time=2026-06-01 test=open | " \
	"entry outcome=reported time=2026-06-01 test=shut | " \
	"entry outcome=closed time=2026-06-02 test=shut"
#define ONE_OLD .ledger = "entry outcome=reported time=2026-03-01 test=u", .settings = "max_open=1"

static const struct example caps[] = {
	/* Breaks come first, and then the costliest flakes. A group takes one place. */
	{ "flake test=a red_runs.recent=1 | flake test=b red_runs.recent=5 | " REGRESSION,
	  "review max-actions quarantine, quarantine flake, issue break", .settings = "max_actions=2" },
	{ REGRESSION "group=g-1 test=a | " REGRESSION "group=g-1 test=b", "issue break, issue break",
	  .settings = "max_actions=1" },
	{ REGRESSION "group=g-1 test=a | " REGRESSION "group=g-2 test=b",
	  "issue break, review max-actions issue", .tickets = "ticket type=issue group=g-1",
	  .settings = "max_actions=0" },
	{ "flake test=a | " REGRESSION, "quarantine flake, review max-actions issue",
	  .settings = "max_actions=0 max_open=0 batch=true" },

	/* The day's earlier tickets count, each cause once. */
	{ "flake", "quarantine flake", .ledger = TODAYS_LEDGER, .tickets = TODAYS_TICKETS },
	{ "flake", "review max-actions quarantine", .tickets = TODAYS_TICKETS,
	  .ledger = TODAYS_LEDGER " | entry outcome=updated time=2026-06-30T03:00:00Z test=d" },

	/* max-open never blocks a break, and tests that are gone or forgotten do not fill it. */
	{ "flake", "quarantine flake", TWO_OPEN, .settings = "max_open=3" },
	{ "flake", "review max-open quarantine", TWO_OPEN, .settings = "max_open=2" },
	{ REGRESSION, "issue break", TWO_OPEN, .settings = "max_open=0" },
	{ "flake", "quarantine flake", ONE_OLD },
	{ "flake | " REGRESSION "test=u gone=true", "quarantine flake, review gone", ONE_OLD },
	{ "flake | flake test=u verdict=unclear", "review max-open quarantine, review unclear", ONE_OLD },

	/* A second pass only demotes, and a model's hold frees no place. */
	{ "flake test=a model.hold=true | flake", "review model-hold quarantine, review max-actions quarantine",
	  .settings = "max_actions=1" },
	{ "flake action=review reason=max-actions", "review max-actions" },
	{ REGRESSION "action=quarantine", "review changed issue" },
	{ 0 },
};

#define CLOSED_BY_A_PERSON .tickets = "ticket type=issue group=g-1" REFUSED
#define REPORTED "entry outcome=reported time=2026-06-22 "
#define RELEASED "entry outcome=quarantined time=2026-05-01 | entry outcome=released time=2026-06-27 "

static const struct example earlier_tickets[] = {
	/* What a person did stands, until it is superseded or something new happens. */
	{ REGRESSION, "none closed-by-human issue", CLOSED_BY_A_PERSON },
	{ REGRESSION "onset.time=2026-06-21", "none closed-by-human issue", CLOSED_BY_A_PERSON },
	{ REGRESSION "onset.time=2026-06-25", "issue break", CLOSED_BY_A_PERSON },
	{ REGRESSION "test=u group=g-1", "none closed-by-human issue", CLOSED_BY_A_PERSON },
	{ REGRESSION, "issue break", CLOSED_BY_A_PERSON "superseded=true" },
	{ "flake", "none closed-by-human quarantine", .tickets = "ticket type=quarantine" REFUSED },
	{ RECOVERED(50) "last_failure.time=2026-06-01", "none closed-by-human release", .list = "t",
	  .tickets = "ticket type=release closed=2026-06-23" REFUSED },
	{ RECOVERED(50) "last_failure.time=2026-06-24", "release clean", .list = "t",
	  .tickets = "ticket type=release closed=2026-06-23" REFUSED },
	{ "flake last_failure.time=2026-06-26", "none removed-by-human quarantine",
	  .ledger = "entry outcome=quarantined time=2026-06-27" },
	{ "flake", "quarantine flake", .ledger = "entry outcome=quarantined time=2026-06-27" },

	/* What is in hand is not proposed again. A tracker's tickets overrule the ledger. */
	{ REGRESSION, "none already-reported issue", .ledger = REPORTED },
	{ REGRESSION "onset.time=2026-06-25", "issue break", .ledger = REPORTED },
	{ REGRESSION, "issue break", .ledger = REPORTED, .tickets = "" },
	{ REGRESSION, "issue break", .ledger = REPORTED "number=7",
	  .tickets = "ticket type=issue state=closed superseded=true" },
	{ REGRESSION, "none no-new-failure issue", .ledger = REPORTED "| entry outcome=closed time=2026-06-29" },
	{ REGRESSION "last_failure.time=2026-06-30", "issue break",
	  .ledger = REPORTED "| entry outcome=closed time=2026-06-29" },
	{ "flake", "none already-proposed quarantine", .tickets = "ticket type=quarantine", .shows = "(ticket 7)" },
	{ RECOVERED(50), "close withdrawn", .tickets = "ticket type=quarantine" },
	{ RECOVERED(10), "none passing", .tickets = "ticket type=quarantine" },

	/* A relapse needs a failure after the release. Without times, run ids say what is new. */
	{ "flake last_failure.time=2026-06-26", "none no-new-failure quarantine", .ledger = RELEASED },
	{ "flake", "quarantine relapse", .ledger = RELEASED },
	{ "flake -as_of -last_run.time last_failure={'run':'9'}", "none no-new-failure quarantine",
	  .ledger = RELEASED "last_failure.run='9'" },
	{ "flake -as_of -last_run.time last_failure={'run':'10'}", "quarantine relapse",
	  .ledger = RELEASED "last_failure.run='9'" },

	/* A break's ticket closes after five clean runs, when all its tests have them. */
	{ RECOVERED(4), "none close-runs", .tickets = "ticket type=issue" },
	{ RECOVERED(5), "close fixed", .tickets = "ticket type=issue", .settings = "max_actions=0" },
	{ RECOVERED(5) "| " REGRESSION "test=u", "none shared-ticket close, none already-reported issue",
	  .tickets = "ticket type=issue tests=['t','u']" },
	{ 0 },
};

#define RELAPSED .list = "t\trate=0.1", .ledger = \
	"entry outcome=released time=2026-05-01 | entry outcome=quarantined time=2026-05-09"
#define ONE_SIGNATURE .list = "t\tsignature=1:aa"
#define NEW_FAILURE_REPORTED ONE_SIGNATURE, .ledger = "entry outcome=reported time=2026-06-15 reason=new-failure"

static const struct example quarantined[] = {
	/* A release needs enough runs, a streak that luck would not give, and the verdict. */
	{ RECOVERED(19), "none release-runs", .list = "t\trate=0.02\tsince=2026-03-01",
	  .shows = "{\"since\":\"2026-03-01T00:00:00Z\",\"clean_runs\":19,\"needed_runs\":114}" },
	{ RECOVERED(20), "none release-chance", .list = "t\trate=0.02" },
	{ RECOVERED(113), "none release-chance", .list = "t\trate=0.02", .shows = "\"needed_runs\":114" },
	{ RECOVERED(114), "release clean", .list = "t\trate=0.02", .settings = "max_actions=0 max_open=0",
	  .shows = "114 runs in a row (228 executions)" },
	{ RECOVERED(200), "release clean", .list = "t\trate=0.02", .shows = "\"needed_runs\":114" },
	{ RECOVERED(45), "release clean", .list = "t" },
	{ RECOVERED(45) "flake.rate=0 rate=0", "none release-chance", .list = "t" },
	{ "flake" CLEAN(22), "none already-quarantined", .list = "t\trate=0.1" },
	{ RECOVERED(22), "release clean", .list = "t\trate=0.1" },
	{ RECOVERED(43), "none release-chance", RELAPSED, .shows = "it has relapsed before" },
	{ RECOVERED(44), "release clean", RELAPSED },

	/* Only passes in a line's cells, after the last failure there, count. Every line must be ready. */
	{ "flake verdict=recovered", "none release-runs", .list = "t\trate=0.2" },
	{ "flake verdict=recovered by_cell.1.retired=true", "none release-runs", .list = "t\trate=0.2" },
	{ "flake verdict=recovered by_cell.1.retired=true clean.runs=30", "release clean", .list = "t\trate=0.2" },
	{ RECOVERED(43), "none release-chance", .list = "t\tcell=win*\trate=0.1" },
	{ RECOVERED(44), "release clean", .list = "t\tcell=win*\trate=0.1" },
	{ RECOVERED(44), "none release-chance", .list = "t\tcell=win*\trate=0.1\nt\tcell=linux\trate=0.01" },

	/* One that is gone is reviewed, and one that really breaks is reported. */
	{ RECOVERED(500) "gone=true successor=t2 idle={'days':30,'runs':60}", "review gone", .list = "t",
	  .shows = "called t2.\",\"quarantined\":true" },
	{ RECOVERED(500), "review cells-gone", .list = "t\tcell=solaris-*" },
	{ REGRESSION, "issue quarantined-break", .list = "t" },
	{ "flake verdict=unclear confidence=0.4 streak={'runs':4,'chance':0.5}", "issue quarantined-streak", .list = "t" },
	{ "flake verdict=unclear streak={'runs':3,'chance':0.5}", "none already-quarantined", .list = "t" },

	/* A new kind of failure is an issue until it proves flaky, and then joins the line. */
	{ "flake" SECOND_SIGNATURE(2, 2, 25), "issue new-failure", ONE_SIGNATURE },
	{ "flake" SECOND_SIGNATURE(2, 1, 25), "none already-quarantined", ONE_SIGNATURE },
	{ "flake" SECOND_SIGNATURE(0, 2, 01), "issue new-failure", ONE_SIGNATURE },
	{ "flake" SECOND_SIGNATURE(5, 2, 25) "signatures.1.retried=5", "quarantine new-signature", ONE_SIGNATURE },
	{ "flake" CLEAN(5) SECOND_SIGNATURE(2, 2, 10), "quarantine new-signature", NEW_FAILURE_REPORTED,
	  .settings = "max_open=0" },
	{ "flake" CLEAN(5), "close settled", NEW_FAILURE_REPORTED },
	{ REGRESSION, "issue quarantined-break", NEW_FAILURE_REPORTED },

	/* A line follows its flake to new and renamed cells, and is narrowed when it can be. */
	{ "flake", "none already-quarantined", .list = "t\tcell=windows-*" },
	{ "flake by_cell.0.recent.failures=1", "quarantine new-cells", .list = "t\tcell=windows-*" },
	{ "flake by_cell.1.retired=true cell_globs=['win*']" THIRD_CELL, "quarantine new-cells",
	  .list = "t\tcell=windows-*" },
	{ "flake signatures.0.message=boom", "quarantine exact-signatures", .list = "t" },
	{ "flake signatures.0.message=boom", "none already-quarantined quarantine", .list = "t",
	  .settings = "max_actions=0" },
	{ 0 },
};

static const struct example screens[] = {
	{ "screened", "issue screened" },
	{ "screened | screened as_of=2026-06-30 screen.run='2'", "none earlier-run, issue screened" },
	{ "screened screen.fork=true", "none fork" },
	{ "screened screen.result=excused", "none not-a-flake" },
	{ "screened screen.flags=['changed_file']", "none authors-change" },
	{ "screened screen.flags=['no_changes'] screen.red=true", "none authors-change" },
	{ "screened screen.flags=['no_changes'] screen.red=true screen.branch=main", "issue screened" },
	{ "screened", "none ignore issue", .settings = "ignore=['t']" },
	{ "screened as_of=2026-06-23 | green", "none stale issue" },
	{ "screened | flake", "none history-first issue, quarantine flake" },
	{ "screened | flake test=u", "review max-actions issue, quarantine flake", .settings = "max_actions=1" },

	{ "screened", "issue screened-again", .tickets = SCREEN_TICKET, .settings = "max_actions=0" },
	{ "screened screen.signature=s2", "issue screened-news", .tickets = SCREEN_TICKET },
	{ "screened", "issue screened-relapse",
	  .tickets = SCREEN_TICKET "state=closed closed=2026-06-23 screen.closed=2026-06-23" },
	{ "green", "close screened-pass", .tickets = SCREEN_TICKET },
	{ "green screen.suite=other", "none already-reported", .tickets = SCREEN_TICKET },
	{ "green | green screen.verdict=red", "", .tickets = SCREEN_TICKET },
	{ "green", "none release-runs", .tickets = SCREEN_TICKET "screen.relapsed=true" },
	{ "green", "close screened-clean", .tickets = SCREEN_TICKET "screen.relapsed=true",
	  .settings = "release_runs=1 assumed_rate=0.995" },

	/* These come from other machines, so a bad one gets the cautious answer and is no error. */
	{ "screened screen.fork='true'", "none not-a-flake" },
	{ "screened screen.flags=changed_file", "none not-a-flake" },
	{ "screened -screen.flags", "none not-a-flake" },
	{ "screened -screen.red", "none not-a-flake" },
	{ "screened screen.result=novel", "none not-a-flake" },
	{ "green screen.fork=1", "", .tickets = SCREEN_TICKET },
	{ 0 },
};

#define FOUR_LOGS LOG_ON(29) "| " LOG_ON(28) "| " LOG_ON(26) "| " LOG_ON(25)
#define THREE_EARLIER ", none earlier-run, none earlier-run, none earlier-run"
#define CROWDED "log signature=c | log signature=b | " LOG_ON(28) "signature=b | log"
#define TWO_TICKETS .tickets = "ticket type=issue number=1 as_of=2026-06-30 | " LOG_ISSUE

static const struct example logs[] = {
	/* Only a trusted failure with an intermittent cause gets an issue, once for its signature. */
	{ "log | " LOG_ON(28), "issue log-flake, none earlier-run" },
	{ "log passed_on_rerun=true cause.name=code_error", "none code-error" },
	{ "log passed_on_rerun=true cause.name=unknown", "none unknown-cause" },
	{ "log passed_on_rerun=true cause.name=new", "none unknown-cause" },
	{ "log fork=true", "none fork" },
	{ "log branch=topic", "none authors-change" },
	{ "log event=pull_request", "none authors-change" },
	{ "triage triage.branch=topic | log branch=topic", "issue log-flake" },
	{ "log branch=topic passed_on_rerun=true cause.confidence=0.6", "issue log-flake" },
	{ "log cause.confidence=0.6", "review min-confidence issue" },
	{ LOG_ON(20), "none stale issue" },
	{ "log", "none ignore", .settings = "ignore=['a']" },
	{ "log cause.tests=['t']", "none ignore", .settings = "ignore=['t']" },
	{ "log model.hold=true", "review model-hold issue" },

	/* A job that keeps failing is held back. A pass in between makes up for a doubtful cause. */
	{ "triage | " FOUR_LOGS, "review failing-streak issue" THREE_EARLIER },
	{ "triage triage.jobs.0.passes=['2026-06-27'] triage.jobs.0.cell=other | " FOUR_LOGS,
	  "review failing-streak issue" THREE_EARLIER },
	{ "triage triage.jobs.0.passes=['2026-06-27'] | " FOUR_LOGS, "issue log-flake" THREE_EARLIER,
	  .settings = "min_confidence=0.9" },

	/* The caps count other tickets, favour the costliest, and never hold up an open issue. */
	{ CROWDED, "review max-actions issue, issue log-flake, none earlier-run, issue log-again",
	  TWO_TICKETS, .settings = "max_actions=2" },
	{ CROWDED, "review max-open issue, review max-open issue, none earlier-run, issue log-again",
	  TWO_TICKETS, .settings = "max_open=2" },

	/* A test's own ticket covers a log, unless another test in the log has none. */
	{ "log cause.tests=['t','u']", "none test-ticket", .tickets = "ticket type=tracking", .list = "u" },
	{ "log cause.tests=['t','u']", "issue log-flake", .tickets = "ticket type=tracking" },
	{ LOG_ON(27) "cause.tests=['t'] | log cause.tests=['t']", "none test-ticket, issue log-flake",
	  .tickets = "ticket type=tracking state=closed closed=2026-06-28" },
	{ "log cause.tests=['t']", "close log-handed-over", .tickets = LOG_ISSUE "| ticket type=tracking number=8",
	  .shows = "\"handed_to\":8" },
	{ "log cause.tests=['t']", "none test-ticket",
	  .tickets = LOG_ISSUE "log.closed=2026-06-02 | ticket type=tracking number=8" },

	/* Silence closes an issue only if its job has been passing and no log went unread. */
	{ FIVE_PASSES, "close log-silent", .tickets = LOG_ISSUE, .settings = "silent_days=29" },
	{ FIVE_PASSES, "none already-reported", .tickets = LOG_ISSUE },
	{ FIVE_PASSES "triage.jobs.0.cell=other", "none already-reported", .tickets = LOG_ISSUE,
	  .settings = "silent_days=29" },
	{ FIVE_PASSES "triage.jobs.0.unread=2026-06-10", "none already-reported", .tickets = LOG_ISSUE,
	  .settings = "silent_days=29" },

	/* A closed issue reopens on a later failure, and what a person did stands. */
	{ "log", "issue log-relapse", .tickets = LOG_ISSUE "state=closed log.closed=2026-06-28" },
	{ "log", "none no-new-failure", .tickets = LOG_ISSUE "state=closed log.closed=2026-06-30" },
	{ "log", "none closed-by-human", .tickets = LOG_ISSUE REFUSED },
	{ "log", "issue log-flake", .tickets = LOG_ISSUE REFUSED "superseded=true" },
	{ "log", "none already-reported", .tickets = "",
	  .ledger = "entry -test outcome=tracked type=log number=8 signature=a" },
	{ 0 },
};

/* Each of these, if it were read as empty, would let something past a safety rule. */
static const char *const refusals[][2] = {
	{ "flake by_cell.1.streak=4 failing_streak.runs=4", "has no 'streak'" },
	{ "flake by_cell.1.streak=4 streak={'runs':1,'chance':0.5}", "bad 'streak.runs'" },
	{ "flake streak={'runs':'4','chance':0.5}", "bad 'streak.runs': expected a whole number" },
	{ "flake streak={'runs':-4,'chance':0.5}", "bad 'streak.runs'" },
	{ "flake streak={'runs':3.9,'chance':0.5}", "bad 'streak.runs'" },
	{ "flake streak={'runs':3}", "has no 'streak.chance'" },
	{ "flake streak=4", "bad 'streak': expected an object" },
	{ "flake -by_cell", "has no 'by_cell'" },
	{ "flake -by_cell.1.recent", "has no 'by_cell[1].recent'" },
	{ "flake -by_cell.1.failed", "has no 'by_cell[1].failed'" },
	{ "flake by_cell.1.retired=1", "bad 'by_cell[1].retired'" },
	{ "flake -readings.break", "has no 'readings.break'" },
	{ "flake -signatures", "has no 'signatures'" },
	{ "flake -signatures.0.transient", "has no 'signatures[0].transient'" },
	{ "flake -signatures.0.recent_runs", "has no 'signatures[0].recent_runs'" },
	{ "flake -counted", "has no 'counted'" },
	{ "flake -last_failure", "has no 'last_failure'" },
	{ "flake -last_run", "has no 'last_run'" },
	{ "flake last_run.time=lately", "bad 'last_run.time'" },
	{ "flake -as_of", "has no 'as_of'" },
	{ "flake test=''", "names no 'test'" },
	{ "flake gone=yes", "bad 'gone'" },
	{ "flake cells=windows-1", "bad 'cells'" },
	{ "flake confidence=75", "bad 'confidence'" },
	{ "flake verdict=wobbly", "unknown verdict 'wobbly'" },
	{ "flake model.hold='true'", "bad 'model.hold'" },
	{ "flake action=7", "bad 'action'" },
	{ "flake -kind", "has no 'kind'" },
	{ "screened -test", "names no 'test'" },
	{ "log fork='true'", "bad 'fork'" },
	{ "log branch=7", "bad 'branch'" },
	{ "log time=soon", "bad 'time'" },
	{ "log -cause.tests", "has no 'cause.tests'" },
	{ "triage -triage.jobs", "has no 'triage.jobs'" },
	{ "triage triage.jobs.0.unread=true", "bad 'triage.jobs[0].unread'" },
};

static const struct fg_schema settings_schema = FG_SCHEMA(
	struct fg_gate_settings,
	{ FG_KEY(struct fg_gate_settings, max_actions, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_gate_settings, max_open, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_gate_settings, batch, FLAG, ALWAYS) },
	{ FG_KEY(struct fg_gate_settings, min_confidence, SHARE, ALWAYS) },
	{ FG_KEY(struct fg_gate_settings, release_runs, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_gate_settings, assumed_rate, SHARE, ALWAYS) },
	{ FG_KEY(struct fg_gate_settings, silent_days, COUNT, ALWAYS) });
/* clang-format on */

static bool reason_was_given[FG_REASONS];

/* Makes the next record that `*text` describes, or returns NULL after the last. */
static cJSON *next_record(const char **text)
{
	*text += strspn(*text, " |");
	if (!**text)
		return NULL;
	char *description = fg_strndup(*text, strcspn(*text, "|")), *edits = description;
	cJSON *record = fg_json_object();

	*text += strlen(description);
	const char *name = strsep(&edits, " ");

	for (size_t i = 0; i < FG_LENGTH(templates); i++)
		if (fg_equal(name, templates[i][0]))
			edit(record, templates[i][1]);
	assert_non_null(record->child);
	edit(record, edits ? edits : "");
	free(description);
	return record;
}

/* Returns `path`, a template for mkstemp(), or NULL if there is no description. */
static const char *write_file(char *path, const char *description)
{
	struct fg_buf text = { 0 };

	if (!description)
		return NULL;
	for (cJSON *record; (record = next_record(&description)); cJSON_Delete(record)) {
		fg_buf_add_json(&text, record);
		fg_buf_addc(&text, '\n');
	}
	int fd = mkstemp(path);

	assert_int_equal(write(fd, fg_buf_text(&text), text.length), text.length);
	close(fd);
	fg_buf_release(&text);
	return path;
}

static void set_up(struct fg_gate *gate, const struct example *example, struct fg_arena *arena)
{
	char ledger[] = "/tmp/fg-ledger-XXXXXX", tickets[] = "/tmp/fg-tickets-XXXXXX";
	cJSON *settings = fg_json_object();
	const cJSON *glob;

	*gate = (struct fg_gate){ .settings = fg_gate_defaults };
	fg_schema_write(&settings_schema, &gate->settings, settings);
	edit(settings, example->settings ? example->settings : "");
	assert_null(fg_schema_read(&settings_schema, settings, &gate->settings, arena));
	cJSON_ArrayForEach (glob, fg_json_get(settings, "ignore"))
		fg_strings_add(&gate->settings.ignore, fg_json_string(glob));
	cJSON_ArrayForEach (glob, fg_json_get(settings, "never_quarantine"))
		fg_strings_add(&gate->settings.never_quarantine, fg_json_string(glob));
	cJSON_Delete(settings);
	fg_quarantine_parse(&gate->list, "list", example->list ? example->list : "");
	fg_ticket_index_read(&gate->index, write_file(ledger, example->ledger),
			     write_file(tickets, example->tickets), &gate->list);
	unlink(ledger);
	unlink(tickets);
}

static void describe(struct fg_buf *out, const struct fg_decision *decision)
{
	if (!decision || !decision->has_action)
		return;
	reason_was_given[decision->reason] = true;
	fg_buf_addf(out, "%s%s %s", out->length ? ", " : "", fg_action_names[decision->action],
		    fg_reason_names[decision->reason]);
	if (decision->wanted != FG_ACTION_NONE)
		fg_buf_addf(out, " %s", fg_action_names[decision->wanted]);
}

/* The decisions are taken from the JSON, which a second pass of the gate must leave as it is. */
static void check(const struct example *example)
{
	struct fg_record_set first = { 0 }, second = { 0 };
	struct fg_buf decisions = { 0 }, output = { 0 };
	const char *description = example->records;
	struct fg_gate gate;

	set_up(&gate, example, &first.arena);
	for (cJSON *json; (json = next_record(&description));)
		assert_null(fg_record_set_add(&first, json, FG_AFTER_CLASSIFY));
	fg_ticket_index_discount_dormant(&gate.index, &first);
	fg_gate_decide(&gate, &first);
	for (size_t i = 0; i < first.list.count; i++) {
		const cJSON *json = first.list.items[i]->json;

		assert_null(fg_record_set_add(&second, cJSON_Duplicate(json, true), FG_AFTER_GATE));
		describe(&decisions, second.list.items[i]->decision);
		fg_buf_add_json(&output, json);
	}
	if (!fg_equal(fg_buf_text(&decisions), example->expected) ||
	    (example->shows && !strstr(fg_buf_text(&output), example->shows)))
		fail_msg("%s\nexpected: %s\n     got: %s\n%s", example->records, example->expected,
			 fg_buf_text(&decisions), fg_buf_text(&output));
	fg_gate_decide(&gate, &second);
	assert_int_equal(second.list.count, first.list.count);
	for (size_t i = 0; i < first.list.count; i++)
		if (!cJSON_Compare(first.list.items[i]->json, second.list.items[i]->json, true))
			fail_msg("%s\nchanges in a second pass", example->records);
	fg_buf_release(&decisions);
	fg_buf_release(&output);
	fg_record_set_release(&first);
	fg_record_set_release(&second);
	fg_gate_release(&gate);
}

static void check_table(void **state)
{
	for (const struct example *example = *state; example->records; example++)
		check(example);
}

/* So a new rule cannot be added without an example. */
TEST(the_tables_gave_every_reason)
{
	for (int reason = FG_NO_REASON + 1; reason < FG_REASONS; reason++)
		if (!reason_was_given[reason])
			fail_msg("no example gives the reason %s", fg_reason_names[reason]);
}

TEST(evidence_that_is_missing_or_wrong_is_refused)
{
	struct fg_record_set records = { 0 };

	for (size_t i = 0; i < FG_LENGTH(refusals); i++) {
		const char *description = refusals[i][0];
		const char *error =
			fg_record_set_add(&records, next_record(&description), FG_AFTER_CLASSIFY);

		if (!error || !strstr(error, refusals[i][1]))
			fail_msg("%s gives: %s", refusals[i][0], error ? error : "no error");
	}
	fg_record_set_release(&records);
}

#define TABLE(table)                                                                               \
	{                                                                                          \
		.name = #table, .test_func = check_table, .initial_state = (void *)(table)         \
	}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TABLE(verdicts),
		TABLE(safety_checks),
		TABLE(caps),
		TABLE(earlier_tickets),
		TABLE(quarantined),
		TABLE(screens),
		TABLE(logs),
		cmocka_unit_test(the_tables_gave_every_reason),
		cmocka_unit_test(evidence_that_is_missing_or_wrong_is_refused),
	};

	setenv("GITHUB_TOKEN", "correct-horse-battery", 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
