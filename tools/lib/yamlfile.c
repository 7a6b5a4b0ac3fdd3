// SPDX-License-Identifier: GPL-2.0
/* Reading YAML, by libyaml. Each error names its file and line. */

#include <stdlib.h>
#include <string.h>

#include "textfile.h"
#include "yamlfile.h"

#define MAX_FILE_BYTES (4 << 20)
#define MAX_DEPTH 16
#define MAX_KEYS 256

static bool line_has_tab(const char *text, size_t line)
{
	for (; line && (text = strchr(text, '\n')); line--)
		text++;
	return text && memchr(text, '\t', strspn(text, " \t-"));
}

static int refuse_syntax(const struct document *doc, const yaml_parser_t *parser, const char *text)
{
	size_t line = parser->error == YAML_READER_ERROR ?
			      textfile_line(text, parser->problem_offset) - 1 :
			      parser->problem_mark.line;
	const char *cause = parser->problem ?: "this is not YAML";

	if (line_has_tab(text, line))
		cause = "YAML is indented with spaces, and this line has a tab";
	else if (parser->error == YAML_READER_ERROR)
		cause = "this is not UTF-8 text; save it as that";
	return fail(doc->err, "%.200s:%zu: %s", doc->path, line + 1, cause);
}

/* The loader takes quadratic time over deep nesting, so that is looked for first. */
static int check_shape(struct document *doc, yaml_parser_t *parser, const char *text)
{
	int depth = 0, roots = 0;

	for (yaml_event_type_t type = YAML_NO_EVENT; type != YAML_STREAM_END_EVENT;) {
		yaml_event_t event;
		size_t line;

		if (!yaml_parser_parse(parser, &event))
			return refuse_syntax(doc, parser, text);
		type = event.type;
		line = event.start_mark.line + 1;
		yaml_event_delete(&event);

		if (type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT)
			roots += !depth++;
		depth -= type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT;
		if (depth > MAX_DEPTH || roots > 1)
			return fail(doc->err, "%.200s:%zu: %s %s", doc->path, line,
				    roots > 1 ? "a second document begins; a file has one" :
						"this is nested deeper than any",
				    doc->dialect->noun);
	}
	return 0;
}

static int load(struct document *doc, const char *text)
{
	int ret = 0;

	for (int pass = 0; !ret && pass < 2; pass++) {
		yaml_parser_t parser;

		checked(yaml_parser_initialize(&parser) ? &parser : NULL);
		yaml_parser_set_input_string(&parser, (const unsigned char *)text, strlen(text));
		if (!pass)
			ret = check_shape(doc, &parser, text);
		else if (!yaml_parser_load(&parser, &doc->yaml))
			ret = refuse_syntax(doc, &parser, text);
		yaml_parser_delete(&parser);
	}
	doc->loaded = !ret;
	return ret;
}

/* Typographic quotes are made plain, unless that is what breaks a quoted text. */
int yamlfile_open(struct document *doc, const char *path, struct dialect *dialect,
		  struct error *err)
{
	char *text = textfile_read(path, MAX_FILE_BYTES, err), *plain;
	struct error ignored;

	*doc = (struct document){ path, .dialect = dialect, .err = err };
	if (!text)
		return -1;

	plain = checked(strdup(text));
	textfile_make_plain(plain);
	if (load(doc, plain)) {
		doc->err = &ignored;
		load(doc, text);
		doc->err = err;
	}
	free(plain);
	free(text);

	if (doc->loaded && !document_root(doc))
		return fail(err, "%.200s:1: the file is empty", path);
	return doc->loaded ? 0 : -1;
}

void yamlfile_close(struct document *doc)
{
	if (doc->loaded)
		yaml_document_delete(&doc->yaml);
}

item *document_root(struct document *doc)
{
	return yaml_document_get_root_node(&doc->yaml);
}

unsigned int item_line(item *node)
{
	return node->start_mark.line + 1;
}

int item_blame(struct document *doc, item *node)
{
	if (doc->dialect->blame)
		doc->dialect->blame(doc, node);
	return fail_in(doc->err, "%.200s:%u", doc->path, item_line(node));
}

