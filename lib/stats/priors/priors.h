/*
 * The one table of the statistical model's constants: its prior probabilities, and the thresholds
 * of the rules that prepare its input. Those in fitted.inc are fitted to real histories by
 * tests/bench/fit.sh. The rest are definitions, or concern what those histories lack, such as
 * retries and merge queues, and are chosen. project.h moves the table towards one project's
 * history.
 *
 * flakeguard-verdicts(7) describes the model.
 */
#ifndef FG_STATS_PRIORS_PRIORS_H
#define FG_STATS_PRIORS_PRIORS_H

/* The hidden Markov model (model/hmm.h) allows a test only these failure rates. The first is 0. */
enum { FG_RATE_LEVELS = 15 };
extern const double fg_rate_levels[FG_RATE_LEVELS];

struct fg_priors {
	/* Among tests that flake at all: the median rate, and the deviation of its logarithm. */
	double median_rate, rate_spread;

	/* The chances that a test is already flaky, or broken, when it is first seen. */
	double starts_flaky, starts_broken;

	/* How a failure rate changes, in events per day. */
	double turns_flaky;  /* a test that never failed gets a rate */
	double rate_jumps;   /* a flaky test's rate is drawn afresh */
	double rate_drifts;  /* it moves to the next level up or down */
	double flake_fixed;  /* it goes to 0 */
	double days_per_run; /* added to each gap: runs minutes apart differ in their code */

	/* The chances per run that a break begins or ends, on a new commit and on the same one. */
	double breaks_at_commit, breaks_unchanged;
	double fixed_at_commit, fixed_unchanged;

	/* What one run shows (model/emission.h). */
	double retry_repeats;	    /* whatever made a flake fail is still there for its retry */
	double outlier;		    /* something else fails the test once, in any number of cells */
	double outlier_per_rate;    /* and flaky tests have more such runs: this times their rate */
	double in_all_cells;	    /* the share of breaks and outliers that strike every cell */
	double broken_passes;	    /* a broken test passes once in a run all the same */
	double broken_passes_again; /* and each further time */
	double cell_likeness;  /* a cell counts as average until it has about so many failures */
	double outage;	       /* a mass failure takes down one of the test's jobs */
	double further_outage; /* and each further job of that run */

	/* How a project's own history moves the above (project.h). */
	double usual_lasting, usual_transient, usual_flake_rate; /* its three rates, on average */
	double project_prior; /* how many events those averages are worth */

	/* A rise is a jump to `rise_rate` or more, and to `rise_factor` times the old rate. */
	double rise_rate;
	long rise_factor;

	/* From the posterior to the verdict's numbers. */
	double horizon_days; /* "flaky" means that it will fail again within so many days, */
	long pace_runs;	     /* at the pace of so many latest runs, */
	double least_horizon_runs,
		most_horizon_runs; /* or else a busy project would release nothing */
	double onset_tail;	   /* the chance left out at each end of an onset's interval */

	/* The prior chance of each kind of scope (model/scope.h), shared among its members. */
	double word_scopes, pair_scopes, cell_scopes;
	long max_paired_words; /* with more words than this, pairs of them are not tried */

	/* Whether failures are concentrated in a scope (model/concentration.h). */
	double leaks[2];	  /* equally likely shares of them that still fall outside it */
	double min_share_inside;  /* a scope that holds a smaller share of them is not tried */
	double min_log_bayes;	  /* one with a smaller log Bayes factor is not reported */
	long nearby_cell_runs;	  /* how far each way to look for the cells of a failure's time */
	double widening_odds;	  /* a wider scope with these posterior odds is preferred, */
	double never_widen_rate;  /* unless the narrow one fails this often */
	double confined_chance;	  /* from here on a flake is taken to be in that scope alone */
	double scoped_rise_prior; /* that a rise concerns just a scope where failures cluster */
	double convincing;	  /* and a rise this likely in such a scope is placed there */

	/* Long streaks and retired cells (timeline/streaks.h). */
	long long_streak; /* so many failures in a row in one cell are no flake's */
	long retire_runs; /* a cell is retired when it has missed so many runs, */
	long retire_gaps; /* and so many of its usual gaps between runs */

	/* Failures on unmerged code (timeline/episodes.h). */
	double bug_chance;     /* failures that a flake gives less often than this are a bug's */
	double bug_days;       /* one bug may fail new changes for so long, */
	long bug_changes;      /* and so many of them, */
	double min_bug_days;   /* or any number within this time */
	long proving_episodes; /* the score of episodes that proves a flake */

	/* Mass failures (incidents/mass_failures.h). */
	long incident_size; /* so many tests that begin to fail together; 0 turns the search off */
	long small_incident_size;    /* or so many, */
	double small_incident_share; /* if they are this share of their job */
	double incident_ratio;	     /* either way, more than this many times the usual number */
	double incident_sigmas;	     /* plus so many standard deviations */

	/* Tests that keep failing together (incidents/recurring.h, evidence/same_jobs.h). */
	double group_overlap;	 /* two sets of tests, or of jobs, are alike from this overlap on */
	double group_chance;	 /* that a flake is put in a group by coincidence */
	long recurring_episodes; /* so many like mass failures are a flake, and no incidents, */
	double recurring_gap_days; /* if they are this far apart */
};

/* fg-stats has settings for `rise_rate`, `rise_factor` and `incident_size`. */
extern const struct fg_priors fg_default_priors;

#endif
