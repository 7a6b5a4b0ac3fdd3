// SPDX-License-Identifier: GPL-2.0
/* What a lab file adds to YAML: parameters. What the keys mean is in labfile.c. */

#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include "lib/text/textfile.h"
#include "lib/text/yamlload.h"
#include "load/params.h"

#define MAX_VALUE 4096
#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* Read a parameter's name, and return its value; NULL if there is no such. */
static const char *take_parameter(struct document *doc, item *node, const char **at,
				  bool as_written)
{
	size_t len = strspn(*at, WORD);

	for (size_t i = 0; i < dialect_of(doc)->parameter_count; i++) {
		const struct parameter *parameter = &dialect_of(doc)->parameters[i];

		if (strncmp(parameter->name, *at, len) || parameter->name[len])
			continue;
		*at += len;
		if (parameter->overridden)
			dialect_of(doc)->overridden_line = item_line(node);
		return as_written ? parameter->written : parameter->value;
	}
	error_set(doc->err, "there is no parameter \"%.*s\"", (int)(len < 64 ? len : 64), *at);
	return NULL;
}

/* "NAME + 1)", and the same with -, * or /. */
static int calculate(struct document *doc, item *node, const char *at, FILE *out)
{
	const char *text = take_parameter(doc, node, &at, false);
	uint64_t left, right;
	char sign, *end;

	if (!text || unit_parse(UNIT_NUMBER, text, &left, doc->err))
		return -1;
	at += strspn(at, " ");
	sign = *at;
	right = sign ? strtoull(at + 1, &end, 10) : 0;
	if (!right || right > UINT32_MAX || !strchr("+-*/", sign) || *end != ')')
		return fail(doc->err, "arithmetic is written as $(name + 1), with +, -, * or /");

	fprintf(out, "%" PRId64,
		(int64_t)(sign == '+' ? left + right :
			  sign == '-' ? left - right :
			  sign == '*' ? left * right :
					left / right));
	return 0;
}

static int take_sum(struct document *doc, item *node, const char **at, FILE *out)
{
	char *sum = checked(strndup(*at, strcspn(*at, ")") + 1));
	int ret;

	*at += strlen(sum);
	textfile_make_plain(sum);
	ret = calculate(doc, node, sum, out);
	free(sum);
	return ret;
}

static int substitute(struct document *doc, item *node, bool as_written, FILE *out)
{
	for (const char *at = as_written ? written_text(doc, node) : raw_text(node), *value; *at;) {
		if (*at++ != '$') {
			fputc(at[-1], out);
		} else if (*at == '(') {
			at++;
			if (take_sum(doc, node, &at, out))
				return -1;
		} else if ((value = take_parameter(doc, node, &at, as_written))) {
			fputs(value, out);
		} else {
			return -1;
		}
		if (ftell(out) > MAX_VALUE)
			return fail(doc->err, "this is longer than the limit of %d bytes",
				    MAX_VALUE);
	}
	return 0;
}

static const char *expand(struct document *doc, item *node, bool as_written)
{
	char *text;
	size_t len;
	FILE *out;
	int ret;

	if (!strchr(raw_text(node), '$'))
		return as_written ? written_text(doc, node) : raw_text(node);

	out = checked(open_memstream(&text, &len));
	ret = substitute(doc, node, as_written, out);
	fclose(out);
	dialect_of(doc)->text_bytes += len;
	if (dialect_of(doc)->text_bytes > YAML_MAX_EXPANDED_BYTES)
		ret = fail(
			doc->err,
			"with its parameters replaced, the file is larger than the limit of %d MB",
			YAML_MAX_EXPANDED_BYTES >> 20);
	APPEND(dialect_of(doc)->texts, dialect_of(doc)->text_count, (char *)checked(text));
	return ret && item_blame(doc, node) ? NULL : text;
}

static void blame(struct document *doc, item *node)
{
	dialect_of(doc)->overrides->to_blame = dialect_of(doc)->overridden_line == item_line(node);
}

static int advise(struct suggestion *suggestion, struct error *err)
{
	if (is_fabric_option(suggestion->word))
		return fail(err, "%s belongs under \"options\"", suggestion->word);
	lab_options_offer(suggestion);
	return 0;
}

int document_open(struct document *doc, const char *path, struct overrides *overrides,
		  struct error *err)
{
	struct lab_dialect *lab = checked(malloc(sizeof(*lab)));

	*lab = (struct lab_dialect){ { "lab", expand, blame, is_lab_option, advise },
				     .overrides = overrides };
	return yamlfile_open(doc, path, &lab->dialect, err);
}

void document_close(struct document *doc)
{
	yamlfile_close(doc);
	free(dialect_of(doc)->parameters);
	free_strings(dialect_of(doc)->texts, dialect_of(doc)->text_count);
	free(dialect_of(doc));
}

int document_read_parameters(struct document *doc, item *mapping)
{
	if (item_check_keys(doc, mapping, "parameters", NULL, false))
		return -1;

	for (size_t i = 0; i < item_pairs(mapping); i++) {
		const char *name = raw_text(item_key(doc, mapping, i)), *given, *value, *written;

		if (!*name || name[strspn(name, WORD)])
			return item_fail(doc, item_key(doc, mapping, i),
					 "a parameter's name is letters, digits and _");
		given = override_take(dialect_of(doc)->overrides, name);
		value = given ?: item_text(doc, item_value(doc, mapping, i), name);
		written = given || !value ? value :
					    item_written(doc, item_value(doc, mapping, i), name);
		if (!written)
			return -1;
		APPEND(dialect_of(doc)->parameters, dialect_of(doc)->parameter_count,
		       (struct parameter){ name, value, written, given });
	}
	return 0;
}

char *document_path_of(struct document *doc, item *node, const char *what)
{
	const char *name = item_path(doc, node, what, NULL);
	char *copy = formatted("%s", doc->path), *path = NULL;

	if (name)
		path = *name == '/' ? formatted("%s", name) :
				      formatted("%s/%s", dirname(copy), name);
	free(copy);
	return path;
}
