/* What the rules of `catalog check` share. */
#pragma once

#include "base/names.h"
#include "check/check.h"
#include "events/generic.h"
#include "events/syntax.h"
#include "platform/lists.h"

struct cpu {
	const char *arch, *id;
	const char *unit; /* the PMU of one core type of a hybrid machine, or NULL */
};
typedef VECTOR(struct cpu) cpu_list;

struct check {
	struct arena *arena;
	const struct catalog *source, *builtin;
	const struct check_options *options;
	cpu_list asked; /* by --machine */
	struct check_report report;
	struct names reported;
	string_list without_rules, without_cpu, without_pmu; /* models, for the notes */
};

/* An event of a core PMU. */
struct coded {
	struct catalog_event entry;
	uint64_t config[CONFIG_WORDS];
	VECTOR(uint64_t) alternatives; /* to config[0] */
};
typedef VECTOR(struct coded) coded_list;

/* What is wrong, and the rule that says so. The cause is NULL where nothing is. */
struct flaw {
	const char *rule, *cause;
};

/* What a name in a formula counts. */
struct checked_input {
	const char *name;
	struct flaw flaw;
	const char *fix;
	const char *unknown;	/* the part that names nothing; it leaves `fix` NULL */
	const char *other_unit; /* the core type that has it, where ours does not */
	const char *key;	/* the same for each spelling of one event */
	const char *modifiers;

	bool on_core; /* it takes a counter of the subject's PMU, and what follows is filled */
	bool has_code, has_entry, is_generic, as_written;
	struct coded coded;
	struct generic generic;
};

struct examined {
	struct catalog_metric entry;
	const struct formula *formula; /* NULL where it is broken, or not for this CPU */
	bool is_portable;	       /* folding it asked nothing of the CPU */
};

/* One model of the source, as one core type of one CPU sees it. */
struct subject {
	struct check *check;
	struct arena *arena; /* lasts as long as the subject */
	struct catalog_model model;
	struct cpu cpu; /* with no id where the model is for any CPU */
	const char *label;
	bool takes_rest; /* the entries that name no core type are its own */
	/* Where the model names no CPU, and this is only one that it could meet: it with none. */
	const struct subject *general;

	bool is_known;	  /* the built-in catalogue has this very core */
	bool is_complete; /* and lists every event of it */
	struct catalog_model builtin;
	coded_list builtin_events;
	struct catalog_core core; /* the model's own, else the built-in one, which may be generic */
	struct machine *machine;
	struct pmu *pmu; /* NULL where its formats are not known */
	struct counter_supply supply;

	VECTOR(struct catalog_model) scope; /* where names are looked up, in order */
	struct names input_names;
	VECTOR(const struct checked_input *) inputs;
	coded_list events; /* the model's own that could be encoded */
	VECTOR(struct examined) metrics;
};

void check_flag(struct check *check, const char *rule, const char *file, const char *name,
		const char *fix, const char *format, ...) PRINTF_LIKE(6, 7);

/* `entry` is anything with a file and a name. The format that follows gives the cause. */
#define flag_entry(subject, rule, entry, fix, ...) \
	check_flag((subject)->check, rule, (entry)->file, (entry)->name, fix, __VA_ARGS__)

#define subject_text(subject, ...) arena_printf((subject)->arena, __VA_ARGS__)

/* check.c */
void examine_subject(struct subject *subject);

/* subjects.c */
int find_asked_cpus(struct check *check, struct pmustat_diag *diag);
bool is_asked_for(struct check *check, const struct catalog_model *model);
void examine_for_each_cpu(struct check *check, const struct catalog_model *model);
bool names_core_type(const char *pmu);
bool is_core_event(const struct catalog_event *event);
bool subject_owns(const struct subject *subject, const char *entry_pmu);

/* inputs.c */
const struct checked_input *subject_input(struct subject *subject, const char *name);
bool subject_find_event(const struct subject *subject, const char *name, const char *unit,
			struct catalog_event *out);
const char *suggest_name(struct subject *subject, const char *name);

/* codes.c. The first fills in the rest of an event from its entry. */
struct flaw encode_event(struct subject *subject, struct pmu *pmu, struct coded *event);
struct flaw encode_terms(struct subject *subject, struct pmu *pmu, const term_list *terms,
			 uint64_t config[CONFIG_WORDS]);
bool core_lacks_code(const struct subject *subject, uint64_t code);
const struct coded *builtin_event_by_code(const struct subject *subject,
					  const uint64_t config[CONFIG_WORDS]);

/* cores.c. `arch` may be NULL. */
#define CPU_ID_FIX "write it as 'pmustat info' shows it, such as 0x410fd490 or GenuineIntel-6-8F"
bool could_match_cpu(const char *arch, const char *pattern);

/* folding.c. A setting has a bit for each literal that is on or off. */
enum {
	SETTING_COUNT = 16,
};
struct folding {
	struct subject *subject;
	const struct catalog_metric *metric;
	const char *cpu_id; /* NULL for the subject's */
	unsigned setting;
	bool alone; /* follow no reference to another metric */

	unsigned switches; /* the bits of the setting that were asked for */
	bool reached_itself;
	bool asked_the_cpu; /* for a literal, an event or a metric of its own */
	struct pmustat_diag diag;
};
int fold(struct folding *folding, const char *text, struct formula **out);
bool subject_find_metric(const struct subject *subject, const struct catalog_metric *from,
			 const char *name, struct catalog_metric *out);

/* counters.c: distinct inputs on the core PMU, as the planner wants them. */
struct counters {
	struct subject *subject;
	struct selection selection;
	VECTOR(const struct checked_input *) inputs;
	VECTOR(int) indices;
};
void counters_add(struct counters *counters, const struct checked_input *input);
void counters_add_formula(struct counters *counters, const struct formula *formula);
bool counters_fit(const struct counters *counters, uint64_t *codes);
const char *counters_conflict(const struct counters *counters); /* NULL where there is none */

/* The rules. The first three fill in the subject's events and metrics for the others. */
void check_codes(struct subject *subject);
void check_formulas(struct subject *subject);
void refold_formulas(struct subject *subject); /* those of its `general` */
void check_uncore_codes(struct subject *subject);
void check_gates(struct subject *subject);
void check_multiplexing(struct subject *subject);
void check_scheduling(struct subject *subject);
void check_duplicate_codes(struct subject *subject);
void check_links(struct subject *subject);
void check_core(struct check *check, const struct catalog_model *model);
void check_spelling(struct check *check, const struct catalog_model *model);