const char *raw_text(item *node)
{
	return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

static bool is_missing(item *node)
{
	return !node || (node->type == YAML_SCALAR_NODE && !node->data.scalar.length);
}

size_t item_count(item *list)
{
	if (is_missing(list) || list->type != YAML_SEQUENCE_NODE)
		return !is_missing(list);
	return list->data.sequence.items.top - list->data.sequence.items.start;
}

item *item_at(struct document *doc, item *list, size_t index)
{
	if (list->type != YAML_SEQUENCE_NODE)
		return list;
	return yaml_document_get_node(&doc->yaml, list->data.sequence.items.start[index]);
}

size_t item_pairs(item *mapping)
{
	if (!mapping || mapping->type != YAML_MAPPING_NODE)
		return 0;
	return mapping->data.mapping.pairs.top - mapping->data.mapping.pairs.start;
}

item *item_key(struct document *doc, item *mapping, size_t index)
{
	return yaml_document_get_node(&doc->yaml, mapping->data.mapping.pairs.start[index].key);
}

item *item_value(struct document *doc, item *mapping, size_t index)
{
	return yaml_document_get_node(&doc->yaml, mapping->data.mapping.pairs.start[index].value);
}

item *item_get(struct document *doc, item *mapping, const char *key)
{
	for (size_t i = 0; i < item_pairs(mapping); i++)
		if (!strcasecmp(raw_text(item_key(doc, mapping, i)), key))
			return item_value(doc, mapping, i);
	return NULL;
}

static int check_key(struct document *doc, item *key, const char *what, const char *const *keys,
		     bool own_keys)
{
	struct suggestion suggestion = { .word = raw_text(key) };
	struct error known = { "" };

	if (!keys || (own_keys && doc->dialect->is_own_key(suggestion.word)))
		return 0;
	for (size_t i = 0; keys[i]; i++) {
		if (!strcasecmp(keys[i], suggestion.word))
			return 0;
		suggestion_offer(&suggestion, keys[i]);
		error_set(&known, "%s%s %s", i ? (struct error[]) { known } -> text : what,
			  i ? "," : " has", keys[i]);
	}
	if (!own_keys || !doc->dialect->advise(&suggestion, doc->err))
		suggestion_fail(&suggestion, "key", known.text, doc->err);
	return item_blame(doc, key);
}

int item_check_keys(struct document *doc, item *mapping, const char *what, const char *const *keys,
		    bool own_keys)
{
	if (is_missing(mapping))
		return 0;
	if (mapping->type != YAML_MAPPING_NODE)
		return item_fail(doc, mapping, "%s must be lines of \"key: value\"", what);
	if (item_pairs(mapping) > MAX_KEYS)
		return item_fail(doc, mapping, "%s has more keys than the limit of %d", what,
				 MAX_KEYS);

	for (size_t i = 0; i < item_pairs(mapping); i++) {
		item *key = item_key(doc, mapping, i);

		if (check_key(doc, key, what, keys, own_keys))
			return -1;
		for (size_t k = 0; k < i; k++)
			if (!strcasecmp(raw_text(item_key(doc, mapping, k)), raw_text(key)))
				return item_fail(doc, key, "\"%.64s\" comes twice", raw_text(key));
	}
	return 0;
}

const char *item_text(struct document *doc, item *node, const char *what)
{
	if (node->type != YAML_SCALAR_NODE || is_missing(node)) {
		error_set(doc->err, "%s needs %s", what,
			  is_missing(node) ? "a value" : "a single value");
		item_blame(doc, node);
		return NULL;
	}
	return doc->dialect->expand ? doc->dialect->expand(doc, node) : raw_text(node);
}

item *item_need(struct document *doc, item *mapping, const char *key)
{
	item *node = item_get(doc, mapping, key);

	if (!is_missing(node))
		return node;
	error_set(doc->err, "\"%s\" is missing", key);
	item_blame(doc, node ?: mapping);
	return NULL;
}

int item_number(struct document *doc, item *mapping, const char *key, enum unit unit, uint64_t low,
		uint64_t high, uint64_t *value)
{
	item *node = item_get(doc, mapping, key);
	const char *text = node ? item_text(doc, node, key) : NULL;

	if (!text)
		return node ? -1 : 0;
	if (!parse_between(unit, text, low, high, value, doc->err))
		return 0;
	error_prefix(doc->err, "%s", key);
	return item_blame(doc, node);
}
