#include "record/schema.h"

#include <math.h>

#define AT(owner, member) offsetof(struct owner, member)
#define FIELD(owner, member, kind, ...)                                                        \
	{                                                                                      \
		.key = #member, .offset = AT(owner, member), .type = FIELD_##kind, __VA_ARGS__ \
	}
#define LIST(owner, member, item) \
	FIELD(owner, member, LIST, .members = item##_fields, .size = sizeof(struct item))

/* The keys are spelt as the members are. One that is renamed must keep its old key here. */
/* clang-format off */
static const char *const event_sources[] = {
	"counted", "duration_time", "user_time", "system_time", NULL
};

static const char *const breakdowns[] = {
	"total", "core-type", "cpu", "core", "die", "socket", "node", "cluster", "cache", "thread",
	"cgroup", "region", NULL
};

static const struct field core_type_fields[] = {
	FIELD(core_type, name, NAME),
	FIELD(core_type, model, TEXT),
	FIELD(core_type, cpu_id, TEXT),
	FIELD(core_type, revision, TEXT),
	FIELD(core_type, pmu_name, TEXT),
	FIELD(core_type, cpus, CPUS),
	{ 0 },
};

static const struct field encoding_fields[] = {
	FIELD(encoding, type, UNSIGNED),
	FIELD(encoding, config, CONFIG),
	FIELD(encoding, bp_type, UNSIGNED),
	FIELD(encoding, precise_ip, BYTE),
	FIELD(encoding, exclude_user, FLAG),
	FIELD(encoding, exclude_kernel, FLAG),
	FIELD(encoding, exclude_hv, FLAG),
	FIELD(encoding, exclude_idle, FLAG),
	FIELD(encoding, exclude_host, FLAG),
	FIELD(encoding, exclude_guest, FLAG),
	FIELD(encoding, pinned, FLAG),
	FIELD(encoding, exclusive, FLAG),
	{ 0 },
};

static const struct field counter_fields[] = {
	FIELD(counter, event, INDEX),
	FIELD(counter, core_type, INDEX),
	FIELD(counter, pmu_name, TEXT),
	FIELD(counter, unsupported, TEXT),
	FIELD(counter, definition, TEXT),
	FIELD(counter, encoding, OBJECT, .members = encoding_fields),
	{ 0 },
};

static const struct field event_fields[] = {
	FIELD(event, name, NAME),
	FIELD(event, key, WORDS),
	FIELD(event, modifiers, WORDS),
	FIELD(event, cgroup, TEXT),
	FIELD(event, unit, WORDS),
	FIELD(event, scale, NUMBER, .usual = 1),
	FIELD(event, snapshot, FLAG),
	FIELD(event, hidden, FLAG),
	FIELD(event, source, CHOICE, .choices = event_sources),
	FIELD(event, first_counter, INDEX),
	FIELD(event, counter_count, UNSIGNED, .usual = 1),
	FIELD(event, notes, NOTES),
	{ 0 },
};

static const struct field guidance_fields[] = {
	FIELD(guidance, parent, TEXT),
	FIELD(guidance, threshold, FORMULA),
	FIELD(guidance, advice, TEXT),
	FIELD(guidance, next_groups, TEXT),
	FIELD(guidance, locate, TEXT),
	{ 0 },
};

static const struct field metric_variant_fields[] = {
	FIELD(metric_variant, core_type, INDEX),
	FIELD(metric_variant, unavailable, TEXT),
	FIELD(metric_variant, formula, FORMULA, .inputs = AT(metric_variant, inputs)),
	FIELD(metric_variant, notes, NOTES),
	FIELD(metric_variant, doubt, TEXT),
	FIELD(metric_variant, other_formula, FORMULA, .inputs = AT(metric_variant, other_inputs)),
	FIELD(metric_variant, other_revision, TEXT),
	FIELD(metric_variant, guidance, OBJECT, .members = guidance_fields),
	{ 0 },
};

static const struct field metric_fields[] = {
	FIELD(metric, name, NAME),
	FIELD(metric, description, TEXT),
	FIELD(metric, groups, TEXT),
	FIELD(metric, unit, WORDS),
	FIELD(metric, scale, NUMBER, .usual = 1),
	FIELD(metric, low, NUMBER, .usual = -INFINITY),
	FIELD(metric, high, NUMBER, .usual = INFINITY),
	FIELD(metric, requested, FLAG),
	LIST(metric, variants, metric_variant),
	FIELD(metric, parent, TEXT),
	FIELD(metric, useful, FLAG),
	{ 0 },
};

static const struct field identity_fields[] = {
	FIELD(identity, name, NAME),
	FIELD(identity, core_type, INDEX),
	FIELD(identity, parts, INDICES),
	FIELD(identity, whole, INDEX),
	FIELD(identity, constant, NUMBER),
	FIELD(identity, tolerance, NUMBER),
	FIELD(identity, at_most, FLAG),
	{ 0 },
};

static const struct field selection_fields[] = {
	FIELD(selection, arch, TEXT),
	LIST(selection, core_types, core_type),
	LIST(selection, events, event),
	LIST(selection, counters, counter),
	LIST(selection, metrics, metric),
	LIST(selection, identities, identity),
	FIELD(selection, catalogs, NOTES),
	FIELD(selection, notes, NOTES),
	{ 0 },
};

static const struct field slot_fields[] = {
	FIELD(slot, counter, INDEX),
	FIELD(slot, group, INDEX),
	FIELD(slot, encoding, OBJECT, .members = encoding_fields),
	FIELD(slot, placement, TEXT),
	{ 0 },
};

static const struct field group_fields[] = {
	FIELD(group, first_slot, INDEX),
	FIELD(group, slot_count, UNSIGNED),
	FIELD(group, pmu_name, TEXT),
	FIELD(group, core_type, INDEX),
	FIELD(group, pass, INDEX),
	FIELD(group, expected_share, NUMBER, .usual = 1),
	FIELD(group, reason, TEXT),
	{ 0 },
};

static const struct field plan_fields[] = {
	LIST(plan, groups, group),
	LIST(plan, slots, slot),
	FIELD(plan, lower_bound, UNSIGNED),
	FIELD(plan, passes, UNSIGNED, .usual = 1),
	FIELD(plan, anchor, INDEX),
	FIELD(plan, notes, NOTES),
	{ 0 },
};

static const struct field literal_fields[] = {
	FIELD(literal, name, NAME),
	FIELD(literal, value, NUMBER),
	{ 0 },
};

const struct field setup_fields[] = {
	FIELD(setup, selection, OBJECT, .members = selection_fields),
	FIELD(setup, plan, OBJECT, .members = plan_fields),
	LIST(setup, literals, literal),
	{ 0 },
};

const struct field site_fields[] = {
	FIELD(site, scope, TEXT),
	FIELD(site, cgroup, TEXT),
	FIELD(site, cpu, INDEX),
	FIELD(site, cpu_count, UNSIGNED),
	FIELD(site, nested, FLAG),
	{ 0 },
};

const struct field layout_fields[] = {
	FIELD(layout, target, TEXT),
	FIELD(layout, command, NOTES),
	FIELD(layout, host, TEXT),
	FIELD(layout, rank, INDEX),
	FIELD(layout, rank_count, INDEX),
	FIELD(layout, breakdown, CHOICE, .choices = breakdowns),
	FIELD(layout, core_wide, FLAG),
	FIELD(layout, interval_ns, COUNT),
	FIELD(layout, has_intervals, FLAG),
	FIELD(layout, repeats, UNSIGNED, .usual = 1),
	FIELD(layout, no_scale, FLAG),
	LIST(layout, sites, site),
	{ 0 },
};

const struct field frame_fields[] = {
	FIELD(frame, run, UNSIGNED),
	FIELD(frame, pass, UNSIGNED),
	FIELD(frame, end_ns, TIME),
	FIELD(frame, elapsed_ns, TIME),
	FIELD(frame, user_ns, TIME),
	FIELD(frame, system_ns, TIME),
	FIELD(frame, partial, FLAG),
	FIELD(frame, notes, NOTES),
	{ 0 },
};
/* clang-format on */
