/* The keys of the schema, and one JSON object's values for them, as text. */
#pragma once

#include "catalog/compile/builder.h"

/*
 * Each has its spelling, its type and whether a value depends on it. Where the value goes into a
 * row as it is, its column follows, for each kind of entry.
 */
#define SCHEMA_KEYS(KEY)                                                                        \
	KEY(EventName, TEXT, VITAL)                                                             \
	KEY(MetricName, TEXT, VITAL)                                                            \
	KEY(CoreName, TEXT, VITAL, { [OF_CORE] = MODEL_CORE_NAME })                             \
	KEY(ErratumName, TEXT, VITAL)                                                           \
	KEY(IdentityName, TEXT, VITAL)                                                          \
	KEY(GroupName, TEXT, VITAL)                                                             \
	KEY(ArchStdEvent, TEXT, VITAL)                                                          \
	KEY(BriefDescription, TEXT, MINOR)                                                      \
	KEY(PublicDescription, TEXT, MINOR,                                                     \
	    { [OF_EVENT] = EVENT_LONG_DESCRIPTION, [OF_METRIC] = METRIC_LONG_DESCRIPTION })     \
	KEY(Unit, TEXT, VITAL)                                                                  \
	KEY(Compat, TEXT, VITAL, { [OF_EVENT] = EVENT_COMPAT, [OF_METRIC] = METRIC_COMPAT })    \
	KEY(ScaleUnit, TEXT, VITAL,                                                             \
	    { [OF_EVENT] = EVENT_SCALE_UNIT, [OF_METRIC] = METRIC_SCALE_UNIT })                 \
	KEY(EventCode, COMMAS, VITAL)                                                           \
	KEY(ExtSel, TEXT, VITAL)                                                                \
	KEY(ConfigCode, TEXT, VITAL)                                                            \
	KEY(EventidCode, TEXT, VITAL)                                                           \
	KEY(AnyThread, TEXT, VITAL)                                                             \
	KEY(PortMask, TEXT, VITAL)                                                              \
	KEY(CounterMask, TEXT, VITAL)                                                           \
	KEY(EdgeDetect, TEXT, VITAL)                                                            \
	KEY(FCMask, TEXT, VITAL)                                                                \
	KEY(Invert, TEXT, VITAL)                                                                \
	KEY(SampleAfterValue, TEXT, MINOR)                                                      \
	KEY(UMask, COMMAS, VITAL)                                                               \
	KEY(NodeType, TEXT, VITAL)                                                              \
	KEY(RdWrMask, TEXT, VITAL)                                                              \
	KEY(EnAllCores, TEXT, VITAL)                                                            \
	KEY(EnAllSlices, TEXT, VITAL)                                                           \
	KEY(SliceId, TEXT, VITAL)                                                               \
	KEY(ThreadMask, TEXT, VITAL)                                                            \
	KEY(Filter, COMMAS, VITAL)                                                              \
	KEY(MSRIndex, COMMAS, VITAL)                                                            \
	KEY(MSRValue, TEXT, VITAL)                                                              \
	KEY(Counter, COMMAS, MINOR, { [OF_EVENT] = EVENT_COUNTERS })                            \
	KEY(PerPkg, FLAG, VITAL, { [OF_EVENT] = EVENT_PER_PACKAGE })                            \
	KEY(Deprecated, FLAG, MINOR, { [OF_EVENT] = EVENT_DEPRECATED })                         \
	KEY(Experimental, TEXT, MINOR)                                                          \
	KEY(RetirementLatencyMean, TEXT, MINOR, { [OF_EVENT] = EVENT_RETIREMENT_LATENCY })      \
	KEY(RetirementLatencyMin, TEXT, MINOR)                                                  \
	KEY(RetirementLatencyMax, TEXT, MINOR)                                                  \
	KEY(DefaultShowEvents, TEXT, MINOR)                                                     \
	KEY(PEBS, TEXT, MINOR)                                                                  \
	KEY(Data_LA, TEXT, MINOR)                                                               \
	KEY(Errata, COMMAS, MINOR)                                                              \
	KEY(Aliases, LIST, MINOR, { [OF_EVENT] = EVENT_ALIASES, [OF_METRIC] = METRIC_ALIASES }) \
	KEY(AlternativeCodes, LIST, MINOR)                                                      \
	KEY(Definition, TEXT, MINOR, { [OF_EVENT] = EVENT_DEFINITION })                         \
	KEY(Caveat, TEXT, MINOR, { [OF_EVENT] = EVENT_CAVEAT, [OF_METRIC] = METRIC_CAVEAT })    \
	KEY(MetricExpr, TEXT, VITAL, { [OF_METRIC] = METRIC_FORMULA })                          \
	KEY(MetricGroup, LIST, MINOR)                                                           \
	KEY(MetricThreshold, TEXT, MINOR, { [OF_METRIC] = METRIC_THRESHOLD })                   \
	KEY(MetricConstraint, TEXT, MINOR, { [OF_METRIC] = METRIC_CONSTRAINT })                 \
	KEY(MetricgroupNoGroup, LIST, MINOR)                                                    \
	KEY(DefaultMetricgroupName, TEXT, MINOR)                                                \
	KEY(AggregationMode, TEXT, MINOR)                                                       \
	KEY(Range, LIST, MINOR)                                                                 \
	KEY(TopdownParent, TEXT, MINOR, { [OF_METRIC] = METRIC_PARENT })                        \
	KEY(TopdownUseful, FLAG, MINOR, { [OF_METRIC] = METRIC_USEFUL })                        \
	KEY(Advice, TEXT, MINOR, { [OF_METRIC] = METRIC_ADVICE })                               \
	KEY(NextGroups, COMMAS, MINOR, { [OF_METRIC] = METRIC_NEXT_GROUPS })                    \
	KEY(Locate, TEXT, MINOR, { [OF_METRIC] = METRIC_LOCATE })                               \
	KEY(CoreAliases, LIST, MINOR, { [OF_CORE] = MODEL_ALIASES })                            \
	KEY(CpuIds, LIST, VITAL, { [OF_CORE] = MODEL_CPU_IDS })                                 \
	KEY(CpuIdAliases, LIST, MINOR, { [OF_CORE] = MODEL_CPU_ID_ALIASES })                    \
	KEY(ExampleCpuId, TEXT, MINOR, { [OF_CORE] = MODEL_EXAMPLE_CPU_ID })                    \
	KEY(Generic, FLAG, MINOR, { [OF_CORE] = MODEL_GENERIC })                                \
	KEY(Extends, TEXT, MINOR)                                                               \
	KEY(Includes, LIST, MINOR)                                                              \
	KEY(Family, TEXT, MINOR, { [OF_CORE] = MODEL_FAMILY })                                  \
	KEY(Counters, COUNT, MINOR, { [OF_CORE] = MODEL_COUNTERS })                             \
	KEY(FixedCounters, COUNT, MINOR, { [OF_CORE] = MODEL_FIXED_COUNTERS })                  \
	KEY(CountersWithoutSmt, COUNT, MINOR, { [OF_CORE] = MODEL_COUNTERS_WITHOUT_SMT })       \
	KEY(CounterLimits, PAIRS, MINOR, { [OF_CORE] = MODEL_COUNTER_LIMITS })                  \
	KEY(Slots, COUNT, MINOR, { [OF_CORE] = MODEL_SLOTS })                                   \
	KEY(IdsInLinux, LIST, MINOR, { [OF_CORE] = MODEL_IDS_IN_LINUX })                        \
	KEY(PmuName, TEXT, MINOR, { [OF_CORE] = MODEL_PMU_NAME })                               \
	KEY(PmuFormats, PAIRS, MINOR, { [OF_CORE] = MODEL_PMU_FORMATS })                        \
	KEY(PmuNames, LIST, MINOR, { [OF_CORE] = MODEL_PMU_NAMES })                             \
	KEY(CompleteEvents, FLAG, MINOR, { [OF_CORE] = MODEL_COMPLETE_EVENTS })                 \
	KEY(GenericEvents, PAIRS, MINOR, { [OF_CORE] = MODEL_GENERIC_EVENTS })                  \
	KEY(GenericStandIns, LIST, MINOR, { [OF_CORE] = MODEL_GENERIC_STAND_INS })              \
	KEY(FirstRevision, TEXT, VITAL, { [OF_ERRATUM] = ERRATUM_FIRST_REVISION })              \
	KEY(FixedRevision, TEXT, VITAL, { [OF_ERRATUM] = ERRATUM_FIXED_REVISION })              \
	KEY(Distorts, PAIRS, VITAL, { [OF_ERRATUM] = ERRATUM_DISTORTS })                        \
	KEY(Relation, TEXT, VITAL)                                                              \
	KEY(Whole, TEXT, VITAL, { [OF_IDENTITY] = IDENTITY_WHOLE })                             \
	KEY(Tolerance, TEXT, MINOR, { [OF_IDENTITY] = IDENTITY_TOLERANCE })                     \
	KEY(Parts, LIST, VITAL, { [OF_IDENTITY] = IDENTITY_PARTS })                             \
	KEY(CountersNumFixed, COUNT, MINOR)                                                     \
	KEY(CountersNumGeneric, COUNT, MINOR)

