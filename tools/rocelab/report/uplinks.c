// SPDX-License-Identifier: GPL-2.0
/* How evenly each switch has used the links to the tier above it. */

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "report/charts.h"
#include "report/json_numbers.h"

#define MAX_DRAWN 16

/* If no uplink of a switch is used for more of the time, little waits for their imbalance. */
#define IDLE_USE 0.5

/* Those that carry only ACKs do not count. */
static bool is_uplink(const struct lab *lab, uint32_t port)
{
	const struct node *node = lab_node_of(lab, port);

	return !node->is_host && !node->is_inner && lab_port(lab, port)->load_bytes > 0 &&
	       lab_node_of(lab, port ^ 1)->tier > node->tier;
}

/* The imbalance is how far the least used one is below the most used. Idle ones return 0. */
static double add_switch(struct json_object *json, const struct results *results,
			 const uint32_t *ports, size_t count)
{
	double least = 1, most = 0, imbalance;
	struct json_object *array;

	json_add_string(json, "node", lab_node_of(results->lab, *ports)->name);
	array = json_add_array(json, "ports");
	for (size_t i = 0; i < count; i++) {
		struct json_object *entry = json_append_object(array);
		double use = results_use(results, ports[i]);

		json_add_string(entry, "port", lab_port_name(results->lab, ports[i]).text);
		add_real(entry, "utilisation", use);
		least = fmin(least, use);
		most = fmax(most, use);
	}
	imbalance = most > 0 ? 1 - least / most : 0;
	add_real(json, "imbalance", imbalance);
	return most < IDLE_USE ? 0 : imbalance;
}

struct uplinks {
	uint32_t *ports;
	size_t count;
};

void uplinks_add_json(struct json_object *json, const struct results *results)
{
	struct json_object *array = json_add_array(json, "uplinks");
	const struct lab *lab = results->lab;
	struct uplinks *all = checked(calloc(lab->node_count, sizeof(*all)));
	const struct node *place = NULL;
	double worst = NAN;

	for (uint32_t port = 0; port < lab_port_count(lab); port++) {
		struct uplinks *own = &all[lab_port(lab, port)->node];

		if (is_uplink(lab, port))
			APPEND(own->ports, own->count, port);
	}
	for (struct uplinks *own = all; own < all + lab->node_count; own++) {
		double imbalance = own->count > 1 ? add_switch(json_append_object(array), results,
							       own->ports, own->count) :
						    NAN;

		if (imbalance > fmax(worst, 0))
			place = &lab->nodes[own - all];
		worst = fmax(worst, imbalance);
		free(own->ports);
	}
	free(all);
	add_real(json, "busy_uplink_imbalance", worst);
	for (size_t i = 0; i < json_object_array_length(array); i++)
		worst = fmax(worst,
			     member_number(json_object_array_get_idx(array, i), "imbalance"));
	add_real(json, "uplink_imbalance", worst);
	if (place)
		json_add_string(json_add_object(json, "least_balanced"), "node", place->name);
	else
		json_add(json, "least_balanced", NULL);
}

static void draw_switch(FILE *out, struct json_object *json)
{
	struct json_object *ports = json_object_object_get(json, "ports");

	fputs("<figure><figcaption>", out);
	html_text(out, member_text(json, "node"));
	fprintf(out, ": imbalance %s</figcaption><table>",
		metric_format(METRIC_SHARE, member_number(json, "imbalance")).text);
	for (size_t i = 0; i < json_object_array_length(ports); i++) {
		struct json_object *port = json_object_array_get_idx(ports, i);
		double use = member_number(port, "utilisation");

		fputs("<tr>", out);
		html_element(out, "td", member_text(port, "port"));
		fprintf(out,
			"<td class=\"bar\"><div style=\"width:%.1f%%\"></div></td><td>%.0f%%</td></tr>",
			100 * use, 100 * use);
	}
	fputs("</table></figure>", out);
}

void uplinks_draw(FILE *out, struct json_object *result)
{
	struct json_object *switches = json_object_object_get(result, "uplinks");
	size_t count = json_object_array_length(switches);

	if (!count)
		return;
	fprintf(out, "<h2>Uplink load%s</h2><div class=\"row\">",
		count > MAX_DRAWN ? ", of the first 16 switches" : "");
	for (size_t i = 0; i < MIN(count, MAX_DRAWN); i++)
		draw_switch(out, json_object_array_get_idx(switches, i));
	fputs("</div>", out);
}
