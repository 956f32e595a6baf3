#include "base/escape.h"
#include "compare/show.h"

static void put_string(struct buffer *out, const char *key, const char *value)
{
	buffer_printf(out, ", \"%s\": ", key);
	escape_json(out, value);
}

static void put_number(struct buffer *out, const char *key, double value)
{
	buffer_printf(out, ", \"%s\": ", key);
	escape_json_number(out, value);
}

static void open_object(struct buffer *out, size_t *count, const char *name)
{
	buffer_puts(out, (*count)++ ? ",\n  {\"name\": " : "\n  {\"name\": ");
	escape_json(out, name);
}

static void put_change(struct buffer *out, const struct contrast *contrast,
		       const struct change *change)
{
	static const char *const beyond_noise[] = { "null", "false", "true" };
	const struct difference *difference = &change->difference;

	put_string(out, "side", contrast->side->label);
	put_string(out, "scope_kind", scope_kind_name(change->quantity->scope_kind));
	put_string(out, "scope", change->quantity->scope);
	put_string(out, "time", NULL);
	put_string(out, "unit", change->quantity->unit);
	put_number(out, "baseline", change->before.mean);
	put_number(out, "value", change->after.mean);
	put_number(out, "baseline_runs", change->before.count);
	put_number(out, "runs", change->after.count);
	put_number(out, "change", difference->change);
	put_number(out, "change_low", difference->low);
	put_number(out, "change_high", difference->high);
	put_number(out, "change_pct", difference->pct);
	put_number(out, "change_pct_low", difference->pct_low);
	put_number(out, "change_pct_high", difference->pct_high);
	put_number(out, "p_value", difference->p_value);
	put_string(out, "trust", trust_name(change->trust));
	buffer_printf(out, ", \"beyond_noise\": %s}", beyond_noise[change->verdict]);
}

static void put_changes(struct buffer *out, const char *key, const struct comparison *comparison,
			enum quantity_kind kind)
{
	size_t count = 0;

	buffer_printf(out, ",\n \"%s\": [", key);
	vector_for_each(contrast, &comparison->contrasts) {
		vector_for_each(change, &contrast->changes) {
			if (change->quantity->kind != kind)
				continue;
			open_object(out, &count, change->quantity->name);
			put_change(out, contrast, change);
		}
	}
	buffer_putc(out, ']');
}

static void put_causes(struct buffer *out, const struct comparison *comparison)
{
	size_t count = 0;

	buffer_puts(out, ",\n \"why\": [");
	vector_for_each(contrast, &comparison->contrasts) {
		vector_for_each(cause, &contrast->causes) {
			open_object(out, &count, cause->name);
			put_string(out, "side", contrast->side->label);
			put_number(out, "cycles", cause->cycles);
			put_number(out, "change_pct", cause->pct);
			buffer_putc(out, '}');
		}
	}
	buffer_putc(out, ']');
}

static void put_sides(struct buffer *out, const struct comparison *comparison)
{
	size_t count = 0;

	buffer_puts(out, ",\n \"sides\": [");
	while (count <= comparison->contrasts.count) {
		const struct side *side =
			count ? comparison->contrasts.items[count - 1].side : comparison->baseline;

		open_object(out, &count, side->label);
		put_number(out, "runs", side_run_count(side));
		put_string(out, "cores", side->cores);
		put_string(out, "host", side->host);
		buffer_putc(out, '}');
	}
	buffer_putc(out, ']');
}

static void put_sentences(struct buffer *out, const char *key, const string_list *sentences)
{
	buffer_printf(out, ",\n \"%s\": [", key);
	vector_for_each(sentence, sentences) {
		buffer_puts(out, sentence == sentences->items ? "" : ", ");
		escape_json(out, *sentence);
	}
	buffer_putc(out, ']');
}

void show_json(const struct findings *findings, struct buffer *out)
{
	const struct comparison *comparison = findings->comparison;

	buffer_printf(out, "{\"schema\": 1, \"rows_tested\": %zu", comparison->tested);
	put_sides(out, comparison);
	put_changes(out, "times", comparison, QUANTITY_TIME);
	put_changes(out, "events", comparison, QUANTITY_EVENT);
	put_changes(out, "metrics", comparison, QUANTITY_METRIC);
	put_causes(out, comparison);
	put_sentences(out, "notes", &comparison->notes);
	put_sentences(out, "warnings", &comparison->warnings);
	put_sentences(out, "failures", &findings->failures);
	buffer_puts(out, "}\n");
}
