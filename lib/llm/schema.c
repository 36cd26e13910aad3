#include "llm/schema.h"

#include "base/text.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static bool allows(const cJSON *schema, const char *type)
{
	return fg_json_is(schema, "type", type) ||
	       fg_json_has_string(fg_json_get(schema, "type"), type);
}

static void make_strict(cJSON *schema)
{
	cJSON *property;

	if (allows(schema, "array"))
		make_strict(fg_json_get(schema, "items"));
	if (!allows(schema, "object"))
		return;
	cJSON *required = fg_json_set_array(schema, "required");

	fg_json_set_flag(schema, "additionalProperties", false);
	cJSON_ArrayForEach (property, fg_json_get(schema, "properties")) {
		fg_json_set_text(required, NULL, property->string);
		make_strict(property);
	}
}

cJSON *fg_llm_schema_strict(const cJSON *schema)
{
	cJSON *copy = fg_allocated(cJSON_Duplicate(schema, true));

	make_strict(copy);
	return copy;
}

static bool has_type(const cJSON *schema, const cJSON *value)
{
	if (cJSON_IsNumber(value))
		return isfinite(value->valuedouble) &&
		       (allows(schema, "number") ||
			(allows(schema, "integer") &&
			 value->valuedouble == floor(value->valuedouble)));
	if (cJSON_IsString(value))
		return allows(schema, "string");
	if (cJSON_IsBool(value))
		return allows(schema, "boolean");
	if (cJSON_IsNull(value))
		return allows(schema, "null");
	return allows(schema, cJSON_IsArray(value) ? "array" : "object");
}

/* A string that matches only in another letter case is changed to the spelling of the choice. */
static bool match_enum(const cJSON *choices, cJSON *value)
{
	const cJSON *choice, *alike = NULL;

	cJSON_ArrayForEach (choice, choices) {
		if (cJSON_Compare(choice, value, true))
			return true;
		if (cJSON_IsString(choice) && cJSON_IsString(value) &&
		    strcasecmp(choice->valuestring, value->valuestring) == 0)
			alike = choice;
	}
	if (alike)
		memcpy(value->valuestring, alike->valuestring, strlen(alike->valuestring) + 1);
	return alike != NULL;
}

static char *validate(const cJSON *schema, cJSON *value, const char *name);

static char *validate_object(const cJSON *schema, const cJSON *object, const char *name)
{
	const cJSON *properties = fg_json_get(schema, "properties"), *property;

	cJSON_ArrayForEach (property, properties) {
		cJSON *value = cJSON_GetObjectItemCaseSensitive(object, property->string);
		char *problem = value ? validate(property, value, property->string)
				      : fg_format("%s is missing", property->string);

		if (problem)
			return problem;
	}
	/* This also finds a key given twice, of which we and jq would read different values. */
	if (cJSON_GetArraySize(object) != cJSON_GetArraySize(properties))
		return fg_format("%s has a key that was not asked for", name);
	return NULL;
}

static char *validate(const cJSON *schema, cJSON *value, const char *name)
{
	const cJSON *choices = fg_json_get(schema, "enum");
	cJSON *item;

	if (!has_type(schema, value))
		return fg_format("%s has the wrong type", name);
	if (choices && !match_enum(choices, value))
		return fg_format("%s is none of its choices", name);
	if (cJSON_IsObject(value))
		return validate_object(schema, value, name);
	cJSON_ArrayForEach (item, value) {
		char *problem = validate(fg_json_get(schema, "items"), item, name);

		if (problem)
			return problem;
	}
	return NULL;
}

char *fg_llm_schema_validate(const cJSON *schema, cJSON *value)
{
	return validate(schema, value, "the object");
}
