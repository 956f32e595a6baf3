/* The keys of the schema, and one JSON object's values for them, as text. */
#pragma once

#include "catalog/compile/builder.h"

/* Each has its spelling, its type and whether a value depends on it. */
#define SCHEMA_KEYS(KEY)                         \
	KEY(EventName, TEXT, VITAL)              \
	KEY(MetricName, TEXT, VITAL)             \
	KEY(CoreName, TEXT, VITAL)               \
	KEY(ErratumName, TEXT, VITAL)            \
	KEY(IdentityName, TEXT, VITAL)           \
	KEY(GroupName, TEXT, VITAL)              \
	KEY(ArchStdEvent, TEXT, VITAL)           \
	KEY(BriefDescription, TEXT, MINOR)       \
	KEY(PublicDescription, TEXT, MINOR)      \
	KEY(Unit, TEXT, VITAL)                   \
	KEY(Compat, TEXT, VITAL)                 \
	KEY(ScaleUnit, TEXT, VITAL)              \
	KEY(EventCode, COMMAS, VITAL)            \
	KEY(ExtSel, TEXT, VITAL)                 \
	KEY(ConfigCode, TEXT, VITAL)             \
	KEY(EventidCode, TEXT, VITAL)            \
	KEY(AnyThread, TEXT, VITAL)              \
	KEY(PortMask, TEXT, VITAL)               \
	KEY(CounterMask, TEXT, VITAL)            \
	KEY(EdgeDetect, TEXT, VITAL)             \
	KEY(FCMask, TEXT, VITAL)                 \
	KEY(Invert, TEXT, VITAL)                 \
	KEY(SampleAfterValue, TEXT, MINOR)       \
	KEY(UMask, COMMAS, VITAL)                \
	KEY(NodeType, TEXT, VITAL)               \
	KEY(RdWrMask, TEXT, VITAL)               \
	KEY(EnAllCores, TEXT, VITAL)             \
	KEY(EnAllSlices, TEXT, VITAL)            \
	KEY(SliceId, TEXT, VITAL)                \
	KEY(ThreadMask, TEXT, VITAL)             \
	KEY(Filter, COMMAS, VITAL)               \
	KEY(MSRIndex, COMMAS, VITAL)             \
	KEY(MSRValue, TEXT, VITAL)               \
	KEY(Counter, COMMAS, MINOR)              \
	KEY(PerPkg, FLAG, VITAL)                 \
	KEY(Deprecated, FLAG, MINOR)             \
	KEY(Experimental, TEXT, MINOR)           \
	KEY(RetirementLatencyMean, TEXT, MINOR)  \
	KEY(RetirementLatencyMin, TEXT, MINOR)   \
	KEY(RetirementLatencyMax, TEXT, MINOR)   \
	KEY(DefaultShowEvents, TEXT, MINOR)      \
	KEY(PEBS, TEXT, MINOR)                   \
	KEY(Data_LA, TEXT, MINOR)                \
	KEY(Errata, COMMAS, MINOR)               \
	KEY(Aliases, LIST, MINOR)                \
	KEY(AlternativeCodes, LIST, MINOR)       \
	KEY(Definition, TEXT, MINOR)             \
	KEY(Caveat, TEXT, MINOR)                 \
	KEY(MetricExpr, TEXT, VITAL)             \
	KEY(MetricGroup, LIST, MINOR)            \
	KEY(MetricThreshold, TEXT, MINOR)        \
	KEY(MetricConstraint, TEXT, MINOR)       \
	KEY(MetricgroupNoGroup, LIST, MINOR)     \
	KEY(DefaultMetricgroupName, TEXT, MINOR) \
	KEY(AggregationMode, TEXT, MINOR)        \
	KEY(Range, LIST, MINOR)                  \
	KEY(TopdownParent, TEXT, MINOR)          \
	KEY(TopdownUseful, FLAG, MINOR)          \
	KEY(Advice, TEXT, MINOR)                 \
	KEY(NextGroups, COMMAS, MINOR)           \
	KEY(Locate, TEXT, MINOR)                 \
	KEY(CoreAliases, LIST, MINOR)            \
	KEY(CpuIds, LIST, VITAL)                 \
	KEY(CpuIdAliases, LIST, MINOR)           \
	KEY(ExampleCpuId, TEXT, MINOR)           \
	KEY(Generic, FLAG, MINOR)                \
	KEY(Extends, TEXT, MINOR)                \
	KEY(Includes, LIST, MINOR)               \
	KEY(Family, TEXT, MINOR)                 \
	KEY(Counters, COUNT, MINOR)              \
	KEY(FixedCounters, COUNT, MINOR)         \
	KEY(CountersWithoutSmt, COUNT, MINOR)    \
	KEY(CounterLimits, PAIRS, MINOR)         \
	KEY(Slots, COUNT, MINOR)                 \
	KEY(IdsInLinux, LIST, MINOR)             \
	KEY(PmuName, TEXT, MINOR)                \
	KEY(PmuFormats, PAIRS, MINOR)            \
	KEY(PmuNames, LIST, MINOR)               \
	KEY(CompleteEvents, FLAG, MINOR)         \
	KEY(GenericEvents, PAIRS, MINOR)         \
	KEY(GenericStandIns, LIST, MINOR)        \
	KEY(FirstRevision, TEXT, VITAL)          \
	KEY(FixedRevision, TEXT, VITAL)          \
	KEY(Distorts, PAIRS, VITAL)              \
	KEY(Relation, TEXT, VITAL)               \
	KEY(Whole, TEXT, VITAL)                  \
	KEY(Tolerance, TEXT, MINOR)              \
	KEY(Parts, LIST, VITAL)                  \
	KEY(CountersNumFixed, COUNT, MINOR)      \
	KEY(CountersNumGeneric, COUNT, MINOR)

enum key {
#define KEY_ID(name, type, weight) KEY_##name,
	SCHEMA_KEYS(KEY_ID) KEY_COUNT
};

struct catalog_object {
	struct entry_origin origin;
	const char *value[KEY_COUNT]; /* NULL where absent, empty or false */
};

const char *key_spelling(enum key key);
bool is_telling_key(const char *spelling); /* one that only a catalogue would have */

/* Set object->origin first. Gives false, after recording why, where the entry must be left out. */
bool object_read(struct catalog_object *object, json_t *json);

/* The event's terms as perf renders them, over those of a standard event (or NULL). */
const char *object_terms(const struct catalog_object *object, const char *standard_terms);

/* The PMU that a `Unit` stands for; NULL for the core's. */
const char *unit_pmu(struct catalog_builder *builder, const char *unit);

/* Adds what one object of the schema describes to origin->model. */
void add_object(const struct entry_origin *origin, json_t *json);
