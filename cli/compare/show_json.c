#include "base/escape.h"
#include "compare/show.h"
#include "output/fields.h"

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

	json_put_text(out, "side", contrast->side->label);
	json_put_text(out, "scope_kind", scope_kind_name(change->quantity->scope_kind));
	json_put_text(out, "scope", change->quantity->scope);
	json_put_text(out, "time", NULL);
	json_put_text(out, "unit", change->quantity->unit);
	json_put_real(out, "baseline", change->before.mean);
	json_put_real(out, "value", change->after.mean);
	json_put_real(out, "baseline_runs", change->before.count);
	json_put_real(out, "runs", change->after.count);
	json_put_real(out, "change", difference->change);
	json_put_real(out, "change_low", difference->low);
	json_put_real(out, "change_high", difference->high);
	json_put_real(out, "change_pct", difference->pct);
	json_put_real(out, "change_pct_low", difference->pct_low);
	json_put_real(out, "change_pct_high", difference->pct_high);
	json_put_real(out, "p_value", difference->p_value);
	json_put_text(out, "trust", trust_name(change->trust));
	buffer_printf(out, ", \"beyond_noise\": %s}", beyond_noise[change->significance]);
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
			json_put_text(out, "side", contrast->side->label);
			json_put_real(out, "cycles", cause->cycles);
			json_put_real(out, "change_pct", cause->pct);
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
		json_put_real(out, "runs", side_run_count(side));
		json_put_text(out, "cores", side->cores);
		json_put_text(out, "host", side->host);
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
