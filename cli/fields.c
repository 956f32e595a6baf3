#include "fields.h"

#include <math.h>

#include "base/notes.h"

void fields_begin(struct fields *fields, struct arena *arena, enum format format)
{
	*fields = (struct fields){ .arena = arena, .sink = sink_stdout() };
	if (format == FORMAT_JSON)
		fields->json = json_begin(&fields->sink.text, false);
	else
		fields->document =
			document_new(&fields->sink, &(struct document_options){ .format = format });
}

int fields_end(struct fields *fields, struct pmustat_diag *diag)
{
	if (fields->document)
		document_end(fields->document);
	else
		json_end(&fields->json);
	return sink_flush(&fields->sink, diag);
}

void fields_release(struct fields *fields)
{
	document_cleanup(&fields->document);
	sink_release(&fields->sink);
}

static void add_field(struct fields *fields, const char *key, struct field field)
{
	char *label;

	if (!field.text)
		return;
	field.label = label = arena_strdup(fields->arena, key);
	while ((label = strchr(label, '_')))
		*label = ' ';
	document_add_field(fields->document, &field);
}

void field_text(struct fields *fields, const char *key, const char *value)
{
	if (fields->document)
		add_field(fields, key, (struct field){ .text = value });
	else
		json_text(&fields->json, key, value);
}

void field_command(struct fields *fields, const char *key, const char *value)
{
	if (fields->document)
		add_field(fields, key, (struct field){ .text = value, .unbroken = true });
	else
		json_text(&fields->json, key, value);
}

void field_number(struct fields *fields, const char *key, double value)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };

	if (!fields->document) {
		json_number(&fields->json, key, value);
	} else if (isfinite(value)) {
		buffer_put_double(&text, value);
		field_text(fields, key, buffer_text(&text));
	}
}

void field_flag(struct fields *fields, const char *key, bool value)
{
	if (fields->document)
		field_text(fields, key, value ? "yes" : "no");
	else
		json_bool(&fields->json, key, value);
}

void field_cpus(struct fields *fields, const char *key, const struct cpus *cpus)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };

	if (cpus)
		cpus_print(cpus, &text);
	field_text(fields, key, text.length ? buffer_text(&text) : NULL);
}

void field_names(struct fields *fields, const char *key, const string_list *names)
{
	CLEANUP(buffer_release) struct buffer text = { 0 };

	if (fields->document) {
		notes_put_names(&text, names, names->count);
		field_text(fields, key, buffer_text(&text));
	} else {
		json_strings(&fields->json, key, names);
	}
}

void field_sentences(struct fields *fields, const char *key, const string_list *sentences)
{
	if (!fields->document)
		json_strings(&fields->json, key, sentences);
	else
		vector_for_each(sentence, sentences)
			field_text(fields, key, *sentence);
}

void fields_open(struct fields *fields, const char *key, const char *heading)
{
	if (!fields->document)
		json_open_object(&fields->json, key);
	else if (heading)
		document_add_section(fields->document, "%s", heading);
}

void fields_close(struct fields *fields)
{
	if (!fields->document)
		json_close_object(&fields->json);
	sink_spill(&fields->sink);
}

void fields_open_array(struct fields *fields, const char *key)
{
	if (!fields->document)
		json_open_array(&fields->json, key);
}

void fields_close_array(struct fields *fields)
{
	if (!fields->document)
		json_close_array(&fields->json);
}
