#include <math.h>

#include "compare/show.h"
#include "document/json.h"

static void put_change(struct json *json, const struct contrast *contrast,
		       const struct change *change)
{
	const struct difference *difference = &change->difference;

	json_open_object(json, NULL);
	json_text(json, "name", change->quantity->name);
	json_text(json, "side", contrast->side->label);
	json_text(json, "scope_kind", scope_kind_name(change->quantity->scope_kind));
	json_text(json, "scope", change->quantity->scope);
	json_text(json, "time", NULL);
	json_text(json, "unit", change->quantity->unit);
	json_number(json, "baseline", change->before.mean);
	json_number(json, "value", change->after.mean);
	json_number(json, "baseline_runs", change->before.count);
	json_number(json, "runs", change->after.count);
	json_number(json, "change", difference->change);
	json_number(json, "change_low", difference->low);
	json_number(json, "change_high", difference->high);
	json_number(json, "change_pct", difference->pct);
	json_number(json, "change_pct_low", difference->pct_low);
	json_number(json, "change_pct_high", difference->pct_high);
	json_number(json, "p_value", difference->p_value);
	json_text(json, "trust", trust_name(change->trust));
	if (change->significance == SIGNIFICANCE_UNTESTED)
		json_text(json, "beyond_noise", NULL);
	else
		json_bool(json, "beyond_noise", change->significance == SIGNIFICANCE_BEYOND_NOISE);
	json_close_object(json);
}

static void put_row_change(struct json *json, const struct side *side, const struct row_change *row)
{
	json_open_object(json, NULL);
	json_text(json, "name", side->profile.event);
	json_text(json, "side", side->label);
	json_text(json, "scope_kind", scope_kind_name(side->profile.kind));
	json_text(json, "scope", row->name);
	json_text(json, "time", NULL);
	json_text(json, "unit", side->profile.unit);
	json_number(json, "baseline", row->before);
	json_number(json, "value", row->after);
	json_number(json, "change", row->after - row->before);
	json_number(json, "change_low", row->low);
	json_number(json, "change_high", row->high);
	json_number(json, "change_pct", 100 * (row->after - row->before) / row->before);
	json_text(json, "trust", trust_name(TRUST_ESTIMATED));
	json_bool(json, "beyond_noise", true);
	json_close_object(json);
}

static void put_changes(struct json *json, const char *key, const struct comparison *comparison,
			enum quantity_kind kind)
{
	json_open_array(json, key);
	vector_for_each(contrast, &comparison->contrasts)
		vector_for_each(change, &contrast->changes)
			if (change->quantity->kind == kind)
				put_change(json, contrast, change);
	vector_for_each(contrast, &comparison->contrasts)
		for (size_t i = 0; kind == QUANTITY_EVENT && i < contrast->rows.count; i++)
			put_row_change(json, contrast->side, &contrast->rows.items[i]);
	json_close_array(json);
}

static void put_causes(struct json *json, const struct comparison *comparison)
{
	json_open_array(json, "why");
	vector_for_each(contrast, &comparison->contrasts) {
		vector_for_each(cause, &contrast->causes) {
			json_open_object(json, NULL);
			json_text(json, "name", cause->name);
			json_text(json, "side", contrast->side->label);
			json_number(json, "cycles", cause->cycles);
			json_number(json, "change_pct", cause->pct);
			json_close_object(json);
		}
	}
	json_close_array(json);
}

static void put_side(struct json *json, const struct side *side)
{
	json_open_object(json, NULL);
	json_text(json, "name", side->label);
	json_number(json, "runs", side_run_count(side));
	json_text(json, "cores", side->cores);
	json_text(json, "host", side->host);
	json_close_object(json);
}

static void put_gate(struct json *json, const struct comparison *comparison,
		     const struct gate *gate)
{
	bool is_inconclusive = gate->outcome == GATE_INCONCLUSIVE;

	json_open_object(json, NULL);
	json_text(json, "rule", gate->rule->text);
	json_text(json, "outcome", gate_outcome_name(gate->outcome));
	json_text(json, "side", gate->contrast->side->label);
	json_number(json, "runs_needed", is_inconclusive ? gate->runs_needed : NAN);
	json_text(json, "text", gate_sentence(comparison, gate));
	json_close_object(json);
}

static void put_gates(struct json *json, const struct comparison *comparison)
{
	json_open_array(json, "gates");
	vector_for_each(gate, &comparison->gates)
		put_gate(json, comparison, gate);
	json_close_array(json);
	json_text(json, "outcome",
		  comparison->gates.count ? gate_outcome_name(comparison->outcome) : NULL);
	json_open_array(json, "failures");
	vector_for_each(gate, &comparison->gates)
		if (gate->counts_as == GATE_FAIL)
			json_text(json, NULL, gate_sentence(comparison, gate));
	json_close_array(json);
}

/* Of the first side whose change in time has a cause. */
static void put_diagnosis(struct json *json, const struct comparison *comparison)
{
	vector_for_each(contrast, &comparison->contrasts) {
		if (contrast->time_cause == CAUSE_NONE)
			continue;
		json_open_object(json, "diagnosis");
		json_text(json, "cause", cause_words[contrast->time_cause].name);
		json_text(json, "text", time_sentence(contrast));
		json_text(json, "side", contrast->side->label);
		json_text(json, "next", NULL);
		json_close_object(json);
		return;
	}
	json_text(json, "diagnosis", NULL);
}

void show_json(struct buffer *out, const struct comparison *comparison)
{
	struct json json = json_begin(out, false);

	put_gates(&json, comparison);
	put_diagnosis(&json, comparison);
	json_count(&json, "rows_tested", true, comparison->tested);
	json_open_array(&json, "sides");
	put_side(&json, comparison->baseline);
	vector_for_each(contrast, &comparison->contrasts)
		put_side(&json, contrast->side);
	json_close_array(&json);
	put_changes(&json, "times", comparison, QUANTITY_TIME);
	put_changes(&json, "events", comparison, QUANTITY_EVENT);
	put_changes(&json, "metrics", comparison, QUANTITY_METRIC);
	put_causes(&json, comparison);
	json_strings(&json, "notes", &comparison->notes);
	json_strings(&json, "warnings", &comparison->warnings);
	json_end(&json);
}
