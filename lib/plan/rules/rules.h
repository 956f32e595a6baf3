/* What events need of a PMU, in terms that are the same for every family. */
#pragma once

#include "base/buffer.h"
#include "plan/plan.h"

/* Hardware counters are "places": the bits of a mask, general ones first. */
enum {
	FIRST_FIXED = 32,
	FIRST_VIRTUAL = 48, /* values that the PMU derives, each of which a group may read once */
	PLACE_LIMIT = 64,
	MEMBER_LIMIT = 48, /* no PMU whose rules we know runs more events at once */
	WAY_LIMIT = 8,
};
#define PLACE(index) (UINT64_C(1) << (index))
#define GENERAL_PLACES (PLACE(FIRST_FIXED) - 1)

/* Registers that hold config1. Events with equal values share one. */
enum shared_register {
	REGISTER_NONE,
	REGISTER_OFFCORE,
	REGISTER_SNOOP,
	REGISTER_FRONT_END,
	REGISTER_LATENCY,
	REGISTER_FILTER,
};

/* One way to count an event. */
struct way {
	uint64_t code;
	bool recoded; /* it opens as `code`, not as the counter is encoded */
	bool pair;    /* on general counters it takes an even one and the next */
	uint64_t places;
	unsigned weight;			/* how many places */
	uint64_t selector_mask, selector_value; /* fields on which a group must agree */
	enum shared_register shared;
	uint64_t shared_value;
};

enum role {
	ROLE_PLAIN,
	ROLE_COMPANION, /* it must open before its dependants */
	ROLE_DEPENDANT,
};

struct need {
	int counter;
	unsigned way_count;
	const struct way *ways; /* the best first */
	const char *invalid;	/* why there is no way */
	enum role role;
};

enum freedom {
	CODE_AS_GROUPED, /* in a user's group: whatever the driver might accept will do */
	CODE_FIXED,
	CODE_FREE,
};

/* What a family fills in for one counter. */
struct description {
	const struct counter *counter;
	enum freedom freedom;
	struct way ways[WAY_LIMIT];
	unsigned way_count;
	const char *invalid;
	enum role role;
};

struct selector {
	const char *name;
	uint64_t mask;
};

struct rules;

struct family {
	const char *name; /* the catalogue's `Family` */
	void (*describe)(const struct rules *rules, struct description *description);
	bool has_pmcs; /* its general counters are PMC1 and up, not counter 0 and up */
	const char *const *fixed_names;	  /* by place, from FIRST_FIXED */
	uint64_t cycle_place;		  /* the fixed counter for cycles, as a mask; or 0 */
	const struct selector *selectors; /* ends with a zeroed entry; may be NULL */
	const char *companion;		  /* what a dependant needs, in words */
	bool companion_leads;		  /* and counts in the same modes as its dependants */
	uint64_t instruction_codes[4];	  /* 0 ends the list */
};
extern const struct family amd_family, apple_family, arm_family, arm_long_family, intel_family,
	power8_family, power9_family, power10_family, uncore_family, plain_family;

/* One PMU as one core type has it. */
struct rules {
	const struct family *family; /* NULL where the rules are not known */
	uint64_t general;	     /* the places that exist */
	unsigned fixed_count;
	const struct counter_supply *supply; /* NULL but for a core PMU */

	/* What others have taken. */
	unsigned general_free;
	uint64_t busy;
	bool watchdog;
	struct need pinned[MEMBER_LIMIT];
	size_t pinned_count;
	VECTOR(const struct plan_veto *) vetoes;
};

/* The rules of the PMU that these counters share. `options` may be NULL for an idle PMU. */
void rules_init(struct rules *rules, const struct selection *selection, const int *counters,
		size_t count, const struct plan_options *options);

/* The same PMU with nothing else on it, as the driver sees it when a group opens. */
struct rules rules_idle(const struct rules *rules);

struct need rules_describe(struct arena *arena, const struct rules *rules,
			   const struct selection *selection, int counter, enum freedom freedom);
void rules_name_place(const struct rules *rules, int place, bool pair, struct buffer *name);
bool rules_counts_instructions(const struct rules *rules, const struct counter *counter);

/* For the families. */
void add_way(struct description *description, struct way way); /* unless its code is there */
bool is_generic(const struct counter *counter);
bool is_generic_event(const struct counter *counter, unsigned id);
const struct family *find_family(const char *name); /* by the catalogue's `Family`, or NULL */
uint64_t listed_places(const char *list);	    /* from "0,1,2,3"; 0 where it is no such list */
uint64_t uncore_places(const struct counter *counter);
uint64_t general_places(const struct rules *rules, bool pair); /* a pair starts on an even one */

/* Gives the counter any general place. */
void describe_plain(const struct rules *rules, struct description *description);

/* Calls `add` for the counter's own code, then for each alternative that it is free to use. */
void for_each_code(const struct rules *rules, struct description *description, uint64_t own,
		   void (*add)(const struct rules *, struct description *, struct way));
