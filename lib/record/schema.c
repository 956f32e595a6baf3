#include "record/schema.h"

#include <math.h>

#include "plan/plan.h"

#define LIST(name, owner, member, item) \
	FIELD(name, owner, member, LIST, .members = item##_fields, .size = sizeof(struct item))

/* The keys are the format, so they stay as they are when a member is renamed. */
/* clang-format off */
static const char *const event_sources[] = {
	"counted", "duration_time", "user_time", "system_time", NULL
};

static const struct schema_field core_type_fields[] = {
	FIELD("name", core_type, name, NAME),
	FIELD("model", core_type, model, TEXT),
	FIELD("cpu_id", core_type, cpu_id, TEXT),
	FIELD("revision", core_type, revision, TEXT),
	FIELD("pmu_name", core_type, pmu_name, TEXT),
	FIELD("cpus", core_type, cpus, CPUS),
	{ 0 },
};

static const struct schema_field encoding_fields[] = {
	FIELD("type", encoding, type, UNSIGNED),
	FIELD("config", encoding, config, CONFIG),
	FIELD("bp_type", encoding, bp_type, UNSIGNED),
	FIELD("precise_ip", encoding, precise_ip, BYTE),
	FIELD("exclude_user", encoding, exclude_user, FLAG),
	FIELD("exclude_kernel", encoding, exclude_kernel, FLAG),
	FIELD("exclude_hv", encoding, exclude_hv, FLAG),
	FIELD("exclude_idle", encoding, exclude_idle, FLAG),
	FIELD("exclude_host", encoding, exclude_host, FLAG),
	FIELD("exclude_guest", encoding, exclude_guest, FLAG),
	FIELD("pinned", encoding, pinned, FLAG),
	FIELD("exclusive", encoding, exclusive, FLAG),
	{ 0 },
};

static const struct schema_field measured_counter_fields[] = {
	FIELD("event", measured_counter, event, INDEX),
	FIELD("core_type", measured_counter, core_type, INDEX),
	FIELD("pmu_name", measured_counter, pmu_name, TEXT),
	FIELD("unsupported", measured_counter, unsupported, TEXT),
	FIELD("definition", measured_counter, definition, TEXT),
	FIELD("encoding", measured_counter, resolved, REMOTE, .members = encoding_fields, .within = AT(counter, encoding)),
	{ 0 },
};

static const struct schema_field event_fields[] = {
	FIELD("name", event, name, NAME),
	FIELD("key", event, key, WORDS),
	FIELD("modifiers", event, modifiers, WORDS),
	FIELD("cgroup", event, cgroup, TEXT),
	FIELD("unit", event, unit, WORDS),
	FIELD("scale", event, scale, NUMBER, .usual = 1),
	FIELD("snapshot", event, snapshot, FLAG),
	FIELD("hidden", event, hidden, FLAG),
	FIELD("optional", event, optional, FLAG),
	FIELD("source", event, source, CHOICE, .choices = event_sources),
	FIELD("origin", event, origin, CHOICE, .choices = origin_names),
	FIELD("first_counter", event, first_counter, INDEX),
	FIELD("counter_count", event, counter_count, UNSIGNED, .usual = 1),
	FIELD("notes", event, notes, NOTES),
	{ 0 },
};

static const struct schema_field guidance_fields[] = {
	FIELD("parent", guidance, parent, TEXT),
	FIELD("threshold", guidance, threshold, FORMULA),
	FIELD("advice", guidance, advice, TEXT),
	FIELD("next_groups", guidance, next_groups, TEXT),
	FIELD("locate", guidance, locate, TEXT),
	FIELD("lacks_siblings", guidance, lacks_siblings, FLAG),
	{ 0 },
};

static const struct schema_field metric_variant_fields[] = {
	FIELD("core_type", metric_variant, core_type, INDEX),
	FIELD("unavailable", metric_variant, unavailable, TEXT),
	FIELD("formula", metric_variant, formula, FORMULA, .inputs = AT(metric_variant, inputs)),
	FIELD("notes", metric_variant, notes, NOTES),
	FIELD("doubt", metric_variant, doubt, TEXT),
	FIELD("other_formula", metric_variant, other_formula, FORMULA, .inputs = AT(metric_variant, other_inputs)),
	FIELD("other_revision", metric_variant, other_revision, TEXT),
	FIELD("guidance", metric_variant, guidance, OBJECT, .members = guidance_fields),
	{ 0 },
};

static const struct schema_field metric_fields[] = {
	FIELD("name", metric, name, NAME),
	FIELD("description", metric, description, TEXT),
	FIELD("groups", metric, groups, TEXT),
	FIELD("unit", metric, unit, WORDS),
	FIELD("scale", metric, scale, NUMBER, .usual = 1),
	FIELD("low", metric, low, NUMBER, .usual = -INFINITY),
	FIELD("high", metric, high, NUMBER, .usual = INFINITY),
	FIELD("requested", metric, requested, FLAG),
	LIST("variants", metric, variants, metric_variant),
	FIELD("parent", metric, parent, TEXT),
	FIELD("useful", metric, useful, FLAG),
	{ 0 },
};

static const struct schema_field identity_fields[] = {
	FIELD("name", identity, name, NAME),
	FIELD("core_type", identity, core_type, INDEX),
	FIELD("parts", identity, parts, INDICES),
	FIELD("whole", identity, whole, INDEX),
	FIELD("constant", identity, constant, NUMBER),
	FIELD("tolerance", identity, tolerance, NUMBER),
	FIELD("at_most", identity, at_most, FLAG),
	{ 0 },
};

static const struct schema_field selection_fields[] = {
	FIELD("arch", measured_selection, arch, TEXT),
	LIST("core_types", measured_selection, core_types, core_type),
	LIST("events", measured_selection, events, event),
	LIST("counters", measured_selection, counters, measured_counter),
	LIST("metrics", measured_selection, metrics, metric),
	LIST("identities", measured_selection, identities, identity),
	FIELD("catalogs", measured_selection, catalogs, NOTES),
	FIELD("notes", measured_selection, notes, NOTES),
	{ 0 },
};

static const struct schema_field measured_member_fields[] = {
	FIELD("counter", measured_member, counter, INDEX),
	FIELD("group", measured_member, group, INDEX),
	FIELD("encoding", measured_member, planned, REMOTE, .members = encoding_fields, .within = AT(member, encoding)),
	FIELD("placement", measured_member, placement, TEXT),
	{ 0 },
};

static const struct schema_field group_fields[] = {
	FIELD("first_slot", group, first_member, INDEX),
	FIELD("slot_count", group, member_count, UNSIGNED),
	FIELD("pmu_name", group, pmu_name, TEXT),
	FIELD("core_type", group, core_type, INDEX),
	FIELD("pass", group, pass, INDEX),
	FIELD("expected_share", group, expected_share, NUMBER, .usual = 1),
	FIELD("reason", group, reason, TEXT),
	{ 0 },
};

static const struct schema_field plan_fields[] = {
	LIST("groups", measured_plan, groups, group),
	LIST("slots", measured_plan, members, measured_member),
	FIELD("lower_bound", measured_plan, lower_bound, UNSIGNED),
	FIELD("passes", measured_plan, passes, UNSIGNED, .usual = 1),
	FIELD("anchor", measured_plan, anchor, INDEX),
	FIELD("notes", measured_plan, notes, NOTES),
	{ 0 },
};

static const struct schema_field literal_fields[] = {
	FIELD("name", literal, name, NAME),
	FIELD("value", literal, value, NUMBER),
	{ 0 },
};

const struct schema_field setup_fields[] = {
	FIELD("selection", setup, selection, OBJECT, .members = selection_fields),
	FIELD("plan", setup, plan, OBJECT, .members = plan_fields),
	LIST("literals", setup, literals, literal),
	{ 0 },
};

const struct schema_field site_fields[] = {
	FIELD("scope", site, scope, TEXT),
	FIELD("cgroup", site, cgroup, TEXT),
	FIELD("cpu", site, cpu, INDEX),
	FIELD("cpu_count", site, cpu_count, UNSIGNED),
	FIELD("nested", site, nested, FLAG),
	FIELD("calls", site, calls, COUNT),
	FIELD("wall_ns", site, wall_ns, COUNT),
	FIELD("thread_count", site, thread_count, UNSIGNED),
	{ 0 },
};

const struct schema_field measurement_fields[] = {
	FIELD("started", measurement, started_s, COUNT),
	FIELD("started_ms", measurement, started_ms, COUNT),
	FIELD("kernel", measurement, kernel, TEXT),
	FIELD("sandboxed", measurement, is_sandboxed, FLAG),
	FIELD("is_profile", measurement, is_profile, FLAG),
	FIELD("side", measurement, side, TEXT),
	FIELD("simulator", measurement, simulation.tool, TEXT),
	FIELD("simulated_caches", measurement, simulation.caches, TEXT),
	FIELD("libc", measurement, simulation.libc, TEXT),
	FIELD("cpu_features", measurement, simulation.cpu_features, TEXT),
	FIELD("environment", measurement, simulation.environment, NOTES),
	FIELD("has_threads", measurement, simulation.has_threads, FLAG),
	FIELD("outside_regions_ns", measurement, outside_regions_ns, COUNT),
	FIELD("regions_cover_process", measurement, regions_cover_process, FLAG),
	FIELD("target", measurement, title, TEXT),
	FIELD("command", measurement, target.command, NOTES),
	FIELD("all_cpus", measurement, target.all_cpus, FLAG),
	FIELD("cpus", measurement, target.cpus, CPUS),
	FIELD("processes", measurement, target.processes, INDICES),
	FIELD("threads", measurement, target.threads, INDICES),
	FIELD("host", measurement, host, TEXT),
	FIELD("job", measurement, job, TEXT),
	FIELD("rank", measurement, rank, INDEX),
	FIELD("rank_count", measurement, rank_count, INDEX),
	FIELD("breakdown", measurement, breakdown, CHOICE, .choices = scope_kind_names),
	FIELD("core_wide", measurement, core_wide, FLAG),
	FIELD("interval_ns", measurement, interval_ns, COUNT),
	FIELD("has_intervals", measurement, has_intervals, FLAG),
	FIELD("repeats", measurement, repeats, UNSIGNED, .usual = 1),
	FIELD("no_scale", measurement, no_scale, FLAG),
	LIST("sites", measurement, sites, site),
	{ 0 },
};

const struct schema_field frame_fields[] = {
	FIELD("run", frame, run, UNSIGNED),
	FIELD("pass", frame, pass, UNSIGNED),
	FIELD("end_ns", frame, end_ns, TIME),
	FIELD("elapsed_ns", frame, elapsed_ns, TIME),
	FIELD("user_ns", frame, user_ns, TIME),
	FIELD("system_ns", frame, system_ns, TIME),
	FIELD("exit_status", frame, exit_status, INDEX),
	FIELD("partial", frame, partial, FLAG),
	FIELD("unfinished", frame, unfinished, FLAG),
	FIELD("cut_short", frame, cut_short, FLAG),
	FIELD("notes", frame, notes, NOTES),
	{ 0 },
};
/* clang-format on */
