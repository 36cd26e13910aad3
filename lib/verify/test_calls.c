#include "verify/test_calls.h"

#include "base/text.h"
#include "verify/test_flow.h"

#include <stdlib.h>
#include <string.h>

typedef const struct fg_test_statement statement;

/* Calls whose loss takes nothing from what a test checks. */
static struct fg_regex incidental = {
	.source =
		"(?i)^(?:[\\w.]*\\.)?(?:(?:\\w+_|set|clear)?(?:" FG_TIMING ")\\w*|print\\w*|"
		"log(?:f|ln)?|list|set|dict|tuple|str|int|len|range|keys|values|items|join|format|"
		"sprintf|parallel|if|for|while|func|function|async|close|patch|setattr|object|then|"
		"done|promise|date|now|utcnow|today|gettime|to|new|each|let)$|"
		"^(?:(?:numpy|np|math)\\.)?(?:time|datetime|date|random|securerandom|rand|uuid)\\b"
};
/* A test may take a fixed input in the place of what such a function gave it. */
static struct fg_regex varying_input = {
	.source =
		"(?:^|_|(?=[A-Z]))(?i:now|today|clock|rand|random|uuid|port|time|date|fake)(?![a-z])"
};
/* Group 1 is the whole name, and group 2 its last part. Ruby needs no brackets. */
static struct fg_regex call = { .source = "(?<![\\w@])(?<!def )((?:\\w+\\.)*(\\w+))\\(" };
static struct fg_regex ruby_call = {
	.source = "(?<![\\w@])(?|((?:\\w+\\.)+([a-z_]\\w*))|((\\w+))\\()"
};
/* Group 1 is what a statement replaces. */
static struct fg_regex stub = {
	.source =
		"(?:setattr|patch(?:\\.object)?|spyOn|stub|mock\\.method|receive|receive_messages|"
		"define_(?:singleton_)?method)[( ][^\"]*?(?|\"(?:\\w+\\.)*(\\w+)\"|:(\\w+)|(\\w+):)"
};
static struct fg_regex definition = {
	.source = "^(?|(?:const |let |var )?(?:[\\w.]+\\.)?(\\w+):?=(?!=)|"
		  "(?:def|function|class) (?:\\w+\\.)?(\\w+))"
};
static struct fg_regex module_stub = {
	.source = "^(?:[\\w.]+\\.)?(?:jest|vi)\\.(?:doM|m)ock\\(\"(\\.[^\"]+)\""
};
/* Group 1 is a module. */
static struct fg_regex imports = {
	.source =
		"(?|^from ?([\\w.]+) import|^import\\b.*\\bfrom ?\"([^\"]+)\"|\\brequire\\(\"([^\"]+)\")"
};

void fg_test_add_calls(struct fg_map *calls, const struct fg_test_file *file, const char *code)
{
	struct fg_regex *pattern =
		file->language && fg_equal(file->language, "ruby") ? &ruby_call : &call;
	struct fg_regex_match match;

	for (size_t at = 0; fg_regex_search(pattern, code, strlen(code), at, &match);
	     at = match.groups[0].end) {
		char *name = fg_strndup(code + match.groups[1].start,
					match.groups[1].end - match.groups[1].start);

		if (!fg_regex_matches(&incidental, name))
			fg_map_adds(calls, name + match.groups[2].start - match.groups[1].start);
		free(name);
	}
}

/* Whether an assertion calls nothing, or something that its test still calls. */
bool fg_test_keeps_subject(const struct fg_test_file *file, statement *old)
{
	static struct fg_regex asserting = { .source = "(?i)^(?:assert|expect|eq|to[A-Z]|be_)" };
	struct fg_map calls = { 0 };
	bool any = false, kept = false;

	fg_test_add_calls(&calls, file, old->code);
	for (uint32_t i = 0; i < fg_map_count(&calls); i++) {
		if (fg_regex_matches(&asserting, fg_map_key(&calls, i)))
			continue;
		any = true;
		FG_EACH_STATEMENT (new, file->after)
			kept |= fg_equal(new->test, old->test) &&
				fg_test_has_word(new->code, fg_map_key(&calls, i));
	}
	fg_map_release(&calls);
	return kept || !any;
}

/* A test that no longer calls the code can no longer fail by it. */
bool fg_test_loses_call(const struct fg_test_file *file, statement *old)
{
	struct fg_map calls = { 0 };
	bool loses = false;

	fg_test_add_calls(&calls, file, old->code);
	for (uint32_t i = 0; i < fg_map_count(&calls); i++) {
		bool kept = strchr(old->code, '=') &&
			    fg_regex_matches(&varying_input, fg_map_key(&calls, i));

		FG_EACH_STATEMENT (new, file->after)
			kept |= !new->twin &&fg_test_has_word(new->code, fg_map_key(&calls, i));
		loses |= !kept;
	}
	fg_map_release(&calls);
	return loses;
}

/* If they do not, a helper that lost a call now gives a constant. */
bool fg_test_helpers_gain_call(const struct fg_test_file *file)
{
	struct fg_map calls = { 0 };

	FG_EACH_STATEMENT (new, file->after)
		if (!new->twin && !*new->test)
			fg_test_add_calls(&calls, file, new->code);
	bool gain = fg_map_count(&calls) > 0;

	fg_map_release(&calls);
	return gain;
}

/* Whether it takes one of `calls` from another module than before. */
static bool imports_other(const struct fg_test_file *file, const struct fg_map *calls,
			  statement *at)
{
	char *module = fg_test_match(&imports, at->text, 1);
	bool differs = false;

	FG_EACH_STATEMENT (old, file->before) {
		char *other = module ? fg_test_match(&imports, old->text, 1) : NULL;

		for (uint32_t i = 0; other && !fg_equal(other, module) && i < fg_map_count(calls);
		     i++)
			differs |= fg_test_has_word(old->code, fg_map_key(calls, i)) &&
				   fg_test_has_word(at->code, fg_map_key(calls, i));
		free(other);
	}
	free(module);
	return differs;
}

bool fg_test_replaces_code(const struct fg_test_file *file, const struct fg_map *calls,
			   statement *at)
{
	const struct fg_test_source *before = &file->before;
	char *name = fg_test_match(&stub, at->text, 1),
	     *module = fg_test_match(&module_stub, at->text, 1);
	struct fg_regex *pattern = name ? &stub : &definition;
	bool replaces = name && *at->test && fg_test_asserts(before, at->test, name);

	name = name ? name : fg_test_match(&definition, at->text, 1);
	replaces |=
		name && (fg_map_finds(calls, name) != FG_NONE || fg_starts_with(name, "assert"));
	/* A helper that is edited is no stub. */
	FG_EACH_STATEMENT (old, *before) {
		char *other = replaces && !old->twin ? fg_test_match(pattern, old->text, 1) : NULL;

		replaces &= !other || !fg_equal(other, name);
		free(other);
	}
	replaces |= module && strstr(before->text, module);
	free(name);
	free(module);
	return replaces || imports_other(file, calls, at);
}
