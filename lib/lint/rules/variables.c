#include "lint/rules/variables.h"

#include <stdlib.h>

void fg_variables_set(struct fg_variables *variables, struct fg_span names, uint32_t value)
{
	for (struct fg_span name = { 0 }; fg_span_next_name(names, &name);) {
		if (fg_span_in_list(name, "_ err ok self this"))
			continue;
		uint32_t number = fg_map_add(&variables->names, name.text, name.length);

		if (number == variables->values.count)
			FG_PUSH(variables->values, value);
		variables->values.items[number] = value;
	}
}

uint32_t fg_variables_get(const struct fg_variables *variables, struct fg_span name)
{
	uint32_t number = fg_map_find(&variables->names, name.text, name.length);

	return number == FG_NONE ? FG_NONE : variables->values.items[number];
}

uint32_t fg_variables_first_in(const struct fg_variables *variables, struct fg_span code)
{
	uint32_t value = FG_NONE;

	for (struct fg_span name = { 0 }; value == FG_NONE && fg_span_next_name(code, &name);)
		value = fg_variables_get(variables, name);
	return value;
}

void fg_variables_release(struct fg_variables *variables)
{
	fg_map_release(&variables->names);
	free(variables->values.items);
}