enum key {
#define KEY_ID(name, ...) KEY_##name,
	SCHEMA_KEYS(KEY_ID) KEY_COUNT
};

/* An entry is of the kind that its name's key says. */
enum entry_kind {
	OF_EVENT = KEY_EventName,
	OF_METRIC = KEY_MetricName,
	OF_CORE = KEY_CoreName,
	OF_ERRATUM = KEY_ErratumName,
	OF_IDENTITY = KEY_IdentityName,
	OF_GROUP = KEY_GroupName,
	ENTRY_KIND_COUNT,
};

struct catalog_object {
	struct entry_origin origin;
	const char *value[KEY_COUNT]; /* NULL where absent, empty or false */
};

const char *key_spelling(enum key key);
bool is_telling_key(const char *spelling); /* one that only a catalogue would have */

/* Set object->origin first. Gives false, after recording why, where the entry must be left out. */
bool object_read(struct catalog_object *object, json_t *json);

/* The same for an object whose values an importer has set. It copies them. */
bool object_accept(struct catalog_object *object);

/* Sets the row's name, file, description and PMU, and the columns that SCHEMA_KEYS gives. */
void object_fill(const struct catalog_object *object, enum entry_kind kind,
		 struct catalog_row *row);

/* The event's terms as perf renders them, over those of a standard event (or NULL). */
const char *object_terms(const struct catalog_object *object, const char *standard_terms);

/* The PMU that a `Unit` stands for; NULL for the core's. */
const char *unit_pmu(struct catalog_builder *builder, const char *unit);

/* Both add what one object of the schema describes to its origin's model. */
void add_json_object(const struct entry_origin *origin, json_t *json);
void add_imported_object(struct catalog_object *object);
