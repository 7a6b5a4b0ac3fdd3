// SPDX-License-Identifier: GPL-2.0
/* The elements of an XML document, by Expat. */

#include <ctype.h>
#include <string.h>

#include <expat.h>

#include "lib/server/sources.h"
#include "lib/text/textfile.h"

/* Only the newest Expat has the 64-bit positions, and a file of 16 MB does not need them. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

struct walk {
	XML_Parser parser;
	char *document;
	xml_visitor visit;
	void *data;
	struct error *err;
	unsigned int depth;
	unsigned long failed_line; /* 0 until a visit has failed */
	bool root_has_ended;
};

static void stop(struct walk *walk)
{
	walk->failed_line = XML_GetCurrentLineNumber(walk->parser);
	XML_StopParser(walk->parser, XML_FALSE);
}

static void on_start(void *data, const char *name, const char **attributes)
{
	struct walk *walk = data;
	const struct xml_element element = { name, attributes, walk->depth++ };

	if (element.depth == XML_MAX_DEPTH)
		error_set(walk->err, "elements nest deeper than the limit of %d", XML_MAX_DEPTH);
	if (element.depth == XML_MAX_DEPTH || walk->visit(walk->data, &element, walk->err))
		stop(walk);
}

static void on_end(void *data, const char *name)
{
	struct walk *walk = data;

	walk->root_has_ended = !--walk->depth;
}

/* Neither format has entities, with which a small file can stand for a huge one. */
static void on_doctype(void *data, const char *name, const char *system, const char *public,
		       int has_declarations)
{
	struct walk *walk = data;

	if (!has_declarations)
		return;
	error_set(walk->err, "a topology has no declarations in its DOCTYPE");
	stop(walk);
}

static void on_comment(void *data, const char *comment)
{
	struct walk *walk = data;
	char *at = walk->document + XML_GetCurrentByteIndex(walk->parser);

	for (int i = XML_GetCurrentByteCount(walk->parser); i--;)
		at[i] = at[i] == '\n' ? '\n' : ' ';
}

/* A line of NCCL's log can have "<0>". */
static char *next_markup(char *text)
{
	while (*(text = strchrnul(text, '<')) && !isalpha((unsigned char)text[1]) &&
	       !(text[1] && strchr("?!/", text[1])))
		text++;
	return text;
}

int xml_walk(char *text, const char *path, xml_visitor visit, void *data, struct error *err)
{
	char *start = next_markup(text);
	struct walk walk = { checked(XML_ParserCreate("UTF-8")), start, visit, data, err };
	bool failed;

	XML_SetUserData(walk.parser, &walk);
	XML_SetElementHandler(walk.parser, on_start, on_end);
	XML_SetStartDoctypeDeclHandler(walk.parser, on_doctype);
	XML_SetCommentHandler(walk.parser, on_comment);
	failed = XML_Parse(walk.parser, start, (int)strlen(start), XML_TRUE) != XML_STATUS_OK;
	if (failed && !walk.failed_line) {
		walk.failed_line = XML_GetCurrentLineNumber(walk.parser);
		error_set(err, "this is no whole XML document: %s",
			  XML_ErrorString(XML_GetErrorCode(walk.parser)));
		failed = !walk.root_has_ended ||
			 *next_markup(start + XML_GetCurrentByteIndex(walk.parser));
	}
	XML_ParserFree(walk.parser);
	return failed ? fail_in(err, "%.200s:%lu", path,
				textfile_line(text, start - text) + walk.failed_line - 1) :
			0;
}

const char *xml_attribute(const struct xml_element *element, const char *name)
{
	for (const char **pair = element->attributes; *pair; pair += 2)
		if (!strcmp(*pair, name))
			return pair[1];
	return "";
}
