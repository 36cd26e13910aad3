#include "git/paths.h"

#include "base/text.h"

#include <string.h>

const char *fg_path_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

const char *fg_path_tail(const char *path)
{
	const char *tail = fg_path_name(path);

	if (tail > path)
		tail--;
	while (tail > path && tail[-1] != '/')
		tail--;
	return tail;
}

bool fg_path_ends_with(const char *path, const char *end)
{
	if (!*end || !fg_ends_with(path, end))
		return false;
	size_t before = strlen(path) - strlen(end);

	return !before || path[before - 1] == '/';
}

char *fg_path_module(const char *path)
{
	static const char *const folder_modules[] = { "/__init__", "/index", "/mod" };
	const char *name = fg_path_name(path), *dot = strrchr(name, '.');
	char *module = fg_strndup(path, dot && dot > name ? (size_t)(dot - path) : strlen(path));

	for (size_t i = 0; i < FG_LENGTH(folder_modules); i++) {
		if (fg_ends_with(module, folder_modules[i])) {
			module[strlen(module) - strlen(folder_modules[i])] = '\0';
			break;
		}
	}
	return module;
}
